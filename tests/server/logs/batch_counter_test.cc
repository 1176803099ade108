#include "server/logs/batch_counter.h"

#include <gtest/gtest.h>

#include <deque>
#include <map>
#include <random>
#include <set>
#include <utility>

#include "server/logs/logs_part.h"

namespace errsift {
namespace {

constexpr int64_t kNowMs = 1'772'323'200'000;

// Commits only when the test says so. It serves one tenant.
class SteppedJournal final : public Journal {
 public:
  absl::StatusOr<std::unique_ptr<Ledger>> Open(const std::string& /*tenant*/,
                                               StateMachine& machine) override {
    machine_ = &machine;
    return std::make_unique<SteppedLedger>(*this);
  }
  absl::StatusOr<std::vector<std::string>> ListTenants() override {
    return std::vector<std::string>();
  }
  absl::StatusOr<bool> Has(const std::string& /*tenant*/) override { return true; }
  absl::Status Delete(const std::string& /*tenant*/) override { return machine_->Restore(""); }
  absl::Status Backup(PieceWriter /*write*/) override { return absl::OkStatus(); }
  bool Lead(const std::string& /*tenant*/) override { return true; }
  bool shared() const override { return false; }

  // Takes the entries that wait, and returns how many they were.
  size_t Commit(const absl::Status& disk = absl::OkStatus()) {
    const auto entries = std::exchange(waiting_, {});
    for (const auto& [entry, done] : entries) {
      done(disk.ok() ? machine_->Apply(kNowMs, entry) : disk);
    }
    return entries.size();
  }

  void CommitAll() {
    while (Commit() > 0) continue;
  }

  bool commits_at_once = false;

 private:
  struct SteppedLedger final : Ledger {
    explicit SteppedLedger(SteppedJournal& journal) : journal(journal) {}
    void Submit(std::string entry, Done done) override {
      journal.waiting_.emplace_back(std::move(entry), std::move(done));
      if (journal.commits_at_once) journal.Commit();
    }
    absl::Status CatchUp() override { return absl::OkStatus(); }
    SteppedJournal& journal;
  };

  StateMachine* machine_ = nullptr;
  std::vector<std::pair<std::string, Ledger::Done>> waiting_;
};

class BatchCounterTest : public testing::Test {
 protected:
  using Answer = absl::StatusOr<BatchOutcome>;

  BatchCounterTest() {
    Tenant::Parts parts;
    parts[LogsPart::kId] = std::make_unique<LogsPart>();
    tenant_ = *Tenant::Open("shop", std::move(parts), {*Settings::Create({})}, &journal_);
    Send({}, 1);
    journal_.CommitAll();
  }

  // Sends that many errors and one INFO record, or fails to read if they are negative.
  const Answer& Send(BatchId id, int errors) {
    Answer& answer = answers_.emplace_back(absl::UnknownError("no answer yet"));
    const auto read = [errors](const Settings&, Workbench& bench, Collector& collector) {
      if (errors < 0) return absl::InvalidArgumentError("unreadable");
      collector.Begin(bench.extractor(), {.time_ms = kNowMs});
      for (int i = 0; i <= errors; ++i) {
        collector.Add({.level = i < errors ? Level::kError : Level::kInfo,
                       .message = bench.Pad("the disk is full")});
      }
      return absl::OkStatus();
    };
    CountBatch({.tenant = tenant_,
                .id = std::move(id),
                .now_ms = kNowMs,
                .read = read,
                .done = [this, &answer](Answer outcome) {
                  answer = std::move(outcome);
                  after_answer_();
                }});
    return answer;
  }

  uint64_t Counted() const { return tenant_->part<LogsPart>().Stats().totals.counted; }

