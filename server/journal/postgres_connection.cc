#include "server/journal/postgres_connection.h"

#include <endian.h>
#include <libpq-fe.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "core/base/status.h"
#include "core/base/text.h"

namespace errsift {
namespace {

constexpr Oid kByteaOid = 17;
constexpr Oid kBigintOid = 20;
constexpr Oid kTextOid = 25;
constexpr int kBinaryFormat = 1;

absl::Status PostgresError(absl::string_view message) {
  const auto words = absl::StrSplit(message, absl::ByAnyChar(" \t\n"), absl::SkipEmpty());
  return absl::UnavailableError(
      absl::StrCat("the journal's database failed: ", absl::StrJoin(words, " ")));
}

absl::string_view ErrorField(const PGresult* result, int field) {
  return absl::NullSafeStringView(PQresultErrorField(result, field));
}

// When its wait for the standby is cancelled, a commit reports success with only this warning.
void NoteUnconfirmedCommit(void* unconfirmed, const PGresult* notice) {
  if (ErrorField(notice, PG_DIAG_SOURCE_FUNCTION) == "SyncRepWaitForLSN") {
    *static_cast<bool*>(unconfirmed) = true;
  }
}

void AppendRows(const PGresult* result, SqlRows& rows) {
  for (int r = 0; r < PQntuples(result); ++r) {
    SqlRow& row = rows.emplace_back(PQnfields(result));
    for (int c = 0; c < std::ssize(row); ++c) {
      const char* value = PQgetvalue(result, r, c);
      const size_t size = PQgetlength(result, r, c);
      if (uint64_t number = 0; PQftype(result, c) == kBigintOid && size == sizeof number) {
        std::memcpy(&number, value, size);
        row[c].number = static_cast<int64_t>(be64toh(number));
      } else {
        row[c].bytes.assign(value, size);
      }
    }
  }
}

// A password with a bare "@" or "/" spills into these options, which libpq's errors do quote.
bool HoldsStrayText(const PQconninfoOption& option) {
  const absl::string_view key = option.keyword;
  const absl::string_view value = absl::NullSafeStringView(option.val);
  if (key == "port") return value.find_first_not_of("0123456789,") != absl::string_view::npos;
  return (key == "host" || key == "dbname") && absl::StrContains(value, '@');
}

}  // namespace

absl::Status CheckPostgresUrl(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  bool valid = options != nullptr;
  for (const PQconninfoOption* option = options.get(); valid && option->keyword; ++option) {
    valid = !HoldsStrayText(*option);
  }
  if (valid) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "the journal's URL is not of the form postgresql://USER:PASSWORD@HOST:PORT/DATABASE?OPTIONS "
      "with known options, and with any @, / or % in the password percent-encoded");
}

void PostgresConnection::Closer::operator()(pg_conn* handle) const { PQfinish(handle); }

absl::StatusOr<std::unique_ptr<PostgresConnection>> PostgresConnection::Open(
    const std::string& url) {
  // The URL overrides what stands before it, and not what follows.
  const std::pair<const char*, const char*> options[] = {
      {"connect_timeout", "2"},  // seconds for each host; libpq's least
      {"fallback_application_name", "errsiftd"},
      {"dbname", url.c_str()},
      {"target_session_attrs", "read-write"},
      {"client_encoding", "UTF8"},
      {nullptr, nullptr}};
  std::vector<const char*> keys;
  std::vector<const char*> values;
  for (const auto& [key, value] : options) {
    keys.push_back(key);
    values.push_back(value);
  }
  auto connection = std::make_unique<PostgresConnection>();
  PGconn* handle = PQconnectdbParams(keys.data(), values.data(), /*expand_dbname=*/1);
  connection->handle_.reset(handle);
  if (PQstatus(handle) != CONNECTION_OK || PQsetnonblocking(handle, 1) != 0 ||
      PQenterPipelineMode(handle) != 1) {
    return connection->LastError();
  }
  PQsetNoticeReceiver(handle, NoteUnconfirmedCommit, &connection->unconfirmed_);
  return connection;
}

