#include "tests/server/journal/fixture.h"

#include <glog/logging.h>
#include <libpq-fe.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <future>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "core/base/text.h"
#include "server/journal/sqlite_connection.h"

namespace errsift {
namespace {

std::filesystem::path MakeScratchFolder() {
  std::string path = std::filesystem::temp_directory_path() / "errsift-journal-XXXXXX";
  CHECK(mkdtemp(path.data()) != nullptr);
  return path;
}

int64_t PostgresSql(const std::string& url, const std::string& sql) {
  const std::unique_ptr<PGconn, decltype(&PQfinish)> connection(PQconnectdb(url.c_str()), PQfinish);
  const std::unique_ptr<PGresult, decltype(&PQclear)> result(PQexec(connection.get(), sql.c_str()),
                                                             PQclear);
  CHECK_EQ(*PQerrorMessage(connection.get()), '\0') << PQerrorMessage(connection.get());
  return PQntuples(result.get()) > 0 ? std::stoll(PQgetvalue(result.get(), 0, 0)) : 0;
}

// Listens only on a socket in its own folder, and ends with this process.
class PostgresServer {
 public:
  static bool Installed() { return std::filesystem::exists(POSTGRES_BIN "/initdb"); }

  PostgresServer() {
    std::string run = "setpriv --pdeathsig QUIT ";
    if (geteuid() == 0) {
      constexpr int kNobody = 65534;
      CHECK_EQ(chown(folder_.c_str(), kNobody, kNobody), 0);
      absl::StrAppend(&run, "--clear-groups --reuid=", kNobody, " --regid=", kNobody, " ");
    }
    std::string script = absl::StrCat(
        "cd ", folder_, " && ", run, POSTGRES_BIN,
        "/initdb -D data -U tester -A trust -E UTF8 --no-locale --no-sync >/dev/null && exec ", run,
        POSTGRES_BIN, "/postgres -D data -h '' -p 5432 -k ", folder_, " -F 2>log");
    std::string shell = "sh";
    std::string flag = "-c";
    char* const arguments[] = {shell.data(), flag.data(), script.data(), nullptr};
    CHECK_EQ(posix_spawnp(&pid_, "sh", nullptr, nullptr, arguments, environ), 0);
    while (PQping(Url("postgres").c_str()) != PQPING_OK) {
      CHECK_EQ(waitpid(pid_, nullptr, WNOHANG), 0) << "PostgreSQL failed; see " << folder_;
      absl::SleepFor(absl::Milliseconds(20));
    }
  }

  ~PostgresServer() {
    kill(pid_, SIGQUIT);
    waitpid(pid_, nullptr, 0);
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  // A schema is as good as a database here, and far quicker to make.
  std::string NewUrl() {
    const std::string schema = absl::StrCat("s", ++schemas_);
    PostgresSql(Url("postgres"), "CREATE SCHEMA " + schema);
    return absl::StrCat(Url("postgres"), "&options=-csearch_path%3D", schema);
  }

 private:
  std::string Url(const std::string& database) const {
    return absl::StrCat("postgresql://tester@:5432/", database, "?host=", folder_);
  }

  const std::string folder_ = MakeScratchFolder();
  pid_t pid_ = 0;
  int schemas_ = 0;
};

}  // namespace

absl::StatusOr<int> ListMachine::Apply(int64_t time_ms, std::string_view entry) {
  if (entry == "?") return absl::FailedPreconditionError("an entry from the future");
  last_time_ms = time_ms;
  absl::MutexLock lock(&mutex_);
  entries_.emplace_back(entry.substr(0, entry.find('#')));
  return static_cast<int>(entries_.size());
}

std::function<std::string()> ListMachine::Snapshot() {
  return [this, copy = entries()] {
    if (while_serialising) while_serialising();
    std::string state;
    for (const std::string& entry : copy) absl::StrAppend(&state, entry, "#");
    return state;
  };
}

absl::Status ListMachine::Restore(std::string_view snapshot) {
  ++restores;
  std::vector<std::string> entries = absl::StrSplit(ToAbsl(snapshot), '#');
  if (!entries.empty()) entries.pop_back();
  absl::MutexLock lock(&mutex_);
  entries_ = std::move(entries);
  return absl::OkStatus();
}

std::vector<std::string> ListMachine::entries() const {
  absl::MutexLock lock(&mutex_);
  return entries_;
}

TestTenant::TestTenant(Journal& journal, const std::string& name)
    : ledger(journal.Open(name, machine).value()) {}

absl::StatusOr<int> TestTenant::Put(std::string entry) {
  const auto promise = std::make_shared<std::promise<absl::StatusOr<int>>>();
  auto future = promise->get_future();
  ledger->Submit(std::move(entry),
                 [promise](absl::StatusOr<int> result) { promise->set_value(std::move(result)); });
  return future.get();
}

void TestTenant::Fill(const std::string& prefix, int count) {
  for (int i = 0; i < count; ++i) {
    EXPECT_OK(Put(absl::StrCat(prefix, i, "#", std::string(1000, '.'))).status());
  }
}

bool Eventually(const std::function<bool()>& holds) {
  const absl::Time deadline = absl::Now() + absl::Seconds(10);
  while (!holds()) {
    if (absl::Now() > deadline) return false;
    absl::SleepFor(absl::Milliseconds(5));
  }
  return true;
}

void JournalFixture::SetUpStore(Backend backend) {
  backend_ = backend;
  scratch_ = MakeScratchFolder();
  options_.data_dir = scratch_ / "data";
  options_.now_ms = [this] { return clock_ms_.load(); };
  options_.compact_after_bytes = 8000;
  if (backend != Backend::kPostgres) return;
  if (!PostgresServer::Installed()) {
    const char* ci = std::getenv("CI");
    ASSERT_STRNE(ci, "true") << "the PostgreSQL server is not installed";
    GTEST_SKIP() << "the PostgreSQL server is not installed";
  }
  options_.url = NewPostgresUrl();
}

void JournalFixture::TearDown() { std::filesystem::remove_all(scratch_); }

std::unique_ptr<Journal> JournalFixture::Start() {
  if (backend_ == Backend::kMemory) return NewMemoryJournal(options_.now_ms);
  return OpenJournal(options_).value();
}

int64_t JournalFixture::Sql(const std::string& sql) {
  if (backend_ == Backend::kPostgres) return PostgresSql(options_.url, sql);
  const SqlRows rows =
      SqliteConnection::Open(options_.data_dir + "/journal.db").value()->Query(sql).value();
  return rows.empty() ? 0 : rows[0][0].number;
}

std::string JournalFixture::NewPostgresUrl() {
  static PostgresServer server;
  return server.NewUrl();
}

JournalOptions JournalFixture::RestoreBackup(Journal& journal) {
  const std::filesystem::path folder = scratch_ / "restored";
  std::filesystem::remove_all(folder);
  std::filesystem::create_directory(folder);
  std::ofstream file(folder / "journal.db", std::ios::binary);
  EXPECT_OK(journal.Backup([&](std::string_view piece) {
    file << piece;
    return absl::OkStatus();
  }));
  return {.data_dir = folder};
}

}  // namespace errsift
