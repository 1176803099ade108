#include "server/journal/store.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "server/journal/encoding.h"
#include "server/journal/schema.h"

// In the order that HeadFromRows reads.
#define HEAD_COLUMNS                                                                     \
  " t.id, t.position, t.token, t.logged, t.parent, t.snapshot_id, t.snapshot_position, " \
  " t.snapshot_token, t.snapshot_logged, t.snapshot_time_ms, t.snapshot_size "

#define SELECT_HEAD "SELECT" HEAD_COLUMNS "FROM errsift_tenants t WHERE name = $1"

// The row stays locked until the commit, so a tenant's blocks become visible in order and without
// gaps, which a sequence would not ensure.
#define ADVANCE_HEAD                                                                              \
  "INSERT INTO errsift_tenants AS t (name, id, token, logged, position) VALUES ($1, $2, $2, $3, " \
  "1)"                                                                                            \
  " ON CONFLICT (name) DO UPDATE"                                                                 \
  " SET position = t.position + 1, parent = t.token, token = $2, logged = t.logged + $3"

#define INSERT_BLOCK "INSERT INTO errsift_blocks (tenant, position, token, logged, parent, data) "

#define SET_SNAPSHOT                                                                          \
  "UPDATE errsift_tenants SET snapshot_id = $2, snapshot_position = $3, snapshot_token = $4," \
  " snapshot_logged = $5, snapshot_time_ms = $6, snapshot_size = $7"

namespace errsift {
namespace {

constexpr size_t kHeadColumns = 11;

// Part of the stored format. One piece holds up other writers for a few milliseconds.
constexpr int64_t kPieceBytes = int64_t{1} << 20;

constexpr int64_t kPageBytes = int64_t{4} << 20;

LogPlace PlaceFromRow(const SqlRow& row, size_t first) {
  return {row[first].number, row[first + 1].number, row[first + 2].number};
}

LogHead HeadFromRows(const SqlRows& rows) {
  if (rows.empty()) return {};
  const SqlRow& row = rows.front();
  return {.tenant_id = row[0].number,
          .place = PlaceFromRow(row, 1),
          .parent = row[4].number,
          .snapshot = {row[5].number, PlaceFromRow(row, 6), row[9].number, row[10].number}};
}

// Even an empty snapshot has a piece, whose checksum vouches for the snapshot's columns.
int64_t PieceCount(const LogSnapshot& snapshot) { return snapshot.size / kPieceBytes + 1; }

std::string PieceContext(std::string_view tenant, const LogSnapshot& snapshot, int64_t number) {
  return absl::StrCat(BlockContext(tenant, snapshot.place.token), " ", snapshot.place.position, " ",
                      snapshot.place.logged, " ", snapshot.time_ms, " ", snapshot.size, " ",
                      number);
}

// The parameters of SET_SNAPSHOT, and then `more`.
std::vector<SqlParameter> SnapshotParameters(int64_t tenant_id, const LogSnapshot& snapshot,
                                             std::initializer_list<SqlParameter> more) {
  std::vector<SqlParameter> all = {tenant_id,
                                   snapshot.id,
                                   snapshot.place.position,
                                   snapshot.place.token,
                                   snapshot.place.logged,
                                   snapshot.time_ms,
                                   snapshot.size};
  for (const SqlParameter& parameter : more) all.push_back(parameter);
  return all;
}

}  // namespace

bool LogBlock::Follows(const LogPlace& before) const {
  return place.position > 0 && place.logged > 0 &&
         before == LogPlace{place.position - 1, parent, place.logged - std::ssize(data)};
}

std::string BlockContext(std::string_view tenant, int64_t token) {
  return absl::StrCat(ToAbsl(tenant), " ", token);
}

absl::StatusOr<LogHead> LogStore::Head(std::string_view tenant) {
  ASSIGN_OR_RETURN(const SqlRows rows,
                   database_->RunOne(SqlAccess::kRead, {SELECT_HEAD, {tenant}}));
  return HeadFromRows(rows);
}

absl::StatusOr<std::map<std::string, LogPlace>> LogStore::Ends(SqlAccess access) {
  const SqlStatement select = {
      "SELECT name, position, token, logged FROM errsift_tenants WHERE name IS NOT NULL"};
  ASSIGN_OR_RETURN(SqlRows rows, database_->RunOne(access, select));
  std::map<std::string, LogPlace> ends;
  for (SqlRow& row : rows) ends[std::move(row[0].bytes)] = PlaceFromRow(row, 1);
  return ends;
}

absl::StatusOr<LogPage> LogStore::Read(std::string_view tenant, const LogPlace& after) {
  const SqlStatement select = {"SELECT" HEAD_COLUMNS
                               R"(, b.position, b.token, b.logged, b.parent, b.data
       FROM errsift_tenants t LEFT JOIN errsift_blocks b
         ON b.tenant = t.id AND b.position > $2 AND b.position <= $2 + 1024
            AND (b.position = $2 + 1 OR b.logged <= $3)
       WHERE t.name = $1)",
                               {tenant, after.position, after.logged + kPageBytes}};
  ASSIGN_OR_RETURN(SqlRows rows, database_->RunOne(SqlAccess::kRead, select));
  LogPage page{.head = HeadFromRows(rows)};
  for (SqlRow& row : rows) {
    const LogPlace place = PlaceFromRow(row, kHeadColumns);
    if (place.position == 0) continue;  // the join found no block
    page.blocks.push_back(
        {place, row[kHeadColumns + 3].number, std::move(row[kHeadColumns + 4].bytes)});
  }
  // Sorted here, since the database would copy the data to sort it.
  std::sort(page.blocks.begin(), page.blocks.end(), [](const LogBlock& a, const LogBlock& b) {
    return a.place.position < b.place.position;
  });
  return page;
}

