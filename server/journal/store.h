// Tenants' logs as rows, on either database. A log is a chain of blocks: each has a random token
// and names its parent's, so a reader can always tell whether the log still continues what it has
// read. A snapshot stands for all blocks up to its own place. As thread-safe as the database.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "server/journal/database.h"

namespace errsift {

// The place just after a block. All zero before the first.
struct LogPlace {
  int64_t position = 0;  // blocks so far
  int64_t token = 0;
  int64_t logged = 0;  // bytes so far

  bool operator==(const LogPlace&) const = default;
};

struct LogBlock {
  LogPlace place;
  int64_t parent = 0;
  std::string data;

  bool Follows(const LogPlace& before) const;
};

// What a block's checksum is bound to.
std::string BlockContext(std::string_view tenant, int64_t token);

struct LogSnapshot {
  int64_t id = 0;  // 0 if there is none
  LogPlace place;
  int64_t time_ms = 0;
  int64_t size = 0;
};

// All zero for an absent tenant.
struct LogHead {
  int64_t tenant_id = 0;  // new each time the tenant is made
  LogPlace place;
  int64_t parent = 0;
  LogSnapshot snapshot;
};

struct LogPage {
  LogHead head;
  std::vector<LogBlock> blocks;
};

class LogStore {
 public:
  explicit LogStore(std::unique_ptr<Database> database) : database_(std::move(database)) {}

  bool shared() const { return database_->shared(); }

  absl::StatusOr<LogHead> Head(std::string_view tenant);

  // Where each tenant's log ends.
  absl::StatusOr<std::map<std::string, LogPlace>> Ends(SqlAccess access);

  // The head and, as of the same instant, the next few megabytes of blocks past `after`.
  absl::StatusOr<LogPage> Read(std::string_view tenant, const LogPlace& after);

  // Adds a block, making the tenant if need be. The head returned ends with that block.
  absl::StatusOr<LogHead> Append(std::string_view tenant, int64_t token, std::string_view data);

  // Nothing if a piece is missing, as happens when a newer snapshot replaces this one.
  absl::StatusOr<std::optional<std::string>> ReadSnapshot(std::string_view tenant,
                                                          const LogHead& head);

  // Stores the pieces in small transactions, so that appends pass between them, and gives up once
  // `cancelled`. They count for nothing until AdoptSnapshot or Publish.
  absl::Status WriteSnapshot(std::string_view tenant, int64_t tenant_id,
                             const LogSnapshot& snapshot, std::string_view state,
                             absl::FunctionRef<bool()> cancelled);

  // Does nothing if the tenant has a later snapshot, or its log no longer holds that place.
  absl::Status AdoptSnapshot(int64_t tenant_id, const LogSnapshot& snapshot);

  // Drops outdated snapshots, and those blocks up to `position` that the snapshot stands for.
  absl::Status Trim(int64_t tenant_id, int64_t position);

  absl::Status Delete(std::string_view tenant);
  absl::Status Scrub() { return database_->Scrub(); }

  // A copy grows under no name, unseen, and Publish names it. Stage drops any unfinished copy and
  // returns the new one's tenant id. Publish fails with ALREADY_EXISTS if the name is taken.
  absl::StatusOr<int64_t> Stage();
  absl::Status PutBlocks(int64_t tenant_id, std::span<const LogBlock> blocks);
  absl::Status Publish(std::string_view tenant, const LogHead& head);

  // Takes or renews the tenant's lease, by the database's clock. PostgreSQL only.
  absl::StatusOr<bool> TakeLease(std::string_view tenant, int64_t holder, absl::Duration term);
  absl::Status ReleaseLeases(int64_t holder);

 private:
  absl::Status Write(const SqlStatement& statement);
  absl::Status RepeatUntilNoRows(const SqlStatement& statement);

  const std::unique_ptr<Database> database_;
};

}  // namespace errsift
