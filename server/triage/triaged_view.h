// A tenant's logs as people have arranged them, at one moment: merged categories, and the state of
// each. Immutable.
#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/change/finding.h"
#include "errsift/v1/categories.pb.h"
#include "server/triage/placement.h"

namespace errsift {

class TriagedView {
 public:
  // Only the paper profile looks at `window`.
  static TriagedView Of(Tenant& tenant, int64_t now_ms, MinuteSpan window = kAllTime);

  TriagedView(std::shared_ptr<const TableSnapshot> table,
              std::shared_ptr<const TriagePlacement> placement, int64_t now_ms);

  // Every category below is one of this view's catalog.
  const LogsView& logs() const { return logs_; }
  const TriagePlacement& placement() const { return *placement_; }
  int64_t now_ms() const { return now_ms_; }

  v1::TriageState StateOf(uint32_t category) const;
  // The decision that resolved or muted it, even if that has run out. Null if there is none.
  const Decision* VerdictOf(uint32_t category) const;
  // The categories whose verdict the table shows to be overtaken, while the book does not say so.
  const std::set<uint32_t>& overtaken() const { return overtaken_; }

  // Sets the category's `triage`, if it has any.
  void Describe(uint32_t category, v1::Category& out) const;

  // The regressed categories that have come back within the span. `passing` is by series.
  std::vector<Finding> Regressions(MinuteSpan span, const std::vector<bool>& passing) const;

 private:
  using WitnessVisitor = absl::FunctionRef<void(uint32_t category, const Bucket&, uint64_t count)>;

  // Visits each bucket that has records which speak against a category's verdict.
  void ForEachWitness(MinuteSpan span, absl::FunctionRef<bool(uint32_t series, uint32_t)> wanted,
                      WitnessVisitor visit) const;

  LogsView logs_;
  std::shared_ptr<const TriagePlacement> placement_;
  int64_t now_ms_;
  std::set<uint32_t> overtaken_;
};

}  // namespace errsift