absl::StatusOr<LogHead> LogStore::Append(std::string_view tenant, int64_t token,
                                         std::string_view data) {
  const int64_t size = std::ssize(data);
  std::vector<SqlStatement> statements;
  if (shared()) {
    // One statement, so that the row is locked only after all the data has arrived.
    statements = {{"WITH t AS (" ADVANCE_HEAD " RETURNING *), b AS (" INSERT_BLOCK
                   "SELECT id, position, token, logged, parent, $4 FROM t) "
                   "SELECT" HEAD_COLUMNS "FROM t",
                   {tenant, token, size, SqlBlob{data}}}};
  } else {
    statements = {{ADVANCE_HEAD, {tenant, token, size}},
                  {INSERT_BLOCK "SELECT id, position, token, logged, parent, $2 "
                                "FROM errsift_tenants WHERE name = $1",
                   {tenant, SqlBlob{data}}},
                  {SELECT_HEAD, {tenant}}};
  }
  ASSIGN_OR_RETURN(const SqlRows rows, database_->Run(SqlAccess::kWrite, statements));
  return HeadFromRows(rows);
}

absl::StatusOr<std::optional<std::string>> LogStore::ReadSnapshot(std::string_view tenant,
                                                                  const LogHead& head) {
  const LogSnapshot& snapshot = head.snapshot;
  std::string state;
  if (snapshot.id == 0 && snapshot.place == LogPlace{}) return state;
  int64_t number = 0;
  do {
    // Pieces never change, and were durable before the head that names them.
    const SqlStatement select = {
        "SELECT data FROM errsift_pieces WHERE tenant = $1 AND snapshot = $2 AND number = $3",
        {head.tenant_id, snapshot.id, number}};
    ASSIGN_OR_RETURN(const SqlRows rows, database_->RunOne(SqlAccess::kPeek, select));
    if (rows.empty()) return std::nullopt;
    const auto piece = UnsealBytes(PieceContext(tenant, snapshot, number), rows[0][0].bytes);
    if (!piece) return absl::DataLossError("the store is damaged: a snapshot fails its checksum");
    state.reserve(snapshot.size);
    state.append(*piece);
  } while (++number < PieceCount(snapshot));
  return state;
}

absl::Status LogStore::WriteSnapshot(std::string_view tenant, int64_t tenant_id,
                                     const LogSnapshot& snapshot, std::string_view state,
                                     absl::FunctionRef<bool()> cancelled) {
  absl::Status status;
  for (int64_t number = 0; status.ok() && number < PieceCount(snapshot); ++number) {
    if (cancelled()) return absl::CancelledError("the snapshot was cancelled");
    const std::string piece = SealBytes(PieceContext(tenant, snapshot, number),
                                        state.substr(number * kPieceBytes, kPieceBytes));
    status = Write({R"(INSERT INTO errsift_pieces (tenant, snapshot, number, position, data)
                       SELECT id, $2, $3, $4, $5 FROM errsift_tenants WHERE id = $1)",
                    {tenant_id, snapshot.id, number, snapshot.place.position, SqlBlob{piece}}});
  }
  if (!status.ok()) {
    // The disk may be full. Whatever this leaves, the next Trim takes.
    Write({"DELETE FROM errsift_pieces WHERE tenant = $1 AND snapshot = $2",
           {tenant_id, snapshot.id}})
        .IgnoreError();
  }
  return status;
}

absl::Status LogStore::AdoptSnapshot(int64_t tenant_id, const LogSnapshot& snapshot) {
  return Write({SET_SNAPSHOT R"( WHERE id = $1 AND snapshot_position < $3
      AND EXISTS (SELECT 1 FROM errsift_blocks WHERE tenant = $1 AND position = $3 AND token = $4)
      AND (SELECT count(*) FROM errsift_pieces WHERE tenant = $1 AND snapshot = $2) = $8)",
                SnapshotParameters(tenant_id, snapshot, {PieceCount(snapshot)})});
}

