// The way from a batch's records to its acknowledgement, which every sender shares. Batches that
// come while a commit is under way would wait for the next one anyway, so they share one delta.
// One for each tenant. Thread-safe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "core/table/collector.h"
#include "server/tenant/tenant.h"

namespace errsift {

struct BatchOutcome {
  CollectedCounts counts;
  bool duplicate = false;
};

struct BatchJob {
  std::shared_ptr<Tenant> tenant;
  BatchId id;
  size_t bytes = 0;    // of log text
  int64_t now_ms = 0;  // when it arrived
  // Begins a stretch and adds the batch's records, or fails before it has added any. Rarely it is
  // called again later, on another thread, so it must own what it reads.
  std::function<absl::Status(const Settings&, Workbench&, Collector&)> read;
  // Runs once the counts are durable, or have failed, on any thread. It must not block.
  std::function<void(absl::StatusOr<BatchOutcome>)> done;
};

class BatchCounter {
 public:
  // Reads the batch on the calling thread, and does not wait for the journal.
  void Count(BatchJob job);

 private:
  class SharedDelta;
  using Delta = std::shared_ptr<SharedDelta>;

  void CountAlone(BatchJob job, bool spell_out);
  void Submit(const Delta& delta);
  void OnCommitted(SharedDelta& delta, const absl::StatusOr<int>& outcome);
  // Each gives null if there is none.
  Delta TakeOpen();
  Delta TakeDue();

  // How many bytes of optional samples the batch may put in the journal.
  size_t TakeSampleAllowance(const BatchJob& job);

  absl::Mutex mutex_;
  size_t commits_ ABSL_GUARDED_BY(mutex_) = 0;  // under way
  // Deltas with room for more. The end of any commit makes them due, and one thread submits those.
  std::vector<Delta> open_ ABSL_GUARDED_BY(mutex_);
  std::deque<Delta> due_ ABSL_GUARDED_BY(mutex_);
  bool submitting_due_ ABSL_GUARDED_BY(mutex_) = false;
  size_t allowance_ ABSL_GUARDED_BY(mutex_) = 0;
  int64_t allowance_ms_ ABSL_GUARDED_BY(mutex_) = 0;
};

// Gives the job to its tenant's counter.
void CountBatch(BatchJob job);

}  // namespace errsift
