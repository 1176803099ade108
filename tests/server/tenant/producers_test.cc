#include "server/tenant/producers.h"

#include <gtest/gtest.h>

#include <limits>
#include <random>
#include <set>

#include "core/base/minutes.h"
#include "errsift/store/v1/tenant.pb.h"

namespace errsift {
namespace {

const Producers::Key& SomeProducer() {
  static const Producers::Key key(1, "web-1");
  return key;
}

TEST(ProducersTest, AgreesWithASetInAnyOrderAndAcrossASave) {
  for (const uint64_t base : {uint64_t{0}, std::numeric_limits<uint64_t>::max() - 63}) {
    std::mt19937 random(5);
    Producers producers;
    std::set<uint64_t> seen;
    store::v1::TenantSnapshot stored;
    while (seen.size() < 64) {
      const uint64_t sequence = base + random() % 64;
      const bool fresh = seen.insert(sequence).second;
      ASSERT_NE(producers.Has(SomeProducer(), sequence), fresh) << sequence;
      if (fresh) producers.Add(SomeProducer(), sequence, 0);
      ASSERT_FALSE(producers.Has({2, "web-1"}, sequence));
      stored.Clear();
      producers.Save(stored);
      ASSERT_TRUE(producers.Load(stored).ok());
    }
    EXPECT_EQ(stored.producers(0).ranges_size(), 2);
  }
}

TEST(ProducersTest, RefusesEndlessGapsButLetsThemBeFilled) {
  Producers producers;
  for (uint64_t i = 0; i < Producers::kMaxRunsEach; ++i) producers.Add(SomeProducer(), 10 * i, 0);
  EXPECT_FALSE(producers.MakeRoom(SomeProducer(), 5, 0));
  EXPECT_TRUE(producers.MakeRoom(SomeProducer(), 1, 0));
  EXPECT_TRUE(producers.MakeRoom({1, "web-2"}, 5, 0));
}

TEST(ProducersTest, ForgetsOnlyIdleProducersToMakeRoom) {
  Producers producers;
  for (size_t i = 0; i < Producers::kMaxRuns; ++i) {
    producers.Add({1, std::to_string(i)}, 0, static_cast<int64_t>(i));
  }
  EXPECT_FALSE(producers.MakeRoom(SomeProducer(), 0, kHourMs));
  EXPECT_TRUE(producers.MakeRoom(SomeProducer(), 0, 2 * kHourMs));
  EXPECT_FALSE(producers.Has({1, "0"}, 0));
  EXPECT_TRUE(producers.Has({1, "50000"}, 0));
}

}  // namespace
}  // namespace errsift
