// A tenant's calls between services, as its journal has them. Thread-safe.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "core/rootcause/call_store.h"
#include "server/tenant/tenant.h"

namespace errsift {

class CallsPart final : public Part {
 public:
  static constexpr PartId kId = PartId::kCalls;

  const CallStore& calls() const { return calls_; }

  absl::StatusOr<int> Apply(const JournalMoment& moment, std::string_view body) override;
  void Expire(const JournalMoment& moment) override;
  int64_t ExpiryDue() const override;
  std::function<std::string()> Snapshot() override;
  absl::Status Restore(std::string_view state) override;

 private:
  CallStore calls_;
  std::atomic<int64_t> retention_ms_ = TableLimits().retention_ms;
};

// Stores a batch whole or not at all. `done` learns whether it was a duplicate, once it is durable.
// It may run on a journal thread, so it must not block. RESOURCE_EXHAUSTED means that the batch
// would pass the limit of services or edges, and is not worth a retry.
void SubmitCalls(Tenant& tenant, CallBatch batch, const BatchId& id,
                 std::function<void(const absl::StatusOr<bool>& duplicate)> done);

}  // namespace errsift
