#include "server/journal/schema.h"

#include <limits>

#include "absl/random/random.h"
#include "absl/strings/str_cat.h"

namespace errsift {
namespace {

constexpr int64_t kJournalVersion = 1;

}  // namespace

std::vector<SqlStatement> JournalSchema(bool postgres) {
  std::vector<SqlStatement> schema = {
      {R"(CREATE TABLE IF NOT EXISTS errsift_store (
            version BIGINT NOT NULL,
            id BIGINT NOT NULL,
            commits BIGINT NOT NULL DEFAULT 0,
            needs_scrub BIGINT NOT NULL DEFAULT 0))"},
      {R"(INSERT INTO errsift_store (version, id)
          SELECT $1, $2 WHERE NOT EXISTS (SELECT 1 FROM errsift_store))",
       {kJournalVersion, NewJournalId()}},
      {R"(CREATE TABLE IF NOT EXISTS errsift_tenants (
            id BIGINT PRIMARY KEY,
            name TEXT UNIQUE,
            position BIGINT NOT NULL DEFAULT 0,
            token BIGINT NOT NULL DEFAULT 0,
            logged BIGINT NOT NULL DEFAULT 0,
            parent BIGINT NOT NULL DEFAULT 0,
            snapshot_id BIGINT NOT NULL DEFAULT 0,
            snapshot_position BIGINT NOT NULL DEFAULT 0,
            snapshot_token BIGINT NOT NULL DEFAULT 0,
            snapshot_logged BIGINT NOT NULL DEFAULT 0,
            snapshot_time_ms BIGINT NOT NULL DEFAULT 0,
            snapshot_size BIGINT NOT NULL DEFAULT 0))"},
      {R"(CREATE TABLE IF NOT EXISTS errsift_blocks (
            tenant BIGINT NOT NULL REFERENCES errsift_tenants ON DELETE CASCADE,
            position BIGINT NOT NULL,
            token BIGINT NOT NULL,
            logged BIGINT NOT NULL,
            parent BIGINT NOT NULL,
            data BYTEA NOT NULL,
            PRIMARY KEY (tenant, position)))"},
      {R"(CREATE TABLE IF NOT EXISTS errsift_pieces (
            tenant BIGINT NOT NULL REFERENCES errsift_tenants ON DELETE CASCADE,
            snapshot BIGINT NOT NULL,
            number BIGINT NOT NULL,
            position BIGINT NOT NULL,
            data BYTEA NOT NULL,
            PRIMARY KEY (tenant, snapshot, number)))"},
  };
  if (postgres) {
    // Nodes that start together take turns. The number is arbitrary.
    schema.insert(schema.begin(), SqlStatement{"SELECT pg_advisory_xact_lock(7733)"});
    schema.push_back({R"(CREATE TABLE IF NOT EXISTS errsift_leases (
        tenant BIGINT PRIMARY KEY REFERENCES errsift_tenants ON DELETE CASCADE,
        holder BIGINT NOT NULL,
        expires TIMESTAMPTZ NOT NULL))"});
    // Compressing a block would lengthen the time for which its tenant's row is locked.
    schema.push_back({"ALTER TABLE errsift_blocks ALTER data SET STORAGE EXTERNAL"});
  } else {
    schema.push_back({R"(CREATE TRIGGER errsift_deleted AFTER DELETE ON errsift_tenants
                         BEGIN UPDATE errsift_store SET needs_scrub = 1; END)"});
  }
  return schema;
}

absl::Status CheckJournalVersion(const SqlRows& rows) {
  if (rows.size() != 1 || rows[0][0].number < 1) {
    return absl::DataLossError("the store is damaged: it has no format version");
  }
  if (rows[0][0].number > kJournalVersion) {
    return absl::FailedPreconditionError(
        absl::StrCat("the store was written by a newer errsift: it has format ", rows[0][0].number,
                     ", and this version reads up to ", kJournalVersion));
  }
  return absl::OkStatus();
}

int64_t NewJournalId() {
  thread_local absl::BitGen random;
  return absl::Uniform<int64_t>(random, 1, std::numeric_limits<int64_t>::max());
}

}  // namespace errsift
