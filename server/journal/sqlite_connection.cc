#include "server/journal/sqlite_connection.h"

#include <sqlite3.h>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "server/journal/schema.h"

namespace errsift {
namespace {

int BindParameter(sqlite3_stmt* statement, int index, const SqlParameter& parameter) {
  if (const auto* number = std::get_if<int64_t>(&parameter)) {
    return sqlite3_bind_int64(statement, index, *number);
  }
  if (const auto* text = std::get_if<std::string_view>(&parameter)) {
    return sqlite3_bind_text64(statement, index, text->data(), text->size(), SQLITE_STATIC,
                               SQLITE_UTF8);
  }
  const std::string_view bytes = std::get<SqlBlob>(parameter).bytes;
  return sqlite3_bind_blob64(statement, index, bytes.data(), bytes.size(), SQLITE_STATIC);
}

SqlRow CurrentRow(sqlite3_stmt* statement) {
  SqlRow row(sqlite3_column_count(statement));
  for (int i = 0; i < std::ssize(row); ++i) {
    if (sqlite3_column_type(statement, i) == SQLITE_INTEGER) {
      row[i].number = sqlite3_column_int64(statement, i);
    } else if (const void* bytes = sqlite3_column_blob(statement, i)) {
      row[i].bytes.assign(static_cast<const char*>(bytes), sqlite3_column_bytes(statement, i));
    }
  }
  return row;
}

}  // namespace

void SqliteConnection::Closer::operator()(sqlite3* handle) const { sqlite3_close(handle); }
void SqliteConnection::Closer::operator()(sqlite3_stmt* statement) const {
  sqlite3_finalize(statement);
}

absl::StatusOr<std::unique_ptr<SqliteConnection>> SqliteConnection::Open(const std::string& path) {
  auto connection = std::make_unique<SqliteConnection>();
  sqlite3* handle = nullptr;
  const int code =
      sqlite3_open_v2(path.c_str(), &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection->handle_.reset(handle);
  if (code != SQLITE_OK) return connection->LastError();
  // Exclusive locking also keeps the index of the write-ahead log in memory, not in a third file.
  // Zeroing every freed page would double the writes; Scrub deals with deleted tenants instead.
  const SqlStatement settings[] = {{"PRAGMA locking_mode = EXCLUSIVE"},
                                   {"PRAGMA foreign_keys = ON"},
                                   {"PRAGMA secure_delete = FAST"},
                                   {"PRAGMA temp_store = MEMORY"}};
  RETURN_IF_ERROR(connection->Query(settings).status());
  return connection;
}

absl::StatusOr<std::unique_ptr<SqliteConnection>> SqliteConnection::Create(
    const std::string& path) {
  ASSIGN_OR_RETURN(auto connection, Open(path));
  RETURN_IF_ERROR(connection->Query("PRAGMA journal_mode = MEMORY").status());
  RETURN_IF_ERROR(connection->Query("PRAGMA synchronous = OFF").status());
  RETURN_IF_ERROR(connection->Run(SqlAccess::kWrite, JournalSchema(/*postgres=*/false)).status());
  return connection;
}

absl::StatusOr<SqlRows> SqliteConnection::Run(SqlAccess, std::span<const SqlStatement> statements) {
  absl::StatusOr<SqlRows> rows;
  RETURN_IF_ERROR(Transact([&] {
    rows = Query(statements);
    return rows.status();
  }));
  return rows;
}

absl::StatusOr<SqlRows> SqliteConnection::Query(std::span<const SqlStatement> statements) {
  SqlRows rows;
  for (const SqlStatement& statement : statements) RETURN_IF_ERROR(Step(statement, rows));
  return rows;
}

absl::StatusOr<SqlRows> SqliteConnection::Query(std::string_view sql) {
  const SqlStatement statements[] = {{sql}};
  return Query(statements);
}

absl::Status SqliteConnection::Transact(absl::FunctionRef<absl::Status()> body) {
  absl::Status status = Query("BEGIN").status();
  if (status.ok()) status = body();
  if (status.ok()) status = Query("COMMIT").status();
  // Some failures roll back by themselves.
  if (sqlite3_get_autocommit(handle_.get()) == 0) Query("ROLLBACK").IgnoreError();
  return status;
}

void SqliteConnection::CheckpointOnClose(bool checkpoint) {
  sqlite3_db_config(handle_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, checkpoint ? 0 : 1, nullptr);
}

absl::Status SqliteConnection::Step(const SqlStatement& statement, SqlRows& rows) {
  auto& slot = prepared_[ToAbsl(statement.sql)];
  if (!slot) {
    const std::string sql = absl::StrReplaceAll(ToAbsl(statement.sql), {{"$", "?"}});
    sqlite3_stmt* fresh = nullptr;
    if (sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &fresh, nullptr) != SQLITE_OK) {
      return LastError();
    }
    slot.reset(fresh);
  }
  sqlite3_stmt* prepared = slot.get();
  const absl::Cleanup reset = [prepared] { sqlite3_reset(prepared); };
  int index = 0;
  for (const SqlParameter& parameter : statement.parameters) {
    if (BindParameter(prepared, ++index, parameter) != SQLITE_OK) return LastError();
  }
  while (true) {
    const int code = sqlite3_step(prepared);
    if (code != SQLITE_ROW) return code == SQLITE_DONE ? absl::OkStatus() : LastError();
    rows.push_back(CurrentRow(prepared));
  }
}

absl::Status SqliteConnection::LastError() const {
  const char* message = sqlite3_errmsg(handle_.get());
  switch (sqlite3_errcode(handle_.get())) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
    case SQLITE_ERROR:  // our statements are fixed, so the tables are not the ones we made
      return absl::DataLossError(absl::StrCat("the store is damaged: ", message));
    case SQLITE_FULL:
      return absl::UnavailableError("the journal's disk is full");
    default:
      return absl::UnavailableError(absl::StrCat("the journal's store failed: ", message));
  }
}

}  // namespace errsift
