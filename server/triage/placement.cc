#include "server/triage/placement.h"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"

namespace errsift {
namespace {

Catalog MergeCategories(const TableSnapshot& table, const Catalog& catalog,
                        const std::map<uint32_t, uint32_t>& leaders) {
  Grouping grouping;
  std::vector<uint32_t> places(catalog.size());
  for (uint32_t category = 0; category < catalog.size(); ++category) {
    if (leaders.contains(category)) continue;
    places[category] = grouping.texts.size();
    grouping.texts.push_back(catalog.texts()[category]);
  }
  for (const auto& [category, leader] : leaders) places[category] = places[leader];
  for (uint32_t templ = 0; templ < table.templates.size(); ++templ) {
    const uint32_t category = catalog.CategoryOf(templ);
    grouping.category_of.push_back(category == kNoCategory ? kNoCategory : places[category]);
  }
  return {table, std::move(grouping)};
}

}  // namespace

TriagePlacement::TriagePlacement(std::shared_ptr<const TriageBook> book, const LogsView& clustered)
    : book_(std::move(book)), clustered_(clustered.catalog), merged_(clustered.catalog) {
  const TableSnapshot& table = *clustered.table;
  for (const auto& decision : book_->decisions()) {
    for (const uint64_t id : decision->members()) {
      const uint32_t category = clustered_->CategoryOfId(table, id);
      if (category != kNoCategory) clustered_rulings_[category].Set(*decision);
    }
  }
  const std::map<uint32_t, uint32_t> leaders = FindLeaders(table);
  if (!leaders.empty()) {
    merged_ = std::make_shared<const Catalog>(MergeCategories(table, *clustered_, leaders));
  }
  for (const auto& [category, own] : clustered_rulings_) {
    if (!leaders.contains(category)) (rulings_[MergedOf(category)] = own).leader = category;
  }
  for (const auto& [category, leader] : leaders) rulings_[MergedOf(leader)].merged = true;
}

std::map<uint32_t, uint32_t> TriagePlacement::FindLeaders(const TableSnapshot& table) const {
  std::map<const Decision*, std::vector<uint32_t>> groups;
  for (const auto& [category, own] : clustered_rulings_) {
    const Decision* const merge = own.On(Decision::kMerger);
    if (merge != nullptr && merge->merger().leaders_size() > 0) groups[merge].push_back(category);
  }
  std::map<uint32_t, uint32_t> leaders;
  for (const auto& [merge, group] : groups) {
    absl::flat_hash_set<uint32_t> chosen;
    for (const uint64_t id : merge->merger().leaders()) {
      chosen.insert(clustered_->CategoryOfId(table, id));
    }
    // If the chosen one has split or expired, age decides.
    const uint32_t leader = std::ranges::min(group, {}, [&](uint32_t category) {
      const TemplateRow& oldest = clustered_->Oldest(table, category);
      return std::tuple(!chosen.contains(category), oldest.first_ms, oldest.id);
    });
    for (const uint32_t category : group) {
      if (category != leader) leaders[category] = leader;
    }
  }
  return leaders;
}

}  // namespace errsift
