#include "core/rootcause/simulator.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <utility>

#include "absl/strings/str_cat.h"

namespace errsift {
namespace {

class SimulatorDice {
 public:
  explicit SimulatorDice(uint64_t seed) : engine_(seed) {}

  double Between(double low, double high) {
    return std::uniform_real_distribution(low, high)(engine_);
  }
  int Below(int limit) { return static_cast<int>(engine_() % limit); }
  bool Chance(double probability) { return Between(0, 1) < probability; }
  double Normal() { return normal_(engine_); }
  double Count(double mean) {
    if (mean <= 0) return 0;
    if (mean < 10) return std::poisson_distribution(mean)(engine_);
    return std::max(0.0, std::round(mean + std::sqrt(mean) * Normal()));
  }

 private:
  std::mt19937_64 engine_;
  std::normal_distribution<double> normal_;
};

struct SimulatedEdge {
  int callee = 0;
  double calls_per_request = 0;
  size_t track = 0;
  double requests = 0;  // in the present step
};

// What faults do to a service in one step.
struct FaultEffect {
  double added_ms = 0;
  double added_ms_per_call = 0;
  double failing = 0;    // a share of the requests
  double returning = 0;  // a share of the requests
  double new_logs = 0;   // per minute
};

struct SimulatedService {
  double own_ms = 0;
  double usual_ms = 0;  // with its calls
  double wander = 0;    // the deviation of the logarithm of its own latency
  double error_rate = 0;
  double logs_per_minute = 0;
  std::vector<SimulatedEdge> out;

  // In the present step.
  double drift = 0;
  double requests = 0;
  double latency_ms = 0;
  double failing = 0;  // the share of requests that faults make fail
  FaultEffect effect;
};

class Simulator {
 public:
  explicit Simulator(const Scenario& scenario)
      : scenario_(scenario),
        services_(scenario.services),
        dice_(scenario.seed * 1'000'003 + scenario.end_minute) {
    BuildSystem();
  }

  Simulation Run() && {
    for (int step = 0; step < scenario_.steps; ++step) {
      const auto minute = static_cast<int32_t>(
          scenario_.end_minute - int64_t{scenario_.steps - step} * scenario_.step_minutes);
      const double surge = ApplyFaults(scenario_.steps - step);
      const double cycle = 1 + 0.4 * std::sin(2 * std::numbers::pi * (minute % 1440) / 1440);
      SendRequests(requests_per_minute_ * scenario_.step_minutes * cycle * surge *
                   std::exp(0.03 * dice_.Normal()));
      Answer(step, minute);
    }
    std::erase_if(result_.errors, [](const ServiceErrors& logged) {
      return std::ranges::all_of(logged.counts, [](float count) { return count == 0; });
    });
    return std::move(result_);
  }

 private:
  // The first two tracks are the calls from outside and the business metric.
  void BuildSystem() {
    SimulatorDice dice(scenario_.seed);
    requests_per_minute_ = dice.Between(600, 6000);
    result_.tracks = {{"", SimulatedServiceName(0)}, {"", SimulatedServiceName(0), true}};
    const auto connect = [&](int caller, int callee, double calls_per_request) {
      services_[caller].out.push_back({callee, calls_per_request, result_.tracks.size()});
      result_.tracks.push_back({SimulatedServiceName(caller), SimulatedServiceName(callee)});
      result_.tracks.back().cells.reserve(scenario_.steps);
    };
    for (int id = 0; id < scenario_.services; ++id) {
      SimulatedService& service = services_[id];
      service.own_ms = std::exp(dice.Between(std::log(2), std::log(60)));
      service.wander = dice.Between(0.02, 0.12);
      service.error_rate = dice.Chance(0.5) ? dice.Between(0, 0.003) : 0;
      service.logs_per_minute = dice.Chance(0.5) ? dice.Between(0, 8) : 0;
      for (const uint64_t category : {1, 2}) {
        result_.errors.push_back(
            {SimulatedServiceName(id), category, MetricSeries(scenario_.steps)});
      }
      if (id == 0) continue;
      const int parent = std::max(0, (id - 1) / 3 - dice.Below(2));
      connect(parent, id, dice.Between(0.3, 1));
      const int other = dice.Below(id);
      if (dice.Chance(0.4) && other != parent) connect(other, id, dice.Between(0.05, 0.3));
      if (dice.Chance(0.15) && scenario_.cycles) connect(id, parent, 0.02);
    }
    for (int id = scenario_.services - 1; id >= 0; --id) {
      SimulatedService& service = services_[id];
      service.usual_ms = service.own_ms;
      for (const SimulatedEdge& edge : service.out) {
        service.usual_ms += edge.calls_per_request * services_[edge.callee].usual_ms;
      }
      service.latency_ms = service.usual_ms;
    }
  }

