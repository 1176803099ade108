#include "server/otlp/span_pairer.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"

namespace errsift {
namespace {

using enum SpanRole;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAreArray;

constexpr int64_t kNow = 1'772'359'200'000;

SpanFacts Span(uint64_t key, uint64_t parent, SpanRole role, std::string_view service,
               float duration_ms, std::string_view peer = "", bool failed = false) {
  return {key, parent, role, failed, kNow, duration_ms, service, peer};
}

// A pairer, and the calls that it has given.
struct Rig {
  bool Add(const SpanFacts& span) { return pairer.Add(span, now_ms, std::ref(*this)); }
  void Pass(int64_t ms) { pairer.Advance(now_ms += ms, std::ref(*this)); }
  void operator()(const CallRow& row) {
    calls.push_back(absl::StrFormat("%s>%s %g%s", std::string(row.caller), std::string(row.callee),
                                    row.latency_ms.value_or(-1), row.errors > 0 ? " failed" : ""));
  }

  SpanPairer pairer;
  int64_t now_ms = kNow;
  std::vector<std::string> calls;
};

TEST(SpanPairer, GivesTheSameCallsInEveryOrderAndWithRepeats) {
  const struct {
    const char* name;
    std::vector<SpanFacts> spans;
    std::vector<std::string> calls;
  } cases[] = {
      {"a chain to a database",
       {Span(1, 0, kCallee, "web", 90), Span(2, 1, kCaller, "web", 80, "pay:80"),
        Span(3, 2, kCallee, "pay", 70), Span(4, 3, kInner, "pay", 60),
        Span(5, 4, kToNode, "pay", 50, "mysql/pay")},
       {">web 90", "web>pay 80", "pay>mysql/pay 50"}},
      {"the callee fails",
       {Span(1, 0, kCaller, "web", 80), Span(2, 1, kCallee, "pay", 70, "", true)},
       {"web>pay 80 failed"}},
      {"the caller gives up",
       {Span(1, 0, kCaller, "web", 30, "", true), Span(2, 1, kCallee, "pay", 70)},
       {"web>pay 30 failed"}},
      {"a caller with no client span, and two callees",
       {Span(1, 0, kInner, "cron", 99), Span(2, 1, kCallee, "pay", 7),
        Span(3, 1, kCallee, "mail", 8)},
       {"cron>pay 7", "cron>mail 8"}},
      {"an untraced caller", {Span(2, 1, kCallee, "web", 9)}, {">web 9"}},
      {"an untraced callee",
       {Span(1, 0, kCaller, "pay", 9, "bank.example")},
       {"pay>bank.example 9"}},
      {"a client that names nobody", {Span(1, 0, kCaller, "pay", 9)}, {}},
      {"a framework's span inside the server's",
       {Span(1, 0, kCallee, "web", 9), Span(2, 1, kCallee, "web", 8)},
       {">web 9"}},
      {"a mapper's span around the driver's",
       {Span(1, 0, kToNode, "pay", 5, "mongodb/pay"), Span(2, 1, kToNode, "pay", 5, "mongodb/pay")},
       {"pay>mongodb/pay 5"}},
      {"a database's HTTP request",
       {Span(1, 0, kToNode, "find", 5, "elasticsearch"), Span(2, 1, kCaller, "find", 4, "es:9200")},
       {"find>elasticsearch 5"}},
      {"a traced database",
       {Span(1, 0, kToNode, "find", 5, "clickhouse"), Span(2, 1, kCallee, "ch-3", 4)},
       {"find>clickhouse 5"}},
      {"a queue",
       {Span(1, 0, kToNode, "web", 2, "kafka/mail"),
        Span(2, 1, kFromQueue, "mail", 40, "kafka/mail")},
       {"web>kafka/mail 2", "kafka/mail>mail 40"}},
  };
  for (const auto& one : cases) {
    SCOPED_TRACE(one.name);
    std::vector<size_t> order(one.spans.size());
    std::iota(order.begin(), order.end(), 0);
    do {
      Rig rig;
      for (int copy = 0; copy < 2; ++copy) {
        for (const size_t i : order) EXPECT_TRUE(rig.Add(one.spans[i]));
        rig.Pass(kSpanWaitMs);
      }
      EXPECT_EQ(rig.pairer.waiting(), 0);
      rig.Pass(kSpanMemoryMs);
      ASSERT_THAT(rig.calls, UnorderedElementsAreArray(one.calls));
      EXPECT_EQ(rig.pairer.weight(), 0);
    } while (std::next_permutation(order.begin(), order.end()));
  }
}

TEST(SpanPairer, CountsACallOnceHoweverLateItsOtherHalfIs) {
  const SpanFacts caller = Span(1, 0, kCaller, "web", 30, "pay:80");
  const SpanFacts callee = Span(2, 1, kCallee, "pay", 20);
  SpanFacts slow_callee = callee;
  slow_callee.duration_ms = 5000;
  for (const int64_t delay_ms : {kSpanWaitMs, kSpanMemoryMs}) {
    for (const auto& [first, second, call] :
         {std::tuple(caller, callee, "web>pay:80 30"), std::tuple(callee, caller, ">pay 20"),
          std::tuple(caller, slow_callee, "web>pay:80 30")}) {
      Rig rig;
      rig.Add(first);
      rig.Pass(kSpanWaitMs - 1);
      EXPECT_THAT(rig.calls, IsEmpty());
      rig.Pass(delay_ms);
      rig.Add(second);
      EXPECT_EQ(rig.Add(first), delay_ms < kSpanMemoryMs);
      rig.Pass(kSpanMemoryMs);
      EXPECT_THAT(rig.calls, ElementsAre(call));
    }
  }
}

TEST(SpanPairer, BlamesADeadServiceByItsAddressUnlessThatIsAGateway) {
  Rig rig;
  uint64_t key = 0;
  for (const auto& [address, service] :
       {std::pair("10.0.0.7", "pay"), std::pair("gateway", "pay"), std::pair("gateway", "mail")}) {
    rig.Add(Span(key + 1, 0, kCaller, "web", 9, address));
    rig.Add(Span(key + 2, key + 1, kCallee, service, 8));
    key += 2;
  }
  rig.calls.clear();
  rig.Add(Span(++key, 0, kCaller, "web", 1, "10.0.0.7", true));
  rig.Add(Span(++key, 0, kCaller, "web", 1, "gateway", true));
  rig.Pass(kSpanWaitMs);
  EXPECT_THAT(rig.calls, ElementsAre("web>pay 1 failed", "web>gateway 1 failed"));
}

TEST(SpanPairer, AClockFarAheadDoesNotShutOthersOut) {
  Rig rig;
  SpanFacts span = Span(1, 0, kCallee, "web", 9);
  span.start_ms += 100 * kSpanMemoryMs;
  rig.Add(span);
  rig.Pass(kSpanMemoryMs);
  span.key = 2;
  span.start_ms = rig.now_ms;
  EXPECT_TRUE(rig.Add(span));
}

TEST(SpanPairer, CapsTheNodesThatPeersName) {
  Rig rig;
  for (size_t i = 1; i <= kMaxPeerNodes + 1; ++i) {
    rig.Add(Span(i, 0, kToNode, "web", 1, "redis/" + std::to_string(i)));
  }
  rig.Add(Span(9999, 0, kToNode, "web", 1, "redis/1"));
  EXPECT_EQ(rig.calls[kMaxPeerNodes], "web>(other) 1");
  EXPECT_EQ(rig.calls.back(), "web>redis/1 1");
}

TEST(SpanPairer, NeverCountsTwiceWhenShortOfMemory) {
  std::mt19937 random(7733);
  for (const size_t room : {50, 100, 200, 100'000}) {
    constexpr int kCalls = 2000;
    // By time of arrival. A span's duration tells which call it belongs to.
    std::multimap<int64_t, SpanFacts> arrivals;
    for (int call = 1; call <= kCalls; ++call) {
      for (SpanFacts span : {Span(2 * call, 0, kCaller, "web", call / 4096.F, "pay:80"),
                             Span(2 * call + 1, 2 * call, kCallee, "pay", call / 4096.F)}) {
        span.start_ms += 100 * call;
        for (int copy = 0; copy < 2; ++copy)
          arrivals.emplace(span.start_ms + random() % 9000, span);
      }
    }
    SpanPairer pairer;
    std::map<double, int> counts;
    const auto count = [&](const CallRow& row) { ++counts[row.latency_ms.value_or(0)]; };
    for (const auto& [at_ms, span] : arrivals) {
      pairer.Advance(at_ms, count);
      pairer.Add(span, at_ms, count);
      while (pairer.weight() > room) pairer.ForgetOldest(count);
    }
    pairer.Advance(kNow + 2 * kSpanMemoryMs, count);
    EXPECT_THAT(counts, testing::Each(testing::Pair(testing::_, 1))) << room;
    EXPECT_GE(counts.size() + pairer.dropped(), kCalls) << room;
    EXPECT_EQ(pairer.dropped() == 0, room == 100'000) << room;
  }
}

}  // namespace
}  // namespace errsift
