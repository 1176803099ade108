#include "server/journal/postgres_database.h"

#include <glog/logging.h>

#include <chrono>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/synchronization/mutex.h"
#include "core/base/status.h"
#include "server/journal/postgres_connection.h"
#include "server/journal/schema.h"

namespace errsift {
namespace {

// Eight for rounds, and two for polling, compaction and callers.
constexpr int kMaxConnections = 10;

constexpr absl::Duration kPatience = absl::Seconds(5);
constexpr absl::Duration kSlowPatience = absl::Minutes(2);

// After a lost connection, calls fail at once for this long. That empties the queue of rounds,
// where a thousand tenants would otherwise each wait out a timeout of their own.
constexpr absl::Duration kPauseAfterLoss = absl::Milliseconds(200);

// A commit is visible on the primary without being on a standby if its wait was cut short, and a
// deposed primary still answers reads. Committing this empty message cures both: the commit returns
// only once the standby has all earlier WAL, which a deposed primary cannot bring about.
constexpr std::string_view kConfirmWithStandby =
    "SELECT 1 WHERE pg_logical_emit_message(true, 'errsift', ''::text) IS NULL";

// Whatever the server's defaults are. The keepalives free the locks of a node that was cut off.
// Plans are kept from when the tables were empty, so they must not choose scans.
constexpr std::string_view kSetUpSession = R"(
    SELECT count(set_config(name, value, false)) FROM (VALUES
      ('synchronous_commit', CASE current_setting('synchronous_commit')
                             WHEN 'remote_apply' THEN 'remote_apply' ELSE 'on' END),
      ('default_transaction_isolation', 'read committed'),
      ('client_min_messages', 'warning'),
      ('lock_timeout', '4s'),
      ('tcp_keepalives_idle', '5'),
      ('tcp_keepalives_interval', '1'),
      ('tcp_user_timeout', '10000'),
      ('enable_seqscan', 'off'),
      ('jit', 'off')) AS settings (name, value))";

// A server process that waits for a standby does not notice that we hung up. Left alone, such
// processes would use up the server's connections. Their start time tells them from any other.
constexpr std::string_view kNameSession = R"(
    SELECT pid || '@' || extract(epoch FROM backend_start) FROM pg_stat_activity
    WHERE pid = pg_backend_pid())";
constexpr std::string_view kEndSessions = R"(
    SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity
    WHERE pid || '@' || extract(epoch FROM backend_start) = ANY (string_to_array($1, ' ')))";

class PostgresDatabase final : public Database {
 public:
  explicit PostgresDatabase(std::string url) : url_(std::move(url)) {}

  absl::StatusOr<SqlRows> Run(SqlAccess access, std::span<const SqlStatement> statements) override {
    std::vector<SqlStatement> all;
    if (access != SqlAccess::kPeek) all.push_back({kConfirmWithStandby});
    all.append_range(statements);

    ASSIGN_OR_RETURN(Session session, Borrow());
    absl::StatusOr<SqlRows> rows;
    if (const absl::Status ready = Connect(session); ready.ok()) {
      rows =
          session.connection->Run(all, access == SqlAccess::kSlowWrite ? kSlowPatience : kPatience);
    } else {
      rows = ready;
    }
    GiveBack(std::move(session), rows.status());
    return rows;
  }

  bool shared() const override { return true; }

 private:
  struct Session {
    std::unique_ptr<PostgresConnection> connection;
    std::string name;
  };

  // The session may have no connection yet.
  absl::StatusOr<Session> Borrow() {
    absl::MutexLock lock(&mutex_);
    const auto has_room = [this]() ABSL_SHARED_LOCKS_REQUIRED(mutex_) {
      return borrowed_ < kMaxConnections;
    };
    if (!mutex_.AwaitWithTimeout(absl::Condition(&has_room), kPatience)) {
      return absl::UnavailableError("all connections to the journal's database are busy");
    }
    if (std::chrono::steady_clock::now() < paused_until_) return loss_;
    ++borrowed_;
    if (idle_.empty()) return Session();
    Session session = std::move(idle_.back());
    idle_.pop_back();
    return session;
  }

  absl::Status Connect(Session& session) {
    if (session.connection && session.connection->StillOpen()) return absl::OkStatus();
    session = {};
    ASSIGN_OR_RETURN(session.connection, PostgresConnection::Open(url_));
    std::string abandoned;
    {
      absl::MutexLock lock(&mutex_);
      abandoned = absl::StrJoin(std::exchange(abandoned_, {}), " ");
    }
    const SqlStatement set_up[] = {{kNameSession}, {kSetUpSession}, {kEndSessions, {abandoned}}};
    ASSIGN_OR_RETURN(const SqlRows rows, session.connection->Run(set_up, kPatience));
    session.name = rows.front()[0].bytes;
    return absl::OkStatus();
  }

  void GiveBack(Session session, const absl::Status& outcome) {
    std::vector<Session> suspect;
    absl::MutexLock lock(&mutex_);
    --borrowed_;
    if (outcome.ok()) {
      LOG_IF(INFO, !loss_.ok()) << "the journal's database answers again";
      loss_ = absl::OkStatus();
      paused_until_ = {};
      idle_.push_back(std::move(session));
    } else if (session.connection && session.connection->refused()) {
      LOG_EVERY_T(WARNING, 10) << outcome.message();
    } else {
      LOG_IF(WARNING, loss_.ok()) << outcome.message();
      loss_ = outcome;
      paused_until_ =
          std::chrono::steady_clock::now() + absl::ToChronoMilliseconds(kPauseAfterLoss);
      if (!session.name.empty()) abandoned_.push_back(session.name);
      // They lead to the same server. A failure to connect casts no doubt on them.
      if (session.connection) suspect.swap(idle_);
    }
  }

  const std::string url_;

  absl::Mutex mutex_;
  std::vector<Session> idle_ ABSL_GUARDED_BY(mutex_);
  int borrowed_ ABSL_GUARDED_BY(mutex_) = 0;
  std::vector<std::string> abandoned_ ABSL_GUARDED_BY(mutex_);
  absl::Status loss_ ABSL_GUARDED_BY(mutex_);
  std::chrono::steady_clock::time_point paused_until_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> OpenPostgresDatabase(const std::string& url) {
  RETURN_IF_ERROR(CheckPostgresUrl(url));
  auto database = std::make_unique<PostgresDatabase>(url);
  const SqlStatement find = {"SELECT 1 WHERE to_regclass('errsift_store') IS NOT NULL"};
  ASSIGN_OR_RETURN(const SqlRows found, database->RunOne(SqlAccess::kPeek, find));
  if (found.empty()) {
    RETURN_IF_ERROR(database->Run(SqlAccess::kWrite, JournalSchema(/*postgres=*/true)).status());
  }
  ASSIGN_OR_RETURN(const SqlRows version,
                   database->RunOne(SqlAccess::kPeek, {kReadJournalVersion}));
  RETURN_IF_ERROR(CheckJournalVersion(version));
  const SqlStatement ask = {"SELECT 1 WHERE current_setting('synchronous_standby_names') = ''"};
  ASSIGN_OR_RETURN(const SqlRows alone, database->RunOne(SqlAccess::kPeek, ask));
  LOG_IF(WARNING, !alone.empty())
      << "the journal's database has no synchronous standby: unless its storage is replicated, a "
         "failover can lose acknowledged batches";
  return database;
}

}  // namespace errsift
