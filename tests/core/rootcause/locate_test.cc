#include "core/rootcause/locate.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "absl/strings/str_join.h"
#include "core/rootcause/simulator.h"

namespace errsift {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

constexpr int64_t kStartS = 1'772'359'200;  // 2026-03-01T10:00:00Z

struct Figures {
  double requests;
  double errors;
  double latency_ms;
};
constexpr Figures kNoRows = {-1, 0, 0};

// An edge before the fault and, if it changes, during it.
struct TestEdge {
  const char* caller;
  const char* callee;
  Figures before;
  std::optional<Figures> during;
};

// Steps of calls with 2% of noise, the last of which have the fault.
struct TestSystem {
  std::vector<TestEdge> edges;
  std::vector<ServiceErrors> errors;
  int steps = 70;
  int fault_steps = 4;
  int step_minutes = 1;

  absl::StatusOr<Verdict> Locate(CauseQuery query = {}) const {
    std::mt19937 random(7733);
    std::normal_distribution<double> noise(1, 0.02);
    CallBatch batch;
    for (int step = 0; step < steps; ++step) {
      for (const TestEdge& edge : edges) {
        const Figures& now =
            edge.during && step >= steps - fault_steps ? *edge.during : edge.before;
        if (now.requests < 0) continue;
        EXPECT_TRUE(
            batch
                .Add({kStartS + step * step_minutes * 60, edge.caller, edge.callee,
                      now.requests * noise(random), now.errors, now.latency_ms * noise(random)})
                .ok());
      }
    }
    CallStore store;
    EXPECT_TRUE(store.Add(std::move(batch).Finish(), 0).ok());
    query.errors = [&](const StepFrame&) { return errors; };
    return LocateCause(store, query);
  }

  // Each candidate as "ANOMALY: CHAIN".
  std::vector<std::string> Causes(const CauseQuery& query = {}) const {
    std::vector<std::string> causes;
    const Verdict verdict = Locate(query).value();
    for (const CauseCandidate& candidate : verdict.candidates) {
      const char* const names[] = {"", "slow: ", "failing: ", "traffic: "};
      causes.push_back(names[static_cast<int>(candidate.anomaly)] +
                       absl::StrJoin(candidate.chain, " "));
    }
    return causes;
  }

  void Log(const char* service, uint64_t category, float before, float during) {
    MetricSeries counts(steps, before);
    std::fill(counts.end() - fault_steps, counts.end(), during);
    errors.push_back({service, category, counts});
  }

