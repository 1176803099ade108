// Opens a durable journal: embedded on SQLite, or shared by many nodes on PostgreSQL.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/journal/journal.h"

namespace errsift {

struct JournalOptions {
  // The embedded store's folder, made if absent. Unused when `url` is set.
  std::string data_dir;

  // A libpq connection string. Setting it selects PostgreSQL.
  std::string url;

  // Tenants that live on other database clusters than `url`.
  std::map<std::string, std::string> tenant_urls;

  // Milliseconds since the Unix epoch. Unset means the system clock.
  std::function<int64_t()> now_ms;

  // Told how long each commit took and how many bytes it stored, on any thread. May be unset.
  std::function<void(absl::Duration, size_t bytes)> on_commit;

  // The least log between two snapshots of a tenant. More means fewer snapshots, and more to keep
  // and to replay at the start.
  int64_t compact_after_bytes = int64_t{4} << 20;
};

// UNAVAILABLE when the database cannot be reached; trying again may help.
absl::StatusOr<std::unique_ptr<Journal>> OpenJournal(const JournalOptions& options);

// Copies every tenant of a stopped server's store into a cluster. Refuses to overwrite a tenant.
absl::Status ImportStore(const std::string& data_dir, const JournalOptions& cluster);

}  // namespace errsift