absl::Status LogStore::Trim(int64_t tenant_id, int64_t position) {
  RETURN_IF_ERROR(RepeatUntilNoRows({R"(
      DELETE FROM errsift_blocks WHERE tenant = $1 AND position IN (
        SELECT b.position FROM errsift_tenants t JOIN errsift_blocks b ON b.tenant = t.id
        WHERE t.id = $1 AND b.position <= $2 AND b.position <= t.snapshot_position
        ORDER BY b.position LIMIT 256)
      RETURNING position)",
                                     {tenant_id, position}}));
  return RepeatUntilNoRows({R"(
      DELETE FROM errsift_pieces WHERE tenant = $1 AND (snapshot, number) IN (
        SELECT p.snapshot, p.number FROM errsift_tenants t JOIN errsift_pieces p ON p.tenant = t.id
        WHERE t.id = $1 AND p.snapshot <> t.snapshot_id AND p.position <= t.snapshot_position
        LIMIT 8)
      RETURNING number)",
                            {tenant_id}});
}

absl::Status LogStore::Delete(std::string_view tenant) {
  return database_
      ->RunOne(SqlAccess::kSlowWrite, {"DELETE FROM errsift_tenants WHERE name = $1", {tenant}})
      .status();
}

absl::StatusOr<int64_t> LogStore::Stage() {
  const int64_t id = NewJournalId();
  const SqlStatement statements[] = {{"DELETE FROM errsift_tenants WHERE name IS NULL"},
                                     {"INSERT INTO errsift_tenants (id) VALUES ($1)", {id}}};
  RETURN_IF_ERROR(database_->Run(SqlAccess::kSlowWrite, statements).status());
  return id;
}

absl::Status LogStore::PutBlocks(int64_t tenant_id, std::span<const LogBlock> blocks) {
  std::vector<SqlStatement> statements;
  for (const LogBlock& block : blocks) {
    statements.push_back({INSERT_BLOCK "VALUES ($1, $2, $3, $4, $5, $6)",
                          {tenant_id, block.place.position, block.place.token, block.place.logged,
                           block.parent, SqlBlob{block.data}}});
  }
  return database_->Run(SqlAccess::kWrite, statements).status();
}

absl::Status LogStore::Publish(std::string_view tenant, const LogHead& head) {
  const SqlStatement update = {
      SET_SNAPSHOT R"(, name = $8, position = $9, token = $10, logged = $11, parent = $12
      WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM errsift_tenants WHERE name = $8) RETURNING id)",
      SnapshotParameters(
          head.tenant_id, head.snapshot,
          {tenant, head.place.position, head.place.token, head.place.logged, head.parent})};
  ASSIGN_OR_RETURN(const SqlRows rows, database_->RunOne(SqlAccess::kWrite, update));
  if (!rows.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(Write({"DELETE FROM errsift_tenants WHERE id = $1", {head.tenant_id}}));
  return absl::AlreadyExistsError(absl::StrCat(
      "tenant ", ToAbsl(tenant), " was made during the import, or another import is running"));
}

absl::StatusOr<bool> LogStore::TakeLease(std::string_view tenant, int64_t holder,
                                         absl::Duration term) {
  const SqlStatement upsert = {R"(
      INSERT INTO errsift_leases AS l (tenant, holder, expires)
      SELECT id, $2, now() + $3 * interval '1 ms' FROM errsift_tenants t WHERE name = $1
        AND NOT EXISTS (
          SELECT 1 FROM errsift_leases WHERE tenant = t.id AND holder <> $2 AND expires >= now())
      ON CONFLICT (tenant) DO UPDATE SET holder = $2, expires = excluded.expires
        WHERE l.holder = $2 OR l.expires < now()
      RETURNING tenant)",
                               {tenant, holder, absl::ToInt64Milliseconds(term)}};
  ASSIGN_OR_RETURN(const SqlRows rows, database_->RunOne(SqlAccess::kWrite, upsert));
  return !rows.empty();
}

absl::Status LogStore::ReleaseLeases(int64_t holder) {
  return Write({"DELETE FROM errsift_leases WHERE holder = $1", {holder}});
}

absl::Status LogStore::Write(const SqlStatement& statement) {
  return database_->RunOne(SqlAccess::kWrite, statement).status();
}

absl::Status LogStore::RepeatUntilNoRows(const SqlStatement& statement) {
  while (true) {
    ASSIGN_OR_RETURN(const SqlRows rows, database_->RunOne(SqlAccess::kWrite, statement));
    if (rows.empty()) return absl::OkStatus();
  }
}

}  // namespace errsift

#undef HEAD_COLUMNS
#undef SELECT_HEAD
#undef ADVANCE_HEAD
#undef INSERT_BLOCK
#undef SET_SNAPSHOT
