#include <algorithm>
#include <random>

#include "core/catalog/regrouping.h"
#include "tests/core/table/table_fixture.h"

namespace errsift {
namespace {

using Contents = TableFixture::Contents;

std::vector<TestRecord> RandomRecords(std::mt19937& random, size_t count) {
  const std::string kinds[] = {"disk is full on volume ", "payment was declined for order ",
                               "connection refused by peer "};
  std::vector<TestRecord> records;
  records.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    records.push_back({absl::StrCat(kinds[random() % 3], random() % 90 + 10),
                       kMarchFirstMs + static_cast<int64_t>(random() % kHourMs), Word(random() % 3),
                       random() % 4 == 0 ? Level::kInfo : Level::kError});
  }
  return records;
}

TEST(TableTest, CountsByTemplateServiceAndMinute) {
  TableFixture fixture;
  fixture.Add({{"timeout after 30 tries", kMarchFirstMs + 1500},
               {"timeout after 7 tries", kMarchFirstMs + 61'000},
               {"timeout after 9 tries", kMarchFirstMs + 5, "pay"},
               {"all is well", kMarchFirstMs, "pay", Level::kInfo}});
  const int64_t t = kMarchFirstMs;
  EXPECT_EQ(fixture.Read(), (Contents{{"timeout after <*> tries|shop", {2, t + 1500, t + 61'000}},
                                      {"timeout after <*> tries|pay", {1, t + 5, t + 5}},
                                      {"|pay", {1, t, t}}}));
  EXPECT_EQ(fixture.Read({MinuteOf(t) + 1, MinuteOf(t) + 2}),
            (Contents{{"timeout after <*> tries|shop", {1, t + 61'000, t + 61'000}}}));
  EXPECT_EQ(fixture.table.totals().counted, 3);
  EXPECT_EQ(fixture.table.totals().skipped, 1);
}

TEST(TableTest, TimesBefore1970KeepTheirMinuteAndImpossibleOnesTakeTheArrival) {
  TableFixture fixture;
  fixture.Add({{"early", -1}, {"impossible", kLastTimeMs + 1}, {"none", kNoTime}});
  EXPECT_EQ(fixture.Read({-1, 0}), (Contents{{"early|shop", {1, -1, -1}}}));
  EXPECT_EQ(fixture.Read({MinuteOf(kMarchFirstMs), MinuteOf(kMarchFirstMs) + 1}).size(), 2);
}

TEST(TableTest, OrderAndBatchBordersChangeNothing) {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    std::vector<TestRecord> records = RandomRecords(random, 300);
    TableFixture whole;
    whole.Add(records);
    std::shuffle(records.begin(), records.end(), random);
    TableFixture pieces;
    for (auto at = records.begin(); at != records.end();) {
      const auto end = at + std::min<ptrdiff_t>(1 + random() % 40, records.end() - at);
      pieces.Add({std::exchange(at, end), end});
    }
    EXPECT_EQ(pieces.Read(), whole.Read()) << seed;
    for (size_t i = kFirstRealTemplate; i < whole.table.Snapshot()->templates.size(); ++i) {
      const TemplateRow& row = *whole.table.Snapshot()->templates[i];
      EXPECT_EQ(pieces.table.Know(row.id).first.time_ms, row.first_ms) << seed;
    }
  }
}

TEST(TableTest, ASnapshotIgnoresLaterChanges) {
  std::mt19937 random(1);
  TableFixture fixture;
  fixture.Add(RandomRecords(random, 200));
  const std::shared_ptr<const TableSnapshot> snapshot = fixture.table.Snapshot();
  const std::string before = Table::Encode(*snapshot);
  fixture.Add(RandomRecords(random, 200));
  fixture.Add({{"a template that is new"}});
  fixture.table.Expire(kMarchFirstMs + 3 * kDayMs);
  EXPECT_EQ(Table::Encode(*snapshot), before);
  EXPECT_NE(Table::Encode(*fixture.table.Snapshot()), before);
}

// Nodes of a cluster restore at different points, and must still agree at the budget.
TEST(TableTest, ARestoredTableGoesOnExactlyAsTheOriginal) {
  const TableLimits limits{.retention_ms = 40 * kHourMs,
                           .minute_retention_ms = 5 * kHourMs,
                           .memory_budget = 128 << 10,
                           .max_services = 20};
  std::mt19937 random(2);
  TableFixture original(limits);
  Table restored;
  restored.set_limits(limits);
  for (int64_t now = kMarchFirstMs; now < kMarchFirstMs + 60 * kHourMs; now += kHourMs) {
    std::vector<TestRecord> records;
    records.reserve(30);
    for (int i = 0; i < 30; ++i) {
      records.push_back({"cannot find " + Word(random() % 400),
                         now - static_cast<int64_t>(random() % kDayMs), Word(random() % 30)});
    }
    const store::v1::Delta delta = original.Collect(records, now);
    for (Table* table : {&original.table, &restored}) {
      store::v1::Delta copy = delta;
      ASSERT_TRUE(table->Add(copy, now).value());
      table->Expire(now == kMarchFirstMs + 30 * kHourMs ? now + 41 * kHourMs : now);
    }
    const std::string stored = Table::Encode(*restored.Snapshot());
    ASSERT_EQ(stored, Table::Encode(*original.table.Snapshot()));
    ASSERT_EQ(restored.bytes(), original.table.bytes());
    restored = Table::Decode(stored).value();
    restored.set_limits(limits);
  }
  EXPECT_GT(original.CountOf("overflow"), 0);
  EXPECT_GT(original.table.totals().expired, 0);
}

TEST(TableTest, ADeltaThatLacksALostTemplateChangesNothing) {
  TableFixture fixture;
  fixture.Add({{"disk is full"}});
  store::v1::Delta late = fixture.Collect({{{"disk is full"}, {"other trouble"}}}, kMarchFirstMs);
  fixture.table.Expire(kMarchFirstMs + 15 * kDayMs);
  EXPECT_FALSE(fixture.table.Add(late, kMarchFirstMs + 15 * kDayMs).value());
  EXPECT_EQ(fixture.Read(), Contents{});
  EXPECT_EQ(fixture.table.totals().received(), 1);
}

TEST(TableTest, DamagedBytesAreRefusedOrReadWithoutHarm) {
  std::mt19937 random(3);
  TableFixture fixture;
  fixture.Add(RandomRecords(random, 12));
  const std::string stored = Table::Encode(*fixture.table.Snapshot());
  int refused = 0;
  for (int i = 0; i < 2000; ++i) {
    std::string damaged = stored;
    damaged[random() % damaged.size()] = static_cast<char>(random());
    absl::StatusOr<Table> table = Table::Decode(damaged);
    refused += absl::IsDataLoss(table.status());
    if (table.ok()) TableFixture::Read(*table->Snapshot());
  }
  EXPECT_GT(refused, 200);
}

TEST(TableTest, KeepsTheFirstARecentAndBoundedSamples) {
  TableFixture fixture;
  std::vector<TestRecord> records;
  records.reserve(5000);
  for (int i = 0; i < 5000; ++i) {
    records.push_back({absl::StrCat("lost order ", i), kMarchFirstMs + i * 1000});
  }
  fixture.Add(records);
  const Samples& samples = fixture.table.Snapshot()->templates[kFirstRealTemplate]->samples;
  EXPECT_GE(samples.size(), kDrawnSamples);
  EXPECT_LE(samples.size(), kDrawnSamples + 2);
  EXPECT_EQ(samples.front()->text(), "lost order 0");
  EXPECT_GT(samples.back()->time_ms(), records.back().time_ms - kMinuteMs);
}

TEST(CatalogTest, ACategoryHasTheIdOfItsOldestMemberAndEveryMemberResolves) {
  TableFixture fixture;
  for (int i = 0; i < 8; ++i) {
    fixture.Add({{"login failed for user " + Word(i), kMarchFirstMs - (i == 5 ? 1000 : 0)}});
  }
  const std::shared_ptr<const TableSnapshot> before = fixture.table.Snapshot();
  const Catalog catalog = Catalog::OfAll(*before, *fixture.rules);
  const uint32_t category = catalog.CategoryOf(kFirstRealTemplate);
  ASSERT_EQ(catalog.Members(category).size(), 8);
  const uint64_t id = catalog.Oldest(*before, category).id;
  EXPECT_EQ(catalog.Oldest(*before, category).text, "login failed for user " + Word(5));

  fixture.table.Regroup(PlanFold(*before, catalog));
  const std::shared_ptr<const TableSnapshot> after = fixture.table.Snapshot();
  const Catalog folded = Catalog::OfAll(*after, *fixture.rules);
  EXPECT_EQ(fixture.table.template_count(), 1);
  EXPECT_EQ(fixture.CountOf("login failed for user <*>"), 8);
  for (const uint32_t member : catalog.Members(category)) {
    const std::string member_id = FormatId(before->templates[member]->id);
    EXPECT_EQ(folded.Oldest(*after, folded.Resolve(*after, member_id).value()).id, id);
    EXPECT_TRUE(folded.Resolve(*after, member_id.substr(0, 8)).ok());
  }
  EXPECT_TRUE(absl::IsNotFound(folded.Resolve(*after, "00000000000000ff").status()));
  EXPECT_TRUE(absl::IsInvalidArgument(folded.Resolve(*after, "xyz!").status()));
}

TEST(CatalogTest, NewRulesKeepEveryCountAndEveryAge) {
  TableFixture fixture;
  fixture.Add({{"pay failed, order:17"}, {"pay failed, order:18"}, {"disk full"}});
  fixture.table.Regroup(PlanRelink(*fixture.table.Snapshot(), PlainRules(Profile::kPaper)));
  EXPECT_EQ(fixture.CountOf("pay failed order|"), 2);
  // A node that still has the old rules adds to the same template.
  fixture.Add({{"pay failed, order:19"}}, kMarchFirstMs + kHourMs);
  EXPECT_EQ(fixture.CountOf("pay failed order|"), 3);
  EXPECT_EQ(fixture.table.template_count(), 2);
  EXPECT_EQ(fixture.table.Snapshot()->templates[kFirstRealTemplate]->arrived_ms, kMarchFirstMs);
}

}  // namespace
}  // namespace errsift