  SteppedJournal journal_;
  std::shared_ptr<Tenant> tenant_;
  std::deque<Answer> answers_;
  std::function<void()> after_answer_ = [] {};
};

TEST_F(BatchCounterTest, BatchesThatWaitShareAnEntryAndKeepTheirOwnCounts) {
  Send({"a", 0}, 1);
  const Answer& two = Send({"a", 1}, 2);
  const Answer& unreadable = Send({"a", 2}, -1);
  const Answer& three = Send({}, 3);
  EXPECT_EQ(unreadable.status().message(), "unreadable");
  EXPECT_EQ(journal_.Commit(), 1U);
  EXPECT_FALSE(two.ok() || three.ok());
  EXPECT_EQ(journal_.Commit(), 1U);
  ASSERT_TRUE(two.ok() && three.ok());
  EXPECT_EQ(std::pair(two->counts.accepted, two->counts.skipped), std::pair(2UL, 1UL));
  EXPECT_EQ(std::pair(three->counts.accepted, three->counts.skipped), std::pair(3UL, 1UL));
  EXPECT_EQ(Counted(), 7U);
}

TEST_F(BatchCounterTest, CountsBatchesWhoseTemplateWasDeletedWhileTheyWaited) {
  for (uint64_t sequence = 0; sequence < 3; ++sequence) Send({"a", sequence}, 10);
  ASSERT_TRUE(journal_.Delete("shop").ok());
  journal_.CommitAll();
  EXPECT_EQ(Counted(), 30U);
}

TEST_F(BatchCounterTest, OneProducersGapsKeepNoOtherBatchOut) {
  for (uint64_t run = 0; run < Producers::kMaxRunsEach - 1; ++run) Send({"gaps", 2 * run}, 0);
  const Answer& last = Send({"gaps", 1'000'000}, 1);
  const Answer& too_many = Send({"gaps", 2'000'000}, 1);
  const Answer& other = Send({"other", 0}, 1);
  journal_.CommitAll();
  EXPECT_TRUE(last.ok() && other.ok());
  EXPECT_TRUE(absl::IsResourceExhausted(too_many.status())) << too_many.status();
  EXPECT_EQ(Counted(), 3U);
}

TEST_F(BatchCounterTest, CountsEachBatchOnceWhateverIsRepeatedOrFails) {
  std::mt19937 random(7);
  std::multimap<int, const Answer*> sent;
  for (int step = 0; step < 3000; ++step) {
    const int batch = step / 2 + static_cast<int>(random() % 20);
    sent.emplace(batch, &Send({std::to_string(batch % 3), batch / 3UL}, 1 + batch % 5));
    if (random() % 6 == 0) journal_.Commit();
    if (random() % 50 == 0) journal_.Commit(absl::UnavailableError("the disk is full"));
  }
  journal_.CommitAll();
  std::map<int, int> times_fresh;
  for (const auto& [batch, answer] : sent) {
    if (absl::IsUnavailable(answer->status())) continue;
    ASSERT_TRUE(answer->ok()) << answer->status();
    ASSERT_EQ((*answer)->counts.accepted, 1UL + batch % 5);
    times_fresh[batch] += !(*answer)->duplicate;
  }
  uint64_t expected = 1;
  for (const auto [batch, times] : times_fresh) {
    ASSERT_EQ(times, 1) << batch;
    expected += 1 + batch % 5;
  }
  EXPECT_GT(times_fresh.size(), 1000U);
  EXPECT_EQ(Counted(), expected);
}

TEST_F(BatchCounterTest, AJournalThatCommitsAtOnceDoesNotDeepenTheStack) {
  journal_.commits_at_once = true;
  // Each batch comes during the commit of the one before, as from another thread.
  std::set<void*> depths;
  after_answer_ = [&] {
    depths.insert(__builtin_frame_address(0));
    if (answers_.size() < 100) Send({}, 1);
  };
  Send({}, 1);
  EXPECT_EQ(Counted(), 100U);
  EXPECT_LE(depths.size(), 2U);
}

}  // namespace
}  // namespace errsift
