#include "core/cluster/paper_profile.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "core/cluster/canopy_kmeans.h"
#include "core/extract/characters.h"
#include "core/extract/pieces.h"

namespace errsift {
namespace {

// Both as published.
constexpr size_t kPaperFeatureWords = 10;
constexpr double kPaperTightDistance = 2;

}  // namespace

std::vector<std::string_view> PaperWords(std::string_view template_text, const Rules& rules) {
  std::vector<std::string_view> words;
  for (size_t begin = 0, end = 0; begin < template_text.size(); begin = end + 1) {
    end = std::min(template_text.find(' ', begin), template_text.size());
    const std::string_view word = template_text.substr(begin, end - begin);
    if (word.size() > 1 && !std::ranges::all_of(word, IsDigit) && !rules.IsStopWord(word) &&
        !std::ranges::contains(words, word)) {
      words.push_back(word);
    }
  }
  return words;
}

Grouping ClusterAsPublished(std::span<const ClusterInput> templates, const Rules& rules) {
  // The paper leaves Canopy's order open. The commonest template first makes it repeatable.
  std::vector<uint32_t> order(templates.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](uint32_t a, uint32_t b) {
    return std::tie(templates[b].count, templates[a].text) <
           std::tie(templates[a].count, templates[b].text);
  });
  absl::flat_hash_map<std::string_view, uint32_t, std::hash<std::string_view>> feature_of;
  std::vector<uint64_t> document_frequency;
  std::vector<FeatureCell> cells;
  for (uint32_t row = 0; row < order.size(); ++row) {
    for (const std::string_view word : PaperWords(templates[order[row]].text, rules)) {
      const uint32_t feature = feature_of.try_emplace(word, feature_of.size()).first->second;
      document_frequency.resize(feature_of.size());
      document_frequency[feature] += templates[order[row]].count;
      cells.push_back({row, feature, 1});
    }
  }
  std::ranges::sort(cells, [&](const FeatureCell& a, const FeatureCell& b) {
    return std::tie(a.row, document_frequency[b.feature], a.feature) <
           std::tie(b.row, document_frequency[a.feature], b.feature);
  });
  size_t kept = 0;
  for (const FeatureCell& cell : cells) {
    if (kept < kPaperFeatureWords || cells[kept - kPaperFeatureWords].row != cell.row)
      cells[kept++] = cell;
  }
  cells.resize(kept);

  const std::vector<uint32_t> cluster_of =
      CanopyKMeans(order.size(), std::move(cells), kPaperTightDistance);
  Grouping grouping{std::vector<uint32_t>(order.size()), {}};
  // An operator's split must hold in this profile too.
  absl::flat_hash_map<std::pair<uint32_t, uint64_t>, uint32_t> categories;
  for (uint32_t row = 0; row < order.size(); ++row) {
    const std::string_view text = templates[order[row]].text;
    const auto [found, is_new] = categories.try_emplace(
        {cluster_of[row], std::hash<std::string_view>()(TagsOf(text))}, grouping.texts.size());
    if (is_new) grouping.texts.emplace_back(text);
    grouping.category_of[order[row]] = found->second;
  }
  return grouping;
}

}  // namespace errsift
