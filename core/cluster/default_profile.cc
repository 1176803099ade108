#include "core/cluster/default_profile.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "core/cluster/canopy_kmeans.h"
#include "core/cluster/slot_learner.h"
#include "core/cluster/tokens.h"

namespace errsift {
namespace {

constexpr float kProseWeight = 1;

// A template's keys weigh 0.5 together. Two sets of keys are then within this distance if one is
// empty or their cosine is at least 0.4: optional keys do not split, but wholly other keys do.
constexpr double kTightDistance = 0.55;

float KeyWeight(size_t keys) { return 0.5F / std::sqrt(static_cast<float>(keys)); }

struct ProseRow {
  uint64_t prose;    // its signature
  uint64_t key_set;  // a hash
  uint32_t keys;     // how many
  uint32_t input;
  uint32_t cluster = 0;  // among the rows of the same prose
};

// Sets the clusters of rows sorted by prose and key set. Only prose with several key sets needs it.
void ClusterKeySets(std::span<ProseRow> rows, std::span<const ClusterInput> templates,
                    TemplateReader& reader) {
  absl::flat_hash_map<uint64_t, uint32_t> feature_of;
  std::vector<FeatureCell> cells;
  std::vector<std::pair<ProseRow*, uint32_t>> vector_of;
  uint32_t vectors = 0;
  const auto add_cell = [&](uint64_t hash, float weight) {
    cells.push_back(
        {vectors - 1, feature_of.try_emplace(hash, feature_of.size()).first->second, weight});
  };
  for (auto begin = rows.begin(), end = begin; begin != rows.end(); begin = end) {
    end = std::find_if(begin, rows.end(),
                       [&](const ProseRow& row) { return row.prose != begin->prose; });
    if (begin->key_set == end[-1].key_set) continue;
    for (auto row = begin; row != end; ++row) {
      if (row == begin || row->key_set != row[-1].key_set) {
        ++vectors;
        reader.Read(templates[row->input].text);
        add_cell(row->prose, kProseWeight);
        for (const Token& key : reader.keys())
          add_cell(MixHash(row->prose, key.hash), KeyWeight(row->keys));
      }
      vector_of.emplace_back(&*row, vectors - 1);
    }
  }
  const std::vector<uint32_t> cluster_of = CanopyKMeans(vectors, std::move(cells), kTightDistance);
  for (const auto& [row, vector] : vector_of) row->cluster = cluster_of[vector];
}

std::string WithSlots(std::string_view text, std::span<const SlotLearner::Slot> slots) {
  std::string masked;
  size_t copied = 0;
  for (const SlotLearner::Slot& slot : slots) {
    if (slot.end <= copied) continue;  // a phrase may hold an earlier slot
    masked.append(text.substr(copied, slot.begin - std::min<size_t>(copied, slot.begin)));
    if (!masked.ends_with(kMask)) masked.append(kMask);
    copied = slot.end + (text.substr(slot.end).starts_with(kMask) ? kMask.size() : 0);
  }
  return masked.append(text.substr(copied));
}

}  // namespace

std::vector<FeatureWord> DefaultFeatureWords(std::string_view template_text, const Rules& rules) {
  TemplateReader reader(&rules);
  reader.Read(template_text);
  std::vector<std::pair<Token, double>> weighed;
  for (const Token& token : reader.tokens()) {
    if (token.kind != Token::kMasked) weighed.emplace_back(token, kProseWeight);
  }
  for (const Token& key : reader.keys()) weighed.emplace_back(key, KeyWeight(reader.keys().size()));
  std::ranges::sort(weighed, {}, [](const auto& entry) { return entry.first.begin; });
  std::vector<FeatureWord> words;
  for (const auto& [token, weight] : weighed) {
    std::string_view word = token.In(template_text);
    if (word.starts_with(kFrameStart.substr(1))) word.remove_prefix(kFrameStart.size() - 1);
    if (!std::ranges::contains(words, word, &FeatureWord::word))
      words.push_back({std::string(word), weight});
  }
  return words;
}

Grouping ClusterByProse(std::span<const ClusterInput> templates, const Rules& rules) {
  TemplateReader reader(&rules);
  SlotLearner learner;
  std::vector<ProseRow> rows;
  rows.reserve(templates.size());
  for (uint32_t input = 0; input < templates.size(); ++input) {
    reader.Read(templates[input].text);
    learner.Add(reader.tokens());
    rows.push_back(
        {0, HashTokens(reader.keys()), static_cast<uint32_t>(reader.keys().size()), input});
  }
  learner.Learn();
  for (ProseRow& row : rows) row.prose = learner.Signature(row.input);

  // The fullest key sets go first, and so become the centres.
  std::ranges::sort(
      rows, {}, [](const ProseRow& row) { return std::tuple(row.prose, ~row.keys, row.key_set); });
  ClusterKeySets(rows, templates, reader);

  // A category reads as its shortest member, which lacks the optional keys.
  std::ranges::sort(rows, {}, [&](const ProseRow& row) {
    const std::string_view text = templates[row.input].text;
    return std::tuple(row.prose, row.cluster, text.size(), text);
  });
  Grouping grouping{std::vector<uint32_t>(rows.size()), {}};
  for (const ProseRow* last = nullptr; const ProseRow& row : rows) {
    if (last == nullptr || last->prose != row.prose || last->cluster != row.cluster) {
      grouping.texts.push_back(WithSlots(templates[row.input].text, learner.SlotsOf(row.input)));
    }
    grouping.category_of[row.input] = grouping.texts.size() - 1;
    last = &row;
  }
  return grouping;
}

}  // namespace errsift
