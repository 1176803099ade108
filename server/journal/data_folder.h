// The embedded store's files: their lock, their check at the start, and their rewriting after a
// deletion. A store that is only read stays as it was, byte for byte. For one thread at a time.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "server/journal/file.h"
#include "server/journal/sqlite_connection.h"

namespace errsift {

class DataFolder {
 public:
  enum class IfAbsent { kCreate, kFail };

  // Fails if another process has the folder, or the store is damaged or from a newer version.
  static absl::StatusOr<std::unique_ptr<DataFolder>> Open(const std::string& path,
                                                          IfAbsent if_absent);

  DataFolder(std::string path, JournalFile folder);

  // Runs statements inside Write, or reads outside it.
  absl::StatusOr<SqlRows> Query(std::span<const SqlStatement> statements);

  // One transaction around `body`, on the disk when this returns OK.
  absl::Status Write(absl::FunctionRef<absl::Status()> body);

  // If a tenant was deleted since the last time, replaces the files with fresh ones.
  absl::Status Scrub();

 private:
  absl::StatusOr<SqlRows> Query(std::string_view sql);
  absl::Status Connect();
  absl::Status Check();
  absl::Status BeginWriting();
  absl::Status ReplaceStore(absl::FunctionRef<absl::Status(const std::string& path)> fill);

  const std::string store_path_;
  const std::string wal_path_;
  const std::string mark_path_;
  const JournalFile folder_;  // holds the lock
  std::unique_ptr<SqliteConnection> connection_;
  std::optional<JournalFile> mark_;  // open once this connection is set up for writing
};

}  // namespace errsift
