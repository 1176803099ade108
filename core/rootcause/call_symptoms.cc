#include "core/rootcause/call_symptoms.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"

namespace errsift {
namespace {

// Small beside kFailureHarm, as a call more or less may be no fault at all.
constexpr double kChangedCallsHarm = 0.1;

// The smallest changes that matter, however certain they are.
constexpr double kLeastSlowdown = 1.2;
// Counts alone need two steps, because senders deliver the newest one at different times.
constexpr RateRule kSkipRule{.least_ratio = 0.75, .least_steps = 2};
constexpr RateRule kStormRule{.least_ratio = 2, .least_steps = 2};

bool IsFaster(const Flow& flow) { return flow.excess_ms < -0.3F * flow.usual_ms; }

// The part of `total` left when its callees' `part` is taken away. Calls made in parallel can add
// up to more than the total, but they cannot explain more than all of it. The two are
// measured apart, so the callees get the benefit of a tenth.
float Unexplained(float total, float part) {
  return total - std::clamp(1.1F * part, std::min(0.0F, total), std::max(0.0F, total));
}

MetricEvidence RateEvidence(std::string metric, std::string unit, double scale, const Shift& shift,
                            const MetricSeries& counts, const MetricSeries& exposures) {
  return {std::move(metric),
          std::move(unit),
          shift.baseline * scale,
          shift.observed * scale,
          shift.deviation,
          ByStep(counts.size(), [&](size_t t) {
            return exposures[t] > 0 ? scale * counts[t] / exposures[t] : kGap;
          })};
}

class CallChecker {
 public:
  CallChecker(const WalkedGraph& graph, const EntryHealth& entry, std::vector<Symptom>& symptoms)
      : graph_(graph), entry_(entry), steps_(graph.frame().steps), symptoms_(symptoms) {}

  void Check(int service) {
    const FlowSeries in = graph_.Sum(graph_.service(service).in);
    const FlowSeries out = CalleeFlows(service);
    CheckLatency(service, in, out);
    CheckFailures(service, in, out);
    CheckFanOut(service, in);
  }

 private:
  // The flows to a service's callees. Where a regular edge has a gap, its excess is taken to be
  // what the callee's other callers saw or, failing that, what the callee's own callees added.
  FlowSeries CalleeFlows(int service) {
    const std::vector<int>& edges = graph_.service(service).out;
    FlowSeries flows = graph_.Sum(edges);
    if (std::ranges::none_of(flows, &Flow::incomplete)) return flows;
    for (const int id : edges) {
      const WalkedGraph::Edge& edge = graph_.edge(id);
      if (!edge.regular() || std::ranges::all_of(edge.series, &CallSample::seen)) continue;
      const FlowSeries& known = FlowsThrough(edge.callee);
      for (size_t t = 0; t < steps_; ++t) {
        if (edge.series[t].seen || known[t].requests == 0) continue;
        const float share = edge.usual_requests / known[t].requests;
        flows[t].excess_ms += share * known[t].excess_ms;
        flows[t].excess_errors += share * known[t].excess_errors;
      }
    }
    return flows;
  }

  const FlowSeries& FlowsThrough(int id) {
    FlowSeries& flows = flows_through_[id];
    if (!flows.empty()) return flows;
    const WalkedGraph::Service& service = graph_.service(id);
    flows = graph_.Sum(service.in);
    const FlowSeries out = graph_.Sum(service.out);
    float usual_requests = 0;
    for (const int edge : service.in) usual_requests += graph_.edge(edge).usual_requests;
    for (size_t t = 0; t < steps_; ++t) {
      if (flows[t].requests > 0) continue;
      flows[t] = out[t];
      flows[t].requests = usual_requests;
    }
    return flows;
  }

