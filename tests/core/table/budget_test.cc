#include <random>

#include "tests/core/table/table_fixture.h"

namespace errsift {
namespace {

constexpr size_t kBudget = 1 << 20;
constexpr size_t kFloodRecords = 10'000;

template <class Make>
void Flood(TableFixture& fixture, Make make) {
  for (size_t begin = 0; begin < kFloodRecords; begin += 500) {
    std::vector<TestRecord> records;
    for (size_t i = begin; i < begin + 500; ++i) records.push_back(make(i));
    fixture.Add(records);
    ASSERT_LE(fixture.table.bytes(), kBudget);
  }
  EXPECT_EQ(fixture.table.totals().counted, kFloodRecords);
  EXPECT_EQ(fixture.CountOf(""), kFloodRecords);
}

TEST(BudgetTest, ANoisyServiceOverflowsWithoutHidingAnothersNewError) {
  TableFixture fixture({.memory_budget = kBudget});
  Flood(fixture, [](size_t i) { return TestRecord{Word(i) + " went wrong", 0, "noisy"}; });
  EXPECT_TRUE(fixture.table.crowded());
  EXPECT_GT(fixture.CountOf("overflow"), kFloodRecords / 2);
  fixture.Add({{"certificate has expired", 0, "quiet"}, {"yet another flood line", 0, "noisy"}});
  EXPECT_EQ(fixture.CountOf("certificate has expired|quiet"), 1);
  EXPECT_EQ(fixture.CountOf("yet another"), 0);
}

TEST(BudgetTest, EndlessServiceNamesKeepTheirCategoryAndRoomForNewErrors) {
  TableFixture fixture({.memory_budget = kBudget});
  Flood(fixture, [](size_t i) { return TestRecord{"disk full", 0, Word(i)}; });
  EXPECT_EQ(fixture.CountOf("disk full"), kFloodRecords);
  EXPECT_GT(fixture.CountOf("disk full|(other)"), 0);
  fixture.Add({{"certificate has expired", 0, Word(1)}});
  EXPECT_EQ(fixture.CountOf("certificate has expired"), 1);
}

TEST(BudgetTest, ServicesPastTheCapAreCountedTogether) {
  TableFixture fixture({.max_services = 2});
  fixture.Add(
      {{"disk full", 1, "a"}, {"disk full", 2, "b"}, {"disk full", 3, "c"}, {"disk full", 4, "d"}});
  EXPECT_THAT(fixture.Read(),
              testing::ElementsAre(testing::Key("disk full|(other)"), testing::Key("disk full|a"),
                                   testing::Key("disk full|b")));
  EXPECT_EQ(fixture.CountOf("(other)"), 2);
}

TEST(BudgetTest, TimesOverMillenniaAreRolledUp) {
  TableFixture fixture({.memory_budget = kBudget});
  std::mt19937_64 random(4);
  Flood(fixture, [&](size_t i) {
    const int64_t anywhere =
        kFirstTimeMs + static_cast<int64_t>(random() % (kLastTimeMs - kFirstTimeMs));
    return TestRecord{"clock is wrong", i == 0 ? kFirstTimeMs : i == 1 ? kLastTimeMs : anywhere};
  });
  EXPECT_EQ(fixture.CountOf("clock is wrong"), kFloodRecords);
  const TableSnapshot& snapshot = *fixture.table.Snapshot();
  EXPECT_EQ(TableFixture::Read(*Table::Decode(Table::Encode(snapshot))->Snapshot()),
            fixture.Read());
}

}  // namespace
}  // namespace errsift