absl::StatusOr<SqlRows> PostgresConnection::Run(std::span<const SqlStatement> statements,
                                                absl::Duration patience) {
  // All that a pipeline holds before its sync point is one transaction.
  for (const SqlStatement& statement : statements) RETURN_IF_ERROR(Send(statement));
  if (PQpipelineSync(handle_.get()) != 1) return LastError();

  SqlRows rows;
  while (true) {
    RETURN_IF_ERROR(AwaitResult(patience));
    const std::unique_ptr<PGresult, decltype(&PQclear)> result(PQgetResult(handle_.get()), PQclear);
    if (!result) continue;  // between two statements
    switch (PQresultStatus(result.get())) {
      case PGRES_COMMAND_OK:
      case PGRES_TUPLES_OK:
        AppendRows(result.get(), rows);
        break;
      case PGRES_PIPELINE_SYNC:
        if (unconfirmed_) return PostgresError("no standby confirmed the commit");
        return rows;
      default:
        // Only the first line, since the details may quote a row.
        const absl::string_view message = ErrorField(result.get(), PG_DIAG_MESSAGE_PRIMARY);
        refused_ = ErrorField(result.get(), PG_DIAG_SEVERITY_NONLOCALIZED) == "ERROR";
        return message.empty() ? LastError() : PostgresError(message);
    }
  }
}

bool PostgresConnection::StillOpen() {
  // An idle connection gets nothing from the server but its last words.
  pollfd socket = {.fd = PQsocket(handle_.get()), .events = POLLRDHUP};
  return poll(&socket, 1, 0) == 0;
}

absl::Status PostgresConnection::Send(const SqlStatement& statement) {
  const int count = static_cast<int>(statement.parameters.size());
  std::vector<Oid> types(count);
  std::vector<uint64_t> numbers(count);
  std::vector<const char*> values(count);
  std::vector<int> sizes(count);
  for (int i = 0; i < count; ++i) {
    const SqlParameter& parameter = statement.parameters[i];
    std::string_view bytes;
    if (const auto* number = std::get_if<int64_t>(&parameter)) {
      numbers[i] = htobe64(*number);
      bytes = {reinterpret_cast<const char*>(&numbers[i]), sizeof numbers[i]};
      types[i] = kBigintOid;
    } else if (const auto* blob = std::get_if<SqlBlob>(&parameter)) {
      bytes = blob->bytes;
      types[i] = kByteaOid;
    } else {
      bytes = std::get<std::string_view>(parameter);
      types[i] = kTextOid;
    }
    values[i] = bytes.data();
    sizes[i] = static_cast<int>(bytes.size());
  }

  const auto [entry, fresh] =
      prepared_names_.try_emplace(ToAbsl(statement.sql), absl::StrCat(prepared_names_.size()));
  const char* name = entry->second.c_str();
  if (fresh && PQsendPrepare(handle_.get(), name, entry->first.c_str(), count, types.data()) != 1) {
    return LastError();
  }
  const std::vector<int> formats(count, kBinaryFormat);
  const int sent = PQsendQueryPrepared(handle_.get(), name, count, values.data(), sizes.data(),
                                       formats.data(), kBinaryFormat);
  return sent == 1 ? absl::OkStatus() : LastError();
}

absl::Status PostgresConnection::AwaitResult(absl::Duration patience) {
  PGconn* handle = handle_.get();
  while (true) {
    const int unsent = PQflush(handle);
    if (unsent < 0 || PQstatus(handle) != CONNECTION_OK) return LastError();
    if (PQisBusy(handle) == 0) return absl::OkStatus();
    pollfd socket = {.fd = PQsocket(handle), .events = POLLIN};
    if (unsent > 0) socket.events |= POLLOUT;
    const int wait_ms = static_cast<int>(absl::ToInt64Milliseconds(patience));
    if (TEMP_FAILURE_RETRY(poll(&socket, 1, wait_ms)) <= 0) {
      return PostgresError(absl::StrCat("no answer in ", absl::FormatDuration(patience)));
    }
    if (PQconsumeInput(handle) != 1) return LastError();
  }
}

absl::Status PostgresConnection::LastError() const {
  return PostgresError(PQerrorMessage(handle_.get()));
}

}  // namespace errsift
