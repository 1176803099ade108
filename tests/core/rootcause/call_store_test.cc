#include "core/rootcause/call_store.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <thread>

#include "core/rootcause/locate.h"
#include "core/rootcause/simulator.h"

namespace errsift {
namespace {

using testing::ElementsAre;

std::vector<CallTrack> TracksOf(const std::vector<CallRow>& rows) {
  CallBatch batch;
  for (const CallRow& row : rows) EXPECT_TRUE(batch.Add(row).ok());
  return std::move(batch).Finish();
}

TEST(CallStore, AddsUpRowsAndWeighsLatencyByRequests) {
  CallStore store;
  ASSERT_TRUE(store.Add(TracksOf({{60, "a", "b", 10, 1, 10}, {119, "a", "b", 30, 2, 50}}), 0).ok());
  ASSERT_TRUE(store.Add(TracksOf({{120, "a", "b", 60, 0}, {600, "a", "b", 1, 0, 7}}), 0).ok());
  const CallSeries series = store.Read("a", "b", {0, 5, 3, 15});
  EXPECT_EQ(series[0].requests, 100);
  EXPECT_EQ(series[0].errors, 3);
  EXPECT_EQ(series[0].latency_ms, 40);
  EXPECT_FALSE(series[1].seen);
  EXPECT_EQ(series[2].latency_ms, 7);
}

TEST(CallStore, GivesTheSameSumsInAnyOrderAndBatches) {
  std::mt19937 random(7733);
  const char* const names[] = {"a", "b", "c"};
  std::vector<CallRow> rows(500);
  for (CallRow& row : rows) {
    row = {static_cast<int64_t>(random() % 9000),
           names[random() % 3],
           names[random() % 3],
           5.0 + random() % 50,
           1.0 * (random() % 5),
           1.0 * (random() % 99)};
  }
  CallStore whole;
  ASSERT_TRUE(whole.Add(TracksOf(rows), 1).ok());
  for (const int size : {1, 20, 250}) {
    std::ranges::shuffle(rows, random);
    CallStore pieces;
    for (auto first = rows.begin(); first != rows.end(); first += size) {
      ASSERT_TRUE(pieces.Add(TracksOf({first, first + size}), 1).ok());
    }
    EXPECT_TRUE(pieces.Export() == whole.Export());
    EXPECT_EQ(pieces.bytes(), whole.bytes());
  }
}

TEST(CallStore, ExpiresHoursByWhenTheyLastReceivedACall) {
  CallStore store;
  ASSERT_TRUE(store.Add(TracksOf({{7200, "a", "gone", 1}, {0, "a", "b", 1}}), 100).ok());
  ASSERT_TRUE(store.Add(TracksOf({{60, "a", "b", 1}}), 200).ok());
  CallStore copy;
  copy.Restore(store.Export());
  for (CallStore* each : {&store, &copy}) {
    EXPECT_EQ(each->OldestReceivedMs(), 100);
    each->Expire(150);
    EXPECT_THAT(each->Services(), ElementsAre("a", "b"));
    EXPECT_THAT(each->ActiveMinutes("a", 999, 9), ElementsAre(0, 1));
    each->Expire(250);
    EXPECT_EQ(each->bytes(), 0);
  }
}

TEST(CallStore, DropsTheOldestHoursAtItsBudget) {
  CallStore store;
  const CallLimits limits{.bytes = 10'000};
  for (int64_t minute = 0; minute < 2000; ++minute) {
    ASSERT_TRUE(store.Add(TracksOf({{minute * 60, "a", "b", 1}}), minute, limits).ok());
    ASSERT_LE(store.bytes(), limits.bytes);
  }
  const std::vector<int32_t> kept = store.ActiveMinutes("a", 9999, 9999);
  EXPECT_GT(kept.size(), 300);
  EXPECT_EQ(kept.front() + kept.size(), 2000);
}

TEST(CallStore, RefusesAWholeBatchPastItsLimits) {
  CallStore store;
  const auto tracks = TracksOf({{0, "a", "b", 1}, {0, "b", "c", 1}, {0, "", "a", 1}});
  EXPECT_THAT(store.Add(tracks, 0, {.services = 2}).ToString(),
              testing::HasSubstr("3 services, but the limit is 2"));
  EXPECT_THAT(store.Add(tracks, 0, {.edges = 2}).ToString(),
              testing::HasSubstr("3 edges, but the limit is 2"));
  EXPECT_EQ(store.bytes(), 0);
  for (int again = 0; again < 2; ++again) EXPECT_TRUE(store.Add(tracks, 0, {3, 3}).ok());
}

TEST(CallStore, AnswersWhileOtherCallsComeAndExpire) {
  CallStore store;
  ASSERT_TRUE(store.Add(Simulate({.faults = {{.service = 7}}}).tracks, 1000).ok());
  const std::jthread writer([&] {
    for (int round = 0; round < 200; ++round) {
      EXPECT_TRUE(store.Add(TracksOf({{0, "service-0", "other", 1}}), 0).ok());
      store.Expire(1);
    }
  });
  for (int round = 0; round < 10; ++round) {
    EXPECT_EQ(LocateCause(store, {}).value().candidates.at(0).service, "service-7");
  }
}

}  // namespace
}  // namespace errsift