  // Returns the factor on the calls from outside.
  double ApplyFaults(int steps_left) {
    for (SimulatedService& service : services_) {
      service.effect = {};
      if (steps_left <= 3 || !dice_.Chance(0.003)) continue;
      service.effect = {.added_ms = service.own_ms, .failing = 0.01};
    }
    double surge = 1;
    for (const SimulatedFault& fault : scenario_.faults) {
      if (steps_left > fault.steps || steps_left <= fault.healed_steps) continue;
      FaultEffect& effect = services_[fault.service].effect;
      const double delay_ms = 3 * fault.size * services_[fault.service].usual_ms;
      switch (fault.kind) {
        case FaultKind::kSlow:
          effect.added_ms += delay_ms;
          break;
        case FaultKind::kBuildUp:
          effect.added_ms += delay_ms * (fault.steps - steps_left + 1) / fault.steps;
          break;
        case FaultKind::kStarved:
          effect.added_ms += delay_ms / 3;
          effect.added_ms_per_call += delay_ms / 3;
          break;
        case FaultKind::kErrors:
          effect.failing += 0.1 * fault.size;
          break;
        case FaultKind::kEarlyReturn:
          effect.returning = std::min(1.0, 0.7 * fault.size);
          break;
        case FaultKind::kLogsOnly:
          effect.new_logs += 20 * fault.size;
          break;
        case FaultKind::kSurge:
          surge += 2 * fault.size;
          break;
      }
    }
    return surge;
  }

  void SendRequests(double from_outside) {
    for (SimulatedService& service : services_) service.requests = 0;
    services_[0].requests = dice_.Count(from_outside);
    for (int id = 0; id < scenario_.services; ++id) {
      SimulatedService& service = services_[id];
      for (SimulatedEdge& edge : service.out) {
        edge.requests =
            dice_.Count(service.requests * edge.calls_per_request * (1 - service.effect.returning));
        if (edge.callee > id) services_[edge.callee].requests += edge.requests;
      }
    }
  }

  // Stores one row, and returns its total time.
  double Record(size_t track, int32_t minute, double requests, const SimulatedService& callee,
                double added_ms) {
    if (requests == 0) return 0;
    const double sampling = std::exp(0.6 / std::sqrt(requests) * dice_.Normal());
    const double total_ms = requests * (callee.latency_ms * sampling + added_ms);
    const double errors =
        std::min(requests, dice_.Count(requests * (callee.error_rate + callee.failing)));
    if (scenario_.gap_share == 0 || !dice_.Chance(scenario_.gap_share)) {
      result_.tracks[track].cells.push_back(
          {minute, static_cast<float>(requests), static_cast<float>(errors),
           static_cast<float>(requests), static_cast<float>(total_ms)});
    }
    return total_ms;
  }

  // Callees answer first. A call back to a lower number sees that service as it was a step ago.
  void Answer(int step, int32_t minute) {
    for (int id = scenario_.services - 1; id >= 0; --id) {
      SimulatedService& service = services_[id];
      const FaultEffect& effect = service.effect;
      service.drift = 0.6 * service.drift + 0.8 * service.wander * dice_.Normal();
      service.latency_ms = service.own_ms * std::exp(service.drift) + effect.added_ms;
      service.failing = effect.failing;
      for (const SimulatedEdge& edge : service.out) {
        const SimulatedService& callee = services_[edge.callee];
        const double per_request = 1 / std::max(1.0, service.requests);
        service.latency_ms += per_request * Record(edge.track, minute, edge.requests, callee,
                                                   effect.added_ms_per_call);
        service.failing += per_request * edge.requests * callee.failing;
      }
      service.failing = std::min(1.0, service.failing);
      const double minutes = scenario_.step_minutes;
      const double burst = std::exp(0.3 * dice_.Normal());
      result_.errors[2 * id].counts[step] = dice_.Count(service.logs_per_minute * minutes * burst);
      result_.errors[2 * id + 1].counts[step] = dice_.Count(effect.new_logs * minutes);
    }
    const SimulatedService& entry = services_[0];
    Record(0, minute, entry.requests, entry, 0);
    // Users who fail or wait buy less.
    const double buying =
        0.2 * (1 - entry.failing) * std::min(1.0, entry.usual_ms / entry.latency_ms);
    result_.tracks[1].cells.push_back(
        {minute, static_cast<float>(dice_.Count(entry.requests * buying))});
  }

  const Scenario& scenario_;
  std::vector<SimulatedService> services_;
  double requests_per_minute_ = 0;
  SimulatorDice dice_;
  Simulation result_;
};

}  // namespace

std::string SimulatedServiceName(int service) { return absl::StrCat("service-", service); }

Simulation Simulate(const Scenario& scenario) { return Simulator(scenario).Run(); }

}  // namespace errsift
