// The little that the journal asks of a SQL database: whole transactions, sent in one piece. With
// no conversation inside a transaction, a stalled node never sits on a lock that others need.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace errsift {

struct SqlBlob {
  std::string_view bytes;
};

// BIGINT, TEXT or BYTEA.
using SqlParameter = std::variant<int64_t, std::string_view, SqlBlob>;

// The views must stay valid while it runs. Connections keep each distinct `sql` prepared.
struct SqlStatement {
  std::string_view sql;  // with $1, $2 and so on
  std::vector<SqlParameter> parameters;
};

// A BIGINT fills `number`, anything else `bytes`, and NULL neither.
struct SqlCell {
  int64_t number = 0;
  std::string bytes;
};
using SqlRow = std::vector<SqlCell>;
using SqlRows = std::vector<SqlRow>;

enum class SqlAccess {
  kPeek,       // a hint: may be stale, or show what a failover will take back
  kRead,       // shows all that was acknowledged, and only what is durable
  kWrite,      // durable on return
  kSlowWrite,  // the same, but may take minutes
};

// Thread-safe, unless an implementation says otherwise.
class Database {
 public:
  virtual ~Database() = default;

  // Runs the statements as one transaction and returns the rows of them all. Fails with DATA_LOSS
  // for damage, and otherwise with UNAVAILABLE, after which a write may or may not have happened.
  virtual absl::StatusOr<SqlRows> Run(SqlAccess access,
                                      std::span<const SqlStatement> statements) = 0;

  absl::StatusOr<SqlRows> RunOne(SqlAccess access, const SqlStatement& statement) {
    return Run(access, {&statement, 1});
  }

  // Removes the remains of deleted tenants from the files, where the files are ours.
  virtual absl::Status Scrub() { return absl::OkStatus(); }

  // Whether this is PostgreSQL, which other nodes write too.
  virtual bool shared() const { return false; }
};

}  // namespace errsift
