// One connection to the primary of a PostgreSQL cluster. Every wait has a limit, and no error
// quotes the connection string. For one thread at a time, and of no more use after a failure.
#pragma once

#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/time/time.h"
#include "server/journal/database.h"

struct pg_conn;

namespace errsift {

// INVALID_ARGUMENT unless libpq reads `url` the way its writer must have meant it.
absl::Status CheckPostgresUrl(const std::string& url);

class PostgresConnection {
 public:
  static absl::StatusOr<std::unique_ptr<PostgresConnection>> Open(const std::string& url);

  // One transaction in one round trip. Gives up when the server is silent for `patience`.
  absl::StatusOr<SqlRows> Run(std::span<const SqlStatement> statements, absl::Duration patience);

  // False if the server has closed this idle connection. Does not wait.
  bool StillOpen();

  // Whether the last failure was the server's refusal of a statement, so that it is still there.
  bool refused() const { return refused_; }

 private:
  struct Closer {
    void operator()(pg_conn* handle) const;
  };

  absl::Status Send(const SqlStatement& statement);
  absl::Status AwaitResult(absl::Duration patience);
  absl::Status LastError() const;

  std::unique_ptr<pg_conn, Closer> handle_;
  absl::flat_hash_map<std::string, std::string> prepared_names_;  // by SQL text
  bool unconfirmed_ = false;
  bool refused_ = false;
};

}  // namespace errsift
