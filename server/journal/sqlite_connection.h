// One connection to a SQLite file that exists. For one thread at a time.
#pragma once

#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "server/journal/database.h"

struct sqlite3;
struct sqlite3_stmt;

namespace errsift {

class SqliteConnection final : public Database {
 public:
  // Reads and writes nothing yet. From its first read, no other process can use the file.
  static absl::StatusOr<std::unique_ptr<SqliteConnection>> Open(const std::string& path);

  // Sets up an empty file as a store. It is not safe against crashes, so the caller must sync it
  // before giving it a lasting name. The file may be unlinked while it is open.
  static absl::StatusOr<std::unique_ptr<SqliteConnection>> Create(const std::string& path);

  absl::StatusOr<SqlRows> Run(SqlAccess access, std::span<const SqlStatement> statements) override;

  // Runs statements in the current transaction, if there is one.
  absl::StatusOr<SqlRows> Query(std::span<const SqlStatement> statements);
  absl::StatusOr<SqlRows> Query(std::string_view sql);

  // Commits what `body` did, unless it fails.
  absl::Status Transact(absl::FunctionRef<absl::Status()> body);

  // Whether closing folds the write-ahead log into the file and removes it, as is the default.
  void CheckpointOnClose(bool checkpoint);

 private:
  struct Closer {
    void operator()(sqlite3* handle) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  absl::Status Step(const SqlStatement& statement, SqlRows& rows);
  absl::Status LastError() const;

  std::unique_ptr<sqlite3, Closer> handle_;
  absl::flat_hash_map<std::string, std::unique_ptr<sqlite3_stmt, Closer>> prepared_;
};

}  // namespace errsift
