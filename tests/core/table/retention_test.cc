#include "tests/core/table/table_fixture.h"

namespace errsift {
namespace {

TEST(RetentionTest, MinutesBecomeHoursTwoDaysAfterTheirLastRecord) {
  TableFixture fixture;
  const int64_t minute = MinuteOf(kMarchFirstMs);
  fixture.Add({{"disk full", kMarchFirstMs + 5 * kMinuteMs + 1},
               {"disk full", kMarchFirstMs + 50 * kMinuteMs + 2}});
  const TableFixture::Contents contents = fixture.Read();
  EXPECT_EQ(fixture.table.ExpiryDue(), kMarchFirstMs + 2 * kDayMs + 1);

  fixture.table.Expire(kMarchFirstMs + 2 * kDayMs);
  const MinuteSpan asked{minute + 5, minute + 6};
  EXPECT_EQ(WidenSpan(*fixture.table.Snapshot(), asked), asked);
  fixture.table.Expire(kMarchFirstMs + 2 * kDayMs + 1);
  EXPECT_EQ(WidenSpan(*fixture.table.Snapshot(), asked), (MinuteSpan{minute, minute + 60}));
  EXPECT_EQ(fixture.Read(asked), contents);
}

TEST(RetentionTest, AnOldFileIsKeptFor14DaysFromItsArrival) {
  TableFixture fixture;
  fixture.Add({{"from long ago", kMarchFirstMs - 400 * kDayMs}, {"mild", 0, "", Level::kInfo}});
  fixture.Add({{"from today", kMarchFirstMs + kDayMs, "pay"}}, kMarchFirstMs + kDayMs);
  fixture.table.Expire(kMarchFirstMs + 14 * kDayMs);
  EXPECT_EQ(fixture.CountOf("from long ago"), 1);

  fixture.table.Expire(kMarchFirstMs + 14 * kDayMs + 1);
  EXPECT_THAT(fixture.Read(), testing::ElementsAre(testing::Key("from today|pay")));
  EXPECT_EQ(fixture.table.template_count(), 1);
  EXPECT_EQ(Table::Encode(*fixture.table.Snapshot()).find("long ago"), std::string::npos);
  const RecordTotals& totals = fixture.table.totals();
  EXPECT_EQ(std::tuple(totals.counted, totals.skipped, totals.expired), std::tuple(1, 1, 1));
}

TEST(RetentionTest, BinsCoverTheWindowAndCutNoBucket) {
  TableFixture fixture;
  fixture.Add(
      {{"a fault", kMarchFirstMs + 7 * kMinuteMs}, {"a fault", kMarchFirstMs + 95 * kMinuteMs}});
  const auto histogram = [&] {
    const TableSnapshot& table = *fixture.table.Snapshot();
    const BinLayout bins = ChooseBins(table, RetainedSpan(table), 5);
    return std::pair(bins.step_minutes, TallyBins(table, RetainedSpan(table), bins, {{0}}, 1));
  };
  EXPECT_THAT(histogram(), testing::Pair(30, testing::ElementsAre(1, 0, 0, 1)));
  fixture.table.Expire(kMarchFirstMs + 3 * kDayMs);
  EXPECT_THAT(histogram(), testing::Pair(60, testing::ElementsAre(1, 1)));
}

}  // namespace
}  // namespace errsift
