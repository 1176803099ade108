// Measures root-cause search on simulated systems: `accuracy [RUNS]` or `speed`.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "core/rootcause/locate.h"
#include "core/rootcause/simulator.h"

namespace errsift {
namespace {

// A scenario's calls in a store, ready to be asked about.
class LoadedScenario {
 public:
  explicit LoadedScenario(const Scenario& scenario) {
    Simulation simulation = Simulate(scenario);
    store_.Add(simulation.tracks, 0).IgnoreError();
    errors_ = std::move(simulation.errors);
  }

  Verdict Locate(bool paper) const {
    const auto errors = [&](const StepFrame& frame) {
      std::vector<ServiceErrors> logged = errors_;
      for (ServiceErrors& each : logged) {
        each.counts.erase(each.counts.begin(), each.counts.end() - frame.steps);
      }
      return logged;
    };
    return LocateCause(store_, {.entry = SimulatedServiceName(0), .paper = paper, .errors = errors})
        .value();
  }

 private:
  CallStore store_;
  std::vector<ServiceErrors> errors_;
};

struct Family {
  const char* name;
  // Turns a healthy scenario with one slow service into a member of the family.
  std::function<void(Scenario&)> shape;
};

std::function<void(Scenario&)> OfKind(FaultKind kind, int among = 0) {
  return [=](Scenario& scenario) {
    scenario.faults[0].kind = kind;
    if (among > 0) scenario.faults[0].service %= among;
  };
}

std::vector<Family> Families() {
  return {
      {"healthy", [](Scenario& s) { s.faults.clear(); }},
      {"healthy, 10 steps of history", [](Scenario& s) { s.faults.clear(), s.steps = 10; }},
      {"healthy, a fifth of rows missing",
       [](Scenario& s) { s.faults.clear(), s.gap_share = 0.2; }},
      {"healthy, 300 services", [](Scenario& s) { s.faults.clear(), s.services = 300; }},
      {"healed three steps ago",
       [](Scenario& s) { s.faults[0].steps += 3, s.faults[0].healed_steps = 3; }},
      {"slow service", [](Scenario&) {}},
      {"failing service", OfKind(FaultKind::kErrors)},
      {"starved service", OfKind(FaultKind::kStarved, 8)},
      {"early return", OfKind(FaultKind::kEarlyReturn, 8)},
      {"new error log only", OfKind(FaultKind::kLogsOnly)},
      {"surge from outside", OfKind(FaultKind::kSurge, 1)},
      {"slow entry", OfKind(FaultKind::kSlow, 1)},
      {"build-up over 60 steps",
       [](Scenario& s) { s.faults[0].kind = FaultKind::kBuildUp, s.faults[0].steps = 60; }},
      {"slow, 10 steps of history", [](Scenario& s) { s.steps = 10, s.faults[0].steps = 2; }},
      {"slow, a fifth of rows missing", [](Scenario& s) { s.gap_share = 0.2; }},
      {"slow, with cycles", [](Scenario& s) { s.cycles = true; }},
      {"one slow and one failing",
       [](Scenario& s) {
         s.faults.push_back({FaultKind::kErrors, (s.faults[0].service + 11) % s.services, 4});
       }},
  };
}

// With no live fault, right means no candidate. Otherwise the faulty services must come first.
bool IsRight(const Scenario& scenario, const Verdict& verdict) {
  if (scenario.faults.empty() || scenario.faults[0].healed_steps > 0) {
    return verdict.candidates.empty();
  }
  if (verdict.candidates.size() < scenario.faults.size()) return false;
  const auto first = std::span(verdict.candidates).first(scenario.faults.size());
  return std::ranges::all_of(scenario.faults, [&](const SimulatedFault& fault) {
    return std::ranges::count(first, SimulatedServiceName(fault.service), &CauseCandidate::service);
  });
}

void MeasureAccuracy(int runs) {
  std::printf("| right in %d runs | default | paper |\n|---|---|---|\n", runs);
  for (const Family& family : Families()) {
    int by_default = 0, by_paper = 0;
    for (int run = 0; run < runs; ++run) {
      // These seeds are not those that trained the models.
      Scenario scenario{.seed = 100'000U + run, .step_minutes = run % 4 == 0 ? 5 : 1};
      scenario.end_minute += 7 * run;
      scenario.faults = {
          {.service = 1 + run % 29, .steps = 2 + run % 9, .size = 0.5 + run % 3 / 2.0}};
      family.shape(scenario);
      const LoadedScenario loaded(scenario);
      by_default += IsRight(scenario, loaded.Locate(false));
      by_paper += IsRight(scenario, loaded.Locate(true));
    }
    std::printf("| %s | %d | %d |\n", family.name, by_default, by_paper);
  }
}

void MeasureSpeed() {
  std::printf("| services | profile | edges walked | ms | right |\n|---|---|---|---|---|\n");
  for (const int services : {200, 2'000, 10'000, 30'000}) {
    const Scenario scenario{.services = services, .faults = {{.service = 40, .size = 30}}};
    const LoadedScenario loaded(scenario);
    for (const bool paper : {false, true}) {
      std::vector<double> times_ms;
      Verdict verdict;
      for (int round = 0; round < 3; ++round) {
        const auto start = std::chrono::steady_clock::now();
        verdict = loaded.Locate(paper);
        const std::chrono::duration<double, std::milli> took =
            std::chrono::steady_clock::now() - start;
        times_ms.push_back(took.count());
      }
      std::ranges::sort(times_ms);
      std::printf("| %d | %s | %zu | %.1f | %s |\n", services, paper ? "paper" : "default",
                  verdict.edges_walked, times_ms[1], IsRight(scenario, verdict) ? "yes" : "no");
    }
  }
}

}  // namespace
}  // namespace errsift

int main(int count, char** arguments) {
  const std::string_view mode = count > 1 ? arguments[1] : "";
  int runs = 1000;
  if (mode == "accuracy" && (count == 2 || absl::SimpleAtoi(arguments[2], &runs))) {
    errsift::MeasureAccuracy(runs);
  } else if (mode == "speed") {
    errsift::MeasureSpeed();
  } else {
    std::fprintf(stderr, "usage: errsift-rootcause-bench accuracy [RUNS] | speed\n");
    return 2;
  }
}