  void CheckLatency(int service, const FlowSeries& in, const FlowSeries& out) {
    const MetricSeries logs = ByStep(steps_, [&](size_t t) {
      return LogSlowdown(in[t], Unexplained(in[t].excess_ms, out[t].excess_ms));
    });
    const std::optional<Shift> shift =
        FindLevelShift(logs, FieldOf(in, &Flow::timed_requests), kLeastSlowdown);
    if (!IsWorthKeeping(shift)) return;
    const double usual_ms = UsualLatencyMs(in);
    const double baseline = std::exp(shift->baseline);
    MetricSeries latency = ByStep(steps_, [&](size_t t) { return usual_ms * std::exp(logs[t]); });
    const double observed = MomentsOf(std::span(latency).last(shift->steps)).mean;
    symptoms_.push_back({service,
                         SymptomKind::kSlow,
                         *shift,
                         ByStep(steps_,
                                [&](size_t t) {
                                  return (std::exp(logs[t]) - baseline) * in[t].usual_ms /
                                         entry_.total_ms;
                                }),
                         {"own latency", "ms", usual_ms * baseline, observed, shift->deviation,
                          std::move(latency)}});
  }

  void CheckFailures(int service, const FlowSeries& in, const FlowSeries& out) {
    const MetricSeries failures = ByStep(steps_, [&](size_t t) {
      // Caller and callee count the same failures a little differently, so allow for that.
      const float below = PositivePart(out[t].excess_errors);
      const float inherited = std::min(below + 2 * std::sqrt(below), in[t].excess_errors);
      return PositivePart(in[t].errors - PositivePart(inherited));
    });
    const MetricSeries requests = FieldOf(in, &Flow::requests);
    const std::optional<Shift> shift = FindRateShift(failures, requests, kFailureRule);
    if (!IsWorthKeeping(shift)) return;
    symptoms_.push_back({service, SymptomKind::kFailing, *shift,
                         CountHarm(entry_, failures, requests, *shift, kFailureHarm),
                         RateEvidence("own error rate", "%", 100, *shift, failures, requests)});
  }

  // Keeps the service's one most surprising change in calls per request.
  void CheckFanOut(int service, const FlowSeries& in) {
    const std::vector<int>& edges = graph_.service(service).out;
    if (edges.empty()) return;
    double usual_calls = 0;
    for (const int id : edges) usual_calls += graph_.edge(id).usual_requests;
    const double fan_out = usual_calls / MomentsOf(FieldOf(in, &Flow::requests)).mean;
    RateRule skip_rule = kSkipRule;
    if (IsFaster(in.back())) skip_rule.least_steps = 1;
    std::optional<Symptom> best;
    for (const int id : edges) {
      const WalkedGraph::Edge& edge = graph_.edge(id);
      if (!edge.known) continue;
      const MetricSeries calls = ByStep(steps_, [&](size_t t) { return edge.series[t].requests; });
      const MetricSeries requests = ByStep(steps_, [&](size_t t) {
        // A missing row means no calls only if the service got faster too. Else it is a gap.
        return !in[t].incomplete && (edge.series[t].seen || IsFaster(in[t])) ? in[t].requests : 0;
      });
      for (const RateRule& rule : {skip_rule, kStormRule}) {
        const std::optional<Shift> shift = FindRateShift(calls, requests, rule);
        if (!IsWorthKeeping(shift) || (best && best->shift.surprise >= shift->surprise)) continue;
        const bool skipped = rule.least_ratio < 1;
        const double harm_each = kChangedCallsHarm / std::max({fan_out, shift->baseline, 1e-3});
        best = {service, skipped ? SymptomKind::kSkippedCalls : SymptomKind::kExtraCalls, *shift,
                CountHarm(entry_, calls, requests, *shift, skipped ? -harm_each : harm_each),
                RateEvidence(
                    absl::StrCat("calls to ", graph_.service(edge.callee).name, " per request"), "",
                    1, *shift, calls, requests)};
      }
    }
    if (best) symptoms_.push_back(*std::move(best));
  }

  const WalkedGraph& graph_;
  const EntryHealth& entry_;
  const size_t steps_;
  std::vector<Symptom>& symptoms_;
  absl::flat_hash_map<int, FlowSeries> flows_through_;
};

}  // namespace

void FindCallSymptoms(const WalkedGraph& graph, const EntryHealth& entry,
                      std::vector<Symptom>& symptoms) {
  CallChecker checker(graph, entry, symptoms);
  for (const int service : graph.downstream()) checker.Check(service);
}

}  // namespace errsift
