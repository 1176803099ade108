// Counts batches of logs: the way from records to an acknowledgement that every sender shares.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "absl/status/statusor.h"
#include "core/table/collector.h"
#include "server/api/api.h"
#include "server/tenant/tenants.h"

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
  // Adds the batch's records. Rarely it is called again later, on another thread, so it must own
  // what it reads. If it fails, nothing is counted.
  std::function<absl::Status(const Settings&, Workbench&, Collector&)> read;
  // Runs once the counts are durable, or have failed, on any thread. It must not block.
  std::function<void(absl::StatusOr<BatchOutcome>)> done;
};

// Reads the batch on the calling thread, and does not wait for the journal.
void CountBatch(BatchJob job);

// Adds IngestLogs, and gives tenants their LogsPart.
void AddIngest(Api& api, Tenants& tenants);

}  // namespace errsift
