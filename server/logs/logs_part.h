// A tenant's logs: its table, and the categories of that table. Thread-safe. The table is locked
// only to apply an entry or take a snapshot, so clustering never holds up ingest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "absl/synchronization/mutex.h"
#include "core/catalog/catalog.h"
#include "core/catalog/tally.h"
#include "core/cluster/slots.h"
#include "core/table/table.h"
#include "server/logs/batch_counter.h"
#include "server/tenant/tenant.h"

namespace errsift {

// Everything that a query reads, all of one moment. Immutable.
struct LogsView {
  std::shared_ptr<const TableSnapshot> table;
  std::shared_ptr<const Catalog> catalog;
};

struct LogsStats {
  RecordTotals totals;
  size_t templates = 0;
  size_t memory_bytes = 0;
};

class LogsPart final : public Part {
 public:
  static constexpr PartId kId = PartId::kLogs;
  // The outcome of a delta that left out the text of a template that the table has lost since.
  static constexpr int kIncomplete = 1;

  // Clusters unless the templates are those of the last call. Only the paper profile, which
  // clusters each window anew, looks at `window`.
  LogsView View(const Settings& settings, MinuteSpan window = kAllTime);

  // Places templates that the view's table lacks.
  std::shared_ptr<const CategoryMatcher> Matcher(const LogsView& view);

  std::shared_ptr<const TableSnapshot> TableNow();
  LogsStats Stats() const;
  KnownTemplate Know(uint64_t id) const;

  BatchCounter& counter() { return counter_; }

  // Near the budget, folds the templates that share a category, and waits for that. Senders call
  // it before they add more.
  void FoldIfCrowded(Tenant& tenant);

  absl::StatusOr<int> Apply(const JournalMoment& moment, std::string_view body) override;
  void Expire(const JournalMoment& moment) override;
  int64_t ExpiryDue() const override;
  std::function<std::string()> Snapshot() override;
  absl::Status Restore(std::string_view state) override;
  void Maintain(Tenant& tenant) override;

 private:
  struct Cached {
    std::shared_ptr<const Rules> rules;
    uint64_t template_set = 0;
    uint64_t counted = 0;  // in the paper profile only, like the window
    MinuteSpan window;
    std::shared_ptr<const Catalog> catalog;
    std::shared_ptr<const CategoryMatcher> matcher;
  };

  bool WantsFold();

  BatchCounter counter_;

  absl::Mutex regroup_mutex_ ABSL_ACQUIRED_BEFORE(cache_mutex_);  // one fold or relink at a time

  absl::Mutex cache_mutex_ ABSL_ACQUIRED_BEFORE(mutex_);  // held while clustering
  Cached cached_ ABSL_GUARDED_BY(cache_mutex_);

  mutable absl::Mutex mutex_;
  Table table_ ABSL_GUARDED_BY(mutex_);
  size_t templates_after_fold_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace errsift