  void Change(std::string_view caller, std::string_view callee, Figures during) {
    for (TestEdge& edge : edges) {
      if (edge.caller == caller && edge.callee == callee) edge.during = during;
    }
  }
};

TestSystem Shop() {
  return {{{"", "web", {1000, 0, 100}},
           {"web", "cart", {1000, 0, 30}},
           {"web", "pay", {500, 0, 60}},
           {"web", "search", {1000, 0, 20}},
           {"cart", "cache", {1000, 0, 10}},
           {"pay", "bank", {500, 0, 40}}}};
}

TestSystem ShopWithSlowBank() {
  TestSystem shop = Shop();
  shop.Change("pay", "bank", {500, 0, 440});
  shop.Change("web", "pay", {500, 0, 460});
  shop.Change("", "web", {1000, 0, 300});
  return shop;
}

TEST(Locate, GivesThePapersExampleInBothProfiles) {
  const TestSystem system{{{"S1", "S4", {300, 0, 90}, {{900, 0, 300}}},
                           {"S2", "S4", {100, 0, 90}, {{100, 0, 300}}},
                           {"S3", "S5", {100, 0, 80}, {{100, 0, 290}}},
                           {"S4", "S5", {400, 0, 80}, {{1000, 0, 290}}},
                           {"S5", "S6", {200, 0, 10}, {{440, 0, 10}}},
                           {"S5", "S7", {500, 0, 50}, {{1100, 0, 510}}},
                           {"S7", "S8", {500, 0, 5}, {{1100, 0, 5}}},
                           {"S7", "S9", {500, 0, 15}, {{1100, 0, 215}}},
                           {"S7", "S10", {500, 0, 20}, {{1100, 0, 280}}}}};
  for (const bool paper : {false, true}) {
    EXPECT_THAT(system.Causes({.entry = "S5", .paper = paper}),
                UnorderedElementsAre("traffic: S1 S4 S5", "slow: S9 S7 S5", "slow: S10 S7 S5"));
  }
}

TEST(Locate, FindsNothingInAHealthySystem) {
  for (const bool paper : {false, true}) EXPECT_THAT(Shop().Causes({.paper = paper}), IsEmpty());
}

TEST(Locate, GivesTheNumbersBehindTheVerdict) {
  TestSystem shop = ShopWithSlowBank();
  shop.step_minutes = 5;
  const Verdict verdict = shop.Locate().value();
  EXPECT_EQ(verdict.entry, "web");
  EXPECT_EQ(verdict.frame.step_minutes, 5);
  EXPECT_EQ(verdict.frame.end_minute, kStartS / 60 + 350);
  ASSERT_EQ(verdict.candidates.size(), 1);
  EXPECT_EQ(verdict.candidates[0].steps, 4);
  EXPECT_NEAR(verdict.candidates[0].evidence.at(0).baseline, 40, 1);
  EXPECT_NEAR(verdict.candidates[0].evidence.at(0).observed, 440, 10);
  ASSERT_EQ(verdict.edges.size(), 6);
  EXPECT_EQ(verdict.edges[1].callee, "bank");
  EXPECT_EQ(verdict.edges[1].anomaly, AnomalyType::kPerformance);
  EXPECT_NEAR(verdict.edges[1].observed.requests_per_minute, 100, 3);
}

TEST(Locate, ReadsNothingAfterTheTimeAskedFor) {
  EXPECT_THAT(ShopWithSlowBank().Causes({.at_s = kStartS + 66 * 60}), IsEmpty());
  EXPECT_THAT(ShopWithSlowBank().Causes({.at_s = kStartS + 67 * 60}),
              ElementsAre("slow: bank pay web"));
}

TEST(Locate, NamesTheRightServiceFirst) {
  struct Case {
    const char* name;
    void (*change)(TestSystem&);
    const char* cause;
  };
  const Case cases[] = {
      {"the entry itself", [](TestSystem& s) { s.Change("", "web", {1000, 0, 300}); }, "slow: web"},
      {"five minutes of history",
       [](TestSystem& s) { s = ShopWithSlowBank(), s.steps = 7, s.fault_steps = 2; },
       "slow: bank pay web"},
      {"a gap on the chain",
       [](TestSystem& s) { s = ShopWithSlowBank(), s.Change("web", "pay", kNoRows); },
       "slow: bank pay web"},
      {"a callee that hangs and reports nothing",
       [](TestSystem& s) { s = ShopWithSlowBank(), s.Change("pay", "bank", kNoRows); },
       "slow: bank pay web"},
      {"a cycle",
       [](TestSystem& s) {
         s = ShopWithSlowBank();
         s.edges.push_back({"bank", "pay", {20, 0, 60}, {{20, 0, 460}}});
         s.edges.push_back({"pay", "pay", {20, 0, 60}, {{20, 0, 460}}});
       },
       "slow: bank pay web"},
      {"clients that wait and so send less",
       [](TestSystem& s) {
         s = ShopWithSlowBank();
         for (TestEdge& edge : s.edges) {
           edge.during = edge.during.value_or(edge.before);
           edge.during->requests /= 4;
         }
       },
       "slow: bank pay web"},
      {"a surge that overloads a service",
       [](TestSystem& s) {
         s = ShopWithSlowBank();
         for (TestEdge& edge : s.edges) {
           edge.during = edge.during.value_or(edge.before);
           edge.during->requests *= 3;
         }
       },
       "traffic: web"},
      {"a new caller that floods the entry",
       [](TestSystem& s) {
         for (TestEdge& edge : s.edges) {
           if (*edge.caller == '\0') continue;
           edge.during = {edge.before.requests * 3, 0, edge.before.latency_ms};
         }
         s.edges.push_back({"batch", "web", kNoRows, {{2000, 0, 100}}});
       },
       "traffic: batch web"},
      {"errors that callers pass on",
       [](TestSystem& s) {
         s.Change("cart", "cache", {1000, 80, 10});
         s.Change("web", "cart", {1000, 83, 30});
         s.Change("", "web", {1000, 85, 100});
       },
       "failing: cache cart web"},
      {"a caller that times out",
       [](TestSystem& s) {
         s = ShopWithSlowBank();
         s.Change("web", "pay", {500, 400, 460});
         s.Change("", "web", {1000, 400, 300});
       },
       "slow: bank pay web"},
      {"a caller that retries",
       [](TestSystem& s) {
         s.Change("pay", "bank", {550, 50, 40});
         s.Change("web", "pay", {500, 0, 460});
         s.Change("", "web", {1000, 0, 300});
       },
       "failing: bank pay web"},
      {"an early return",
       [](TestSystem& s) {
         s.Change("pay", "bank", kNoRows);
         s.Change("web", "pay", {500, 0, 5});
       },
       "failing: pay web"},
      {"a starved caller",
       [](TestSystem& s) {
         s.Change("web", "cart", {1000, 0, 130});
         s.Change("web", "pay", {500, 0, 160});
         s.Change("web", "search", {1000, 0, 120});
         s.Change("", "web", {1000, 0, 350});
       },
       "slow: web"},
      {"errors logged by a callee and its caller",
       [](TestSystem& s) {
         s.Log("web", 1, 2, 60), s.Log("cart", 2, 0, 30), s.Log("pay", 3, 90, 90);
       },
       "failing: cart web"},
  };
  for (const Case& each : cases) {
    TestSystem system = Shop();
    each.change(system);
    const std::vector<std::string> causes = system.Causes();
    EXPECT_EQ(causes.empty() ? "" : causes[0], each.cause) << each.name;
  }
}

TEST(Locate, ShowsOnlyTheCategoriesThatGrewInBothProfiles) {
  TestSystem shop = ShopWithSlowBank();
  shop.Log("bank", 1, 50, 50);
  shop.Log("bank", 2, 0, 25);
  for (const bool paper : {false, true}) {
    const auto categories = shop.Locate({.paper = paper}).value().candidates.at(0).categories;
    ASSERT_EQ(categories.size(), 1);
    EXPECT_EQ(categories[0].category, 2);
    EXPECT_EQ(categories[0].count, 100);
    EXPECT_EQ(categories[0].expected_count, 0);
  }
}

TEST(Locate, DoesNotTakeTheStartOfLogCollectionForNewErrors) {
  TestSystem shop = Shop();
  for (const char* service : {"web", "cart", "pay"}) shop.Log(service, 1, 0, 40);
  EXPECT_THAT(shop.Causes(), IsEmpty());
}

TEST(Locate, PaperReadsOnlyTheEdgesThatItsWalkReaches) {
  // Latency and errors each look at web's three callees, and latency goes on to pay's one.
  const Verdict verdict = ShopWithSlowBank().Locate({.paper = true}).value();
  EXPECT_EQ(verdict.edges_walked, 7);
  EXPECT_EQ(verdict.candidates.at(0).service, "bank");
}

TEST(Locate, SaysWhyItCannotAnswer) {
  const auto error = [](const CauseQuery& query) {
    return Shop().Locate(query).status().ToString();
  };
  EXPECT_THAT(error({.entry = "Serch"}), HasSubstr("the nearest names are: search, "));
  EXPECT_THAT(error({.at_s = kStartS + 120}), HasSubstr("\"web\" has 2 steps of calls before"));
  EXPECT_THAT(error({.at_s = kStartS + 86'400}), HasSubstr("ends at 2026-03-01T11:10:00Z"));
  EXPECT_THAT(LocateCause(CallStore(), {}).status().ToString(), HasSubstr("no calls yet"));
}

// How many of the simulated runs give no candidate or, with faults, those services first.
int RightRuns(int runs, Scenario scenario, bool paper = false) {
  int right = 0;
  for (int run = 0; run < runs; ++run) {
    scenario.seed = 900'000 + run;
    scenario.end_minute += 37;
    const Simulation simulation = Simulate(scenario);
    CallStore store;
    EXPECT_TRUE(store.Add(simulation.tracks, 0).ok());
    const auto errors = [&](const StepFrame&) { return simulation.errors; };
    const Verdict verdict = LocateCause(store, {.paper = paper, .errors = errors}).value();
    std::set<std::string> found, wanted;
    for (const SimulatedFault& fault : scenario.faults) {
      wanted.insert(SimulatedServiceName(fault.service));
    }
    for (const CauseCandidate& candidate : verdict.candidates) {
      if (found.size() < std::max<size_t>(1, wanted.size())) found.insert(candidate.service);
    }
    right += found == wanted;
  }
  return right;
}

TEST(Locate, NamesACauseInAtMostOneOfAHundredHealthyRuns) {
  EXPECT_GE(RightRuns(100, {.services = 15}), 99);
  EXPECT_GE(RightRuns(100, {.services = 15, .step_minutes = 5}), 99);
}

TEST(Locate, FindsSimulatedFaults) {
  EXPECT_EQ(RightRuns(10, {.faults = {{FaultKind::kBuildUp, 12, 60}}}), 10);
  EXPECT_EQ(RightRuns(10, {.faults = {{FaultKind::kSlow, 5}, {FaultKind::kErrors, 20, 3}}}), 10);
  EXPECT_EQ(RightRuns(10, {.cycles = true, .faults = {{FaultKind::kLogsOnly, 9}}}), 10);
  EXPECT_GE(
      RightRuns(10, {.faults = {{.kind = FaultKind::kErrors, .service = 2, .size = 2}}}, true), 9);
}

}  // namespace
}  // namespace errsift
