// OTLP's TraceService: pairs each tenant's spans in memory, and journals the calls. Thread-safe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "absl/synchronization/mutex.h"
#include "server/api/api.h"
#include "server/tenant/tenants.h"

namespace errsift {

inline constexpr std::string_view kExportTracesPath =
    "/opentelemetry.proto.collector.trace.v1.TraceService/Export";

// Over all tenants. It keeps one hash table below the size at which it would double to 120 MB.
inline constexpr size_t kMaxHeldSpans = 750'000;

struct SpanStats {
  size_t waiting = 0;
  uint64_t dropped = 0;  // invalid, or too late to tell from a repeat
};

class TraceIntake {
 public:
  // Adds Export, and gives tenants their CallsPart. It outlives all calls to the api.
  TraceIntake(Api& api, Tenants& tenants, size_t max_spans = kMaxHeldSpans);

  // Call about once a second.
  void Maintain();

  // By tenant.
  std::map<std::string, SpanStats> Stats() const;

 private:
  class TenantSpans;
  using ByTenant = std::map<std::string, std::shared_ptr<TenantSpans>>;

  absl::Status Export(const Call& call);
  ByTenant All() const;
  void MakeRoom();

  Tenants& tenants_;
  const size_t max_spans_;
  mutable absl::Mutex mutex_;
  ByTenant by_tenant_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace errsift
