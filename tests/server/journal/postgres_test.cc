// What only a journal shared by several nodes promises.
#include <future>
#include <thread>

#include "absl/strings/str_cat.h"
#include "tests/server/journal/fixture.h"

namespace errsift {
namespace {

class SharedJournal : public JournalFixture {
 protected:
  void SetUp() override { SetUpStore(Backend::kPostgres); }

  // With a standby that never comes, every commit hangs after it is on the primary's disk.
  void RequireStandby(bool require) {
    Sql(absl::StrCat("ALTER SYSTEM SET synchronous_standby_names = '", require ? "lost" : "", "'"));
    Sql("SELECT pg_reload_conf()::int");
  }

  int64_t CancelWaitsForStandby() {
    return Sql(
        "SELECT count(pg_cancel_backend(pid)) FROM pg_stat_activity WHERE wait_event = 'SyncRep'");
  }
};

struct TestNode {
  explicit TestNode(const JournalOptions& options)
      : journal(OpenJournal(options).value()), shop(*journal, "shop") {}

  std::unique_ptr<Journal> journal;
  TestTenant shop;
};

TEST_F(SharedJournal, NodesThatStartAndWriteTogetherAgree) {
  options_.compact_after_bytes = 30000;
  std::unique_ptr<TestNode> nodes[3];
  std::atomic<int> acknowledged = 0;
  {
    std::jthread threads[3];
    for (int n = 0; n < 3; ++n) {
      threads[n] = std::jthread([&, n] {
        nodes[n] = std::make_unique<TestNode>(options_);
        TestTenant& shop = nodes[n]->shop;
        for (int i = 0; i < 60; ++i) {
          const std::string entry = absl::StrCat(n, "-", i);
          const absl::StatusOr<int> number = shop.Put(entry + "#" + std::string(1000, '.'));
          if (!number.ok()) continue;  // overtaken by a snapshot
          EXPECT_EQ(shop.machine.entries()[*number - 1], entry);
          ++acknowledged;
        }
      });
    }
  }
  EXPECT_GT(acknowledged, 150);
  const TestNode late(options_);
  EXPECT_EQ(late.shop.machine.entries().size(), 180);
  EXPECT_GE(late.shop.machine.restores, 1);
  for (const auto& node : nodes) {
    EXPECT_OK(node->shop.ledger->CatchUp());
    EXPECT_EQ(node->shop.machine.entries(), late.shop.machine.entries());
  }
}

TEST_F(SharedJournal, OtherNodesFollowUnaskedAndAtOnceWhenAsked) {
  TestNode writer(options_);
  TestNode reader(options_);
  for (size_t i = 1; i <= 20; ++i) {
    EXPECT_OK(writer.shop.Put("a").status());
    EXPECT_OK(reader.shop.ledger->CatchUp());
    EXPECT_EQ(reader.shop.machine.entries().size(), i);
  }
  EXPECT_OK(writer.shop.Put("b").status());
  EXPECT_TRUE(Eventually([&] { return reader.shop.machine.entries().size() == 21; }));
  EXPECT_OK(writer.journal->Delete("shop"));
  EXPECT_TRUE(Eventually([&] { return reader.shop.machine.entries().empty(); }));
}

TEST_F(SharedJournal, ANodeNoticesANewLogOfTheSameLength) {
  TestNode writer(options_);
  TestNode reader(options_);
  EXPECT_OK(reader.shop.Put("old").status());
  EXPECT_OK(writer.journal->Delete("shop"));
  EXPECT_OK(writer.shop.Put("new").status());
  EXPECT_EQ(reader.shop.Put("next").value(), 2);
  EXPECT_THAT(reader.shop.machine.entries(), testing::ElementsAre("new", "next"));
}

TEST_F(SharedJournal, ANodeThatFellBehindASnapshotLoadsIt) {
  TestNode writer(options_);
  std::promise<void> go_on;
  TestNode sleeper(options_);
  std::atomic<bool> asleep = false;
  sleeper.shop.ledger->Submit("first", [&](const auto&) {
    asleep = true;
    go_on.get_future().wait();
  });
  ASSERT_TRUE(Eventually([&] { return asleep.load(); }));
  EXPECT_TRUE(Eventually([&] {
    writer.shop.Fill("a", 10);
    return Sql("SELECT min(position) FROM errsift_blocks") > 2;
  }));
  go_on.set_value();
  EXPECT_OK(sleeper.shop.ledger->CatchUp());
  EXPECT_GE(sleeper.shop.machine.restores, 1);
  EXPECT_EQ(sleeper.shop.machine.entries(), writer.shop.machine.entries());
}

TEST_F(SharedJournal, ACommitThatNoStandbyHasIsNeitherAcknowledgedNorApplied) {
  TestNode writer(options_);
  TestNode reader(options_);
  RequireStandby(true);
  absl::StatusOr<int> result;
  size_t stored = 0;
  do {  // until the setting has taken hold
    auto put =
        std::async(std::launch::async, [&] { return writer.shop.Put(absl::StrCat(stored)); });
    while (put.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready) {
      CancelWaitsForStandby();
    }
    result = put.get();
    stored += result.ok();
  } while (result.ok());
  EXPECT_THAT(result.status(), FailsWith(absl::StatusCode::kUnavailable, "no standby confirmed"));
  EXPECT_EQ(Sql("SELECT position FROM errsift_tenants"), stored + 1);

  // Both nodes see the entry in the database, and wait for the standby before they apply it.
  EXPECT_TRUE(Eventually([&] {
    return Sql("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'") == 2;
  }));
  EXPECT_EQ(writer.shop.machine.entries().size(), stored);
  EXPECT_LE(reader.shop.machine.entries().size(), stored);

  RequireStandby(false);
  for (TestNode* node : {&writer, &reader}) {
    EXPECT_TRUE(Eventually([&] { return node->shop.ledger->CatchUp().ok(); }));
    EXPECT_EQ(node->shop.machine.entries().size(), stored + 1);
  }
}

TEST_F(SharedJournal, OneNodeLeadsUntilItStopsOrItsLeaseRunsOut) {
  auto first = std::make_unique<TestNode>(options_);
  TestNode second(options_);
  TestNode third(options_);
  EXPECT_OK(second.shop.Put("a").status());
  EXPECT_TRUE(first->journal->Lead("shop"));
  EXPECT_FALSE(second.journal->Lead("shop"));
  first.reset();
  EXPECT_TRUE(second.journal->Lead("shop"));
  EXPECT_FALSE(third.journal->Lead("shop"));
  Sql("UPDATE errsift_leases SET expires = expires - interval '16 s'");
  EXPECT_TRUE(third.journal->Lead("shop"));
}

TEST_F(SharedJournal, TenantsCanLiveOnOtherClusters) {
  options_.tenant_urls["big"] = NewPostgresUrl();
  TestNode node(options_);
  node.shop.Fill("a", 1);
  TestTenant(*node.journal, "big").Fill("b", 1);
  EXPECT_EQ(Sql("SELECT count(*) FROM errsift_tenants"), 1);
  EXPECT_THAT(node.journal->ListTenants().value(), testing::ElementsAre("big", "shop"));
  EXPECT_THAT(OpenJournal(RestoreBackup(*node.journal)).value()->ListTenants().value(),
              testing::ElementsAre("big", "shop"));
}

TEST_F(SharedJournal, ImportsAnEmbeddedStoreButOverwritesNothing) {
  JournalOptions embedded = options_;
  embedded.url.clear();
  EXPECT_EQ(ImportStore(scratch_, options_).code(), absl::StatusCode::kNotFound);
  std::vector<std::string> entries;
  {
    TestNode source(embedded);
    source.shop.Fill("a", 30);
    entries = source.shop.machine.entries();
    EXPECT_THAT(ImportStore(embedded.data_dir, options_),
                FailsWith(absl::StatusCode::kFailedPrecondition, "in use"));
  }
  EXPECT_OK(ImportStore(embedded.data_dir, options_));
  EXPECT_OK(ImportStore(embedded.data_dir, options_));
  TestNode node(options_);
  EXPECT_EQ(node.shop.machine.entries(), entries);
  EXPECT_EQ(node.shop.Put("more").value(), 31);
  EXPECT_THAT(ImportStore(embedded.data_dir, options_),
              FailsWith(absl::StatusCode::kAlreadyExists, "tenant shop"));
}

TEST(JournalUrl, ErrorsNeverQuoteThePassword) {
  const std::pair<const char*, absl::StatusCode> cases[] = {
      {"postgresql://me:sesame@/db?host=/nonexistent", absl::StatusCode::kUnavailable},
      {"host=/nonexistent password=sesame", absl::StatusCode::kUnavailable},
      {"postgresql://me:open@sesame@/db", absl::StatusCode::kInvalidArgument},
      {"postgresql://me:sesame/open@/db", absl::StatusCode::kInvalidArgument},
      {"postgresql://me:12/sesame@/db", absl::StatusCode::kInvalidArgument},
      {"postgresql://me:sesame%zz@/db", absl::StatusCode::kInvalidArgument},
      {"postgresql://me:sesame@[::1/db", absl::StatusCode::kInvalidArgument},
      {"mysql://me:sesame@/db", absl::StatusCode::kInvalidArgument},
      {"host=/nonexistent password=open sesame", absl::StatusCode::kInvalidArgument},
  };
  for (const auto& [url, code] : cases) {
    const absl::Status status = OpenJournal({.url = url}).status();
    EXPECT_EQ(status.code(), code) << url;
    EXPECT_THAT(status.ToString(), testing::Not(testing::HasSubstr("sesame")));
  }
}

}  // namespace
}  // namespace errsift
