// What the journal's tests share: a state machine, a node, and throw-away stores.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "server/journal/open.h"

namespace errsift {

// Keeps a list of the entries and answers each with its number, from 1. It does not understand the
// entry "?". An entry's text after a "#" is padding, and is dropped.
class ListMachine : public StateMachine {
 public:
  absl::StatusOr<int> Apply(int64_t time_ms, std::string_view entry) override;
  std::function<std::string()> Snapshot() override;
  absl::Status Restore(std::string_view snapshot) override;

  std::vector<std::string> entries() const;

  std::atomic<int64_t> last_time_ms = 0;
  std::atomic<int> restores = 0;
  std::function<void()> while_serialising;  // set before use

 private:
  mutable absl::Mutex mutex_;
  std::vector<std::string> entries_ ABSL_GUARDED_BY(mutex_);
};

// One open tenant.
struct TestTenant {
  TestTenant(Journal& journal, const std::string& name);

  // Submits and waits.
  absl::StatusOr<int> Put(std::string entry);

  // Puts entries "PREFIX0", "PREFIX1" and so on, one block each, padded to a kilobyte.
  void Fill(const std::string& prefix, int count);

  ListMachine machine;
  std::unique_ptr<Ledger> ledger;
};

// Polls for up to ten seconds.
bool Eventually(const std::function<bool()>& holds);

MATCHER_P2(FailsWith, code, text, "") {
  *result_listener << arg.ToString();
  return arg.code() == code && arg.message().find(text) != absl::string_view::npos;
}

#define EXPECT_OK(status) EXPECT_EQ(status, absl::OkStatus())

enum class Backend { kMemory, kSqlite, kPostgres };

// Gives each test an empty store. One PostgreSQL server serves the whole program.
class JournalFixture : public testing::Test {
 protected:
  void SetUpStore(Backend backend);
  void TearDown() override;

  // Dies if that fails.
  std::unique_ptr<Journal> Start();

  // Runs SQL on the store, which on SQLite must be closed, and returns the first value.
  int64_t Sql(const std::string& sql);

  std::string NewPostgresUrl();

  // Saves a backup as the store of a new data folder, and returns options that open it.
  JournalOptions RestoreBackup(Journal& journal);

  Backend backend_ = Backend::kMemory;
  std::filesystem::path scratch_;
  std::atomic<int64_t> clock_ms_ = 1000;
  JournalOptions options_;
};

}  // namespace errsift
