// The promises that hold on every kind of journal, and on both durable ones.
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/synchronization/blocking_counter.h"
#include "absl/synchronization/notification.h"
#include "tests/server/journal/fixture.h"

namespace errsift {
namespace {

using absl::StatusCode;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

class AnyJournal : public JournalFixture, public testing::WithParamInterface<Backend> {
  void SetUp() override { SetUpStore(GetParam()); }
};

class DurableJournals : public AnyJournal {
 protected:
  void AwaitSnapshot(Journal& journal, const std::string& tenant) {
    ASSERT_TRUE(Eventually([&] {
      const auto restored = OpenJournal(RestoreBackup(journal)).value();
      return TestTenant(*restored, tenant).machine.restores == 1;
    }));
  }
};

std::string BackendName(const testing::TestParamInfo<Backend>& info) {
  const char* const names[] = {"Memory", "Sqlite", "Postgres"};
  return names[static_cast<int>(info.param)];
}

INSTANTIATE_TEST_SUITE_P(, AnyJournal,
                         testing::Values(Backend::kMemory, Backend::kSqlite, Backend::kPostgres),
                         BackendName);
INSTANTIATE_TEST_SUITE_P(, DurableJournals, testing::Values(Backend::kSqlite, Backend::kPostgres),
                         BackendName);

TEST_P(AnyJournal, ATenantExistsFromItsFirstEntry) {
  const auto journal = Start();
  TestTenant shop(*journal, "shop");
  TestTenant idle(*journal, "idle");
  EXPECT_OK(shop.ledger->CatchUp());
  EXPECT_THAT(journal->ListTenants().value(), IsEmpty());
  EXPECT_EQ(shop.Put("a").value(), 1);
  EXPECT_EQ(shop.Put("").value(), 2);
  EXPECT_THAT(journal->ListTenants().value(), ElementsAre("shop"));
  EXPECT_TRUE(journal->Has("shop").value());
  EXPECT_FALSE(journal->Has("idle").value());
  EXPECT_THAT(idle.machine.entries(), IsEmpty());
  EXPECT_TRUE(journal->Lead("shop"));
  EXPECT_THAT(journal->Open("shop", idle.machine).status(),
              FailsWith(StatusCode::kFailedPrecondition, "already open"));
}

TEST_P(AnyJournal, EachSubmitterGetsItsOwnResultAndKeepsItsOrder) {
  constexpr int kThreads = 4;
  constexpr int kEach = 500;
  const auto journal = Start();
  TestTenant shop(*journal, "shop");
  std::vector<int> results(kThreads * kEach);
  absl::BlockingCounter pending(kThreads * kEach);
  std::vector<std::jthread> threads(kThreads);
  for (int t = 0; t < kThreads; ++t) {
    threads[t] = std::jthread([&, t] {
      for (int i = t * kEach; i < (t + 1) * kEach; ++i) {
        shop.ledger->Submit(absl::StrCat(i), [&, i](const absl::StatusOr<int>& result) {
          results[i] = result.value();
          pending.DecrementCount();
        });
      }
    });
  }
  pending.Wait();
  const std::vector<std::string> entries = shop.machine.entries();
  ASSERT_THAT(entries, SizeIs(results.size()));
  for (int i = 0; i < kThreads * kEach; ++i) {
    ASSERT_EQ(entries[results[i] - 1], absl::StrCat(i));
    ASSERT_TRUE(i % kEach == 0 || results[i - 1] < results[i]);
  }
}

TEST_P(AnyJournal, ACallbackMaySubmit) {
  const auto journal = Start();
  absl::Notification finished;
  TestTenant shop(*journal, "shop");
  shop.ledger->Submit("first", [&](const auto&) {
    shop.ledger->Submit("second", [&](const auto&) { finished.Notify(); });
  });
  finished.WaitForNotification();
  EXPECT_THAT(shop.machine.entries(), ElementsAre("first", "second"));
}

TEST_P(AnyJournal, ClosingAnswersEverySubmission) {
  const auto journal = Start();
  TestTenant shop(*journal, "shop");
  std::atomic<size_t> stored = 0;
  std::atomic<size_t> refused = 0;
  for (int i = 0; i < 1000; ++i) {
    shop.ledger->Submit("a", [&](const absl::StatusOr<int>& result) {
      stored += result.ok();
      refused += absl::IsUnavailable(result.status());
    });
  }
  shop.ledger.reset();
  EXPECT_EQ(stored + refused, 1000);
  EXPECT_THAT(shop.machine.entries(), SizeIs(stored.load()));
}

TEST_P(AnyJournal, TimeNeverFalls) {
  const auto journal = Start();
  TestTenant shop(*journal, "shop");
  for (const auto& [clock, seen] : {std::pair{5000, 5000}, {4000, 5000}, {6000, 6000}}) {
    clock_ms_ = clock;
    EXPECT_OK(shop.Put("a").status());
    EXPECT_EQ(shop.machine.last_time_ms, seen);
  }
}

TEST_P(AnyJournal, ADeletedTenantStartsAfresh) {
  const auto journal = Start();
  TestTenant shop(*journal, "shop");
  TestTenant other(*journal, "other");
  shop.Fill("old", 20);
  other.Fill("kept", 1);
  EXPECT_OK(journal->Delete("shop"));
  EXPECT_OK(journal->Delete("never-there"));
  EXPECT_THAT(shop.machine.entries(), IsEmpty());
  EXPECT_THAT(journal->ListTenants().value(), ElementsAre("other"));
  EXPECT_EQ(shop.Put("new").value(), 1);
  EXPECT_EQ(other.Put("more").value(), 2);
}

TEST_P(AnyJournal, AnEntryNotUnderstoodStopsItsTenantUntilDeleted) {
  const auto journal = Start();
  TestTenant shop(*journal, "shop");
  TestTenant other(*journal, "other");
  const auto stopped = FailsWith(StatusCode::kFailedPrecondition, "from the future");
  EXPECT_THAT(shop.Put("?").status(), stopped);
  EXPECT_THAT(shop.Put("a").status(), stopped);
  EXPECT_THAT(shop.ledger->CatchUp(), stopped);
  EXPECT_OK(other.Put("a").status());
  EXPECT_OK(journal->Delete("shop"));
  EXPECT_EQ(shop.Put("a").value(), 1);
}

TEST_P(DurableJournals, ARestartGivesTheSameStateFromABoundedLog) {
  std::vector<std::string> entries;
  for (int run = 0; run < 3; ++run) {
    const auto journal = Start();
    TestTenant shop(*journal, "shop");
    EXPECT_EQ(shop.machine.entries(), entries);
    EXPECT_EQ(shop.machine.restores, run > 0);
    shop.Fill(absl::StrCat("run", run, "-"), 60);
    EXPECT_EQ(shop.machine.last_time_ms, 1000);
    clock_ms_ = 10;
    entries = shop.machine.entries();
  }
  EXPECT_THAT(entries, SizeIs(180));
  // How far compaction has got depends on the scheduler, but the first run is long gone.
  EXPECT_LE(Sql("SELECT count(*) FROM errsift_blocks"), 120);
  EXPECT_LE(Sql("SELECT count(*) FROM errsift_pieces"), 2);
}

TEST_P(DurableJournals, KeepsLargeEntriesAndSnapshotsOfAnyBytes) {
  std::string large(5 << 20, '\0');
  for (size_t i = 0; i < large.size(); i += 1001) large[i] = static_cast<char>(0x80 | i);
  {
    const auto journal = Start();
    TestTenant shop(*journal, "shop");
    EXPECT_OK(shop.Put(large).status());
    AwaitSnapshot(*journal, "shop");
    EXPECT_OK(shop.Put(large + "2").status());
    EXPECT_OK(shop.Put("small").status());
  }
  const auto journal = Start();
  const std::vector<std::string> expected = {large, large + "2", "small"};
  EXPECT_TRUE(TestTenant(*journal, "shop").machine.entries() == expected);
}

TEST_P(DurableJournals, IngestGoesOnDuringASnapshotWhichADeletionVoids) {
  absl::Notification begun;
  absl::Notification go_on;
  {
    const auto journal = Start();
    TestTenant shop(*journal, "shop");
    shop.machine.while_serialising = [&] {
      begun.Notify();
      go_on.WaitForNotification();
    };
    shop.Fill("old", 10);
    begun.WaitForNotification();
    shop.Fill("during", 10);
    EXPECT_OK(journal->Delete("shop"));
    EXPECT_OK(shop.Put("new").status());
    go_on.Notify();

    // Compactions take turns, so once this one begins, the voided one has ended.
    TestTenant marker(*journal, "marker");
    std::atomic<bool> reached = false;
    marker.machine.while_serialising = [&] { reached = true; };
    marker.Fill("m", 8);
    EXPECT_TRUE(Eventually([&] { return reached.load(); }));
    marker.ledger.reset();
    EXPECT_OK(journal->Delete("marker"));
  }
  EXPECT_EQ(Sql("SELECT count(*) FROM errsift_pieces"), 0);
  const auto journal = Start();
  EXPECT_THAT(TestTenant(*journal, "shop").machine.entries(), ElementsAre("new"));
}

TEST_P(DurableJournals, ABackupTakenDuringIngestHoldsAllThatWasAcknowledged) {
  const auto journal = Start();
  TestTenant shop(*journal, "shop");
  TestTenant other(*journal, "other");
  other.Fill("other", 2);
  shop.Fill("before", 20);
  const std::jthread writer([&] { shop.Fill("during", 150); });
  for (int i = 0; i < 5; ++i) {
    const size_t acknowledged = shop.machine.entries().size();
    const auto restored = OpenJournal(RestoreBackup(*journal)).value();
    TestTenant copy(*restored, "shop");
    const std::vector<std::string> copied = copy.machine.entries();
    ASSERT_GE(copied.size(), acknowledged);
    ASSERT_TRUE(Eventually([&] { return shop.machine.entries().size() >= copied.size(); }));
    EXPECT_TRUE(std::equal(copied.begin(), copied.end(), shop.machine.entries().begin()));
    EXPECT_THAT(TestTenant(*restored, "other").machine.entries(), ElementsAre("other0", "other1"));
    EXPECT_EQ(copy.Put("after").value(), copied.size() + 1);
  }
}

TEST_P(DurableJournals, AThousandTenantsShareAFewThreadsAndConnections) {
  const auto threads = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  const auto before = threads();
  const auto journal = Start();
  absl::BlockingCounter pending(1000);
  std::vector<std::unique_ptr<TestTenant>> tenants(1000);
  for (int i = 0; i < 1000; ++i) {
    tenants[i] = std::make_unique<TestTenant>(*journal, absl::StrCat("t", i));
  }
  for (const auto& tenant : tenants) {
    tenant->ledger->Submit("a", [&](const absl::StatusOr<int>& result) {
      EXPECT_EQ(result.value(), 1);
      pending.DecrementCount();
    });
  }
  pending.Wait();
  EXPECT_THAT(journal->ListTenants().value(), SizeIs(1000));
  EXPECT_LE(threads() - before, 11);
  if (journal->shared()) {
    EXPECT_LE(Sql("SELECT count(*) FROM pg_stat_activity WHERE application_name = 'errsiftd'"), 10);
  }
}

TEST_P(DurableJournals, DamageIsNeverReadAsData) {
  const char* const damages[] = {
      "UPDATE errsift_blocks SET data = substr(data, 1, 500) WHERE position = 10",
      ("UPDATE errsift_blocks SET data = (SELECT data FROM errsift_blocks WHERE "
       "position = 9) WHERE position = 10"),
      "DELETE FROM errsift_blocks WHERE position = 9",
      "DELETE FROM errsift_blocks WHERE position = 11",
      "UPDATE errsift_pieces SET data = substr(data, 1, 12)",
      "DELETE FROM errsift_pieces",
      "UPDATE errsift_tenants SET position = 10",
      "UPDATE errsift_tenants SET snapshot_size = 1e18",
      "UPDATE errsift_tenants SET snapshot_time_ms = 7",
  };
  for (const std::string damage : damages) {
    SCOPED_TRACE(damage);
    {
      const auto journal = Start();
      EXPECT_OK(journal->Delete("shop"));
      TestTenant shop(*journal, "shop");
      shop.Fill("a", 11);  // the snapshot stands for eight
      AwaitSnapshot(*journal, "shop");
    }
    Sql(damage);
    ListMachine machine;
    EXPECT_THAT(Start()->Open("shop", machine).status(),
                FailsWith(StatusCode::kDataLoss, "tenant shop: the store is damaged"));
  }
}

TEST_P(DurableJournals, ANewerFormatIsRefused) {
  Start();
  Sql("UPDATE errsift_store SET version = 2");
  EXPECT_THAT(OpenJournal(options_).status(),
              FailsWith(StatusCode::kFailedPrecondition, "written by a newer errsift"));
}

}  // namespace
}  // namespace errsift
