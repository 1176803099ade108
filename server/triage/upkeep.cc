#include "server/triage/upkeep.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/container/flat_hash_set.h"

namespace errsift {

store::v1::TriageEntry PlanTriageUpkeep(const TriagedView& view) {
  const TriagePlacement& placement = view.placement();
  const TableSnapshot& table = *view.logs().table;
  const Catalog& catalog = *placement.clustered();
  const TriageBook& book = *placement.book();
  std::map<uint64_t, store::v1::Amendment> amendments;  // by serial

  absl::flat_hash_set<std::pair<int, uint64_t>> listed;  // subject, template id
  for (const auto& decision : book.decisions()) {
    bool alive = false;
    for (const uint64_t id : decision->members()) {
      listed.emplace(decision->subject_case(), id);
      alive |= catalog.CategoryOfId(table, id) != kNoCategory;
    }
    if (!alive && book.bytes() > kMostTriageBytes / 2) {
      amendments[decision->serial()].set_forgotten(true);
    }
  }
  for (const auto& [category, rulings] : placement.clustered_rulings()) {
    for (const Decision* decision : rulings.all()) {
      if (decision == nullptr) continue;
      for (const uint32_t templ : catalog.Members(category)) {
        const uint64_t id = table.templates[templ]->id;
        if (listed.contains(std::pair<int, uint64_t>(decision->subject_case(), id))) continue;
        amendments[decision->serial()].add_joined(id);
      }
    }
  }
  for (const uint32_t category : view.overtaken()) {
    amendments[view.VerdictOf(category)->serial()].set_overtaken(true);
  }

  store::v1::TriageEntry entry;
  for (auto& [serial, amendment] : amendments) {
    amendment.set_serial(serial);
    *entry.add_amendments() = std::move(amendment);
  }
  return entry;
}

}  // namespace errsift
