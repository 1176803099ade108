// Counts chunks into a tenant of this process, for a caller that needs no acknowledgement of each:
// many chunks make one delta, and none is copied. For one thread; use one per worker.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "core/table/collector.h"
#include "server/tenant/tenant.h"

namespace errsift {

class ChunkCounter {
 public:
  // Without `all_samples` a template keeps only its first record, which spares redacting the rest.
  ChunkCounter(std::shared_ptr<Tenant> tenant, int64_t now_ms, bool all_samples);

  // The chunk holds whole records and is followed by kPadding readable bytes.
  absl::Status Add(std::string_view chunk, std::string_view layout, const ReadOptions& options,
                   const RecordDefaults& defaults);

  // Makes all that was added visible to queries.
  absl::Status Flush();

 private:
  const std::shared_ptr<Tenant> tenant_;
  const std::shared_ptr<const Settings> settings_;
  const std::shared_ptr<Workbench> bench_;
  CollectorOptions options_;
  std::optional<Collector> collector_;
};

}  // namespace errsift
