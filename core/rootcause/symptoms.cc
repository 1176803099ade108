#include "core/rootcause/symptoms.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"

namespace errsift {
namespace {

// How bad each event is, where 1 is making one request to the entry take twice as long. A logged
// error may have been handled, and a call more or less may be no fault at all.
constexpr double kFailureHarm = 5;
constexpr double kLoggedErrorHarm = 2;
constexpr double kChangedCallsHarm = 0.1;

// The smallest changes that matter, however certain they are.
constexpr double kLeastSlowdown = 1.2;
constexpr double kLeastEntrySlowdown = 1.1;
constexpr double kLeastTrafficChange = 1.5;
constexpr double kLeastTrafficShare = 0.2;  // of the entry's requests
constexpr RateRule kFailureRule{.least_ratio = 1.5};
constexpr RateRule kLogRule{.least_ratio = 2, .pause_steps = 1};
// Counts alone need two steps, because senders deliver the newest one at different times.
constexpr RateRule kSkipRule{.least_ratio = 0.75, .least_steps = 2};
constexpr RateRule kStormRule{.least_ratio = 2, .least_steps = 2};
constexpr int kLeastLullSteps = 2;

// Traffic follows the time of day. So it is compared only with the recent past, and a change must
// be sudden: this much within three steps.
constexpr int kTrafficMinutes = 90;
constexpr int kLeastTrafficSteps = 16;
constexpr double kLeastTrafficJump = 1.3;

constexpr double kLeastSurprise = 1;

bool IsWorthKeeping(const std::optional<Shift>& shift) {
  return shift && shift->surprise >= kLeastSurprise;
}

template <typename ValueAt>
MetricSeries ByStep(size_t steps, ValueAt value_at) {
  MetricSeries values(steps);
  for (size_t step = 0; step < steps; ++step) values[step] = static_cast<float>(value_at(step));
  return values;
}

MetricSeries FieldOf(const FlowSeries& flows, float Flow::*field) {
  return ByStep(flows.size(), [&](size_t t) { return flows[t].*field; });
}

// The logarithm of how many times its usual time a flow took, given its excess.
float LogSlowdown(const Flow& flow, float excess_ms) {
  return flow.usual_ms > 0 ? std::log(std::max(0.2F, 1 + excess_ms / flow.usual_ms)) : kGap;
}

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

// The first step in which logs were collected. When several services all begin to log at once,
// collection began there. Otherwise the silence before was real.
size_t FirstLoggedStep(std::span<const ServiceErrors> errors) {
  const auto first_of = [](const ServiceErrors& logged) -> size_t {
    return std::ranges::find_if(logged.counts, [](float count) { return count > 0; }) -
           logged.counts.begin();
  };
  size_t first = SIZE_MAX;
  for (const ServiceErrors& logged : errors) first = std::min(first, first_of(logged));
  std::set<std::string_view> early;
  for (const ServiceErrors& logged : errors) {
    if (first_of(logged) <= first + 1) early.insert(logged.service);
    if (early.size() == 3) return first;
  }
  return 0;
}

CategoryEvidence CategoryOf(const ServiceErrors& logged, const Shift& shift) {
  CategoryEvidence category{.category = logged.category};
  for (const float count : std::span(logged.counts).last(shift.steps)) category.count += count;
  category.expected_count = category.count * shift.baseline / shift.observed;
  return category;
}

bool Jumps(std::span<const float> logs) {
  MetricSeries known(logs.begin(), logs.end());
  std::erase_if(known, IsGap);
  for (size_t t = 3; t < known.size(); ++t) {
    if (known[t] - known[t - 3] >= std::log(kLeastTrafficJump)) return true;
  }
  return false;
}

class SymptomFinder {
 public:
  SymptomFinder(WalkedGraph& graph, const EntryHealth& entry)
      : graph_(graph), entry_(entry), steps_(graph.frame().steps) {}

  void CheckCalls(int service) {
    const FlowSeries in = graph_.Sum(graph_.service(service).in);
    const FlowSeries out = CalleeFlows(service);
    CheckLatency(service, in, out);
    CheckFailures(service, in, out);
    CheckFanOut(service, in);
  }

  void CheckLogs(std::span<const ServiceErrors> errors) {
    const size_t first = FirstLoggedStep(errors);
    absl::flat_hash_map<int, MetricSeries> exposures;
    for (const ServiceErrors& logged : errors) {
      const int service = graph_.Find(logged.service);
      if (service == WalkedGraph::kOutside || graph_.service(service).rank < 0) continue;
      MetricSeries& exposure = exposures[service];
      if (exposure.empty()) {
        // Some errors come with requests and some with time, so exposure is half of each.
        exposure = FieldOf(graph_.Sum(graph_.service(service).in), &Flow::requests);
        const double mean = std::max(1.0, MomentsOf(exposure).mean);
        for (size_t t = 0; t < steps_; ++t) exposure[t] = t < first ? 0 : (exposure[t] + mean) / 2;
      }
      const std::optional<Shift> shift = FindRateShift(logged.counts, exposure, kLogRule);
      if (!IsWorthKeeping(shift)) continue;
      const CategoryEvidence category = CategoryOf(logged, *shift);
      const double step_minutes = graph_.frame().step_minutes;
      const double minutes = shift->steps * step_minutes;
      symptoms_.push_back(
          {service,
           SymptomKind::kLogging,
           *shift,
           CountHarm(logged.counts, exposure, *shift, kLoggedErrorHarm),
           {"logged errors of one category", "per minute", category.expected_count / minutes,
            category.count / minutes, shift->deviation,
            ByStep(steps_,
                   [&](size_t t) { return t < first ? kGap : logged.counts[t] / step_minutes; })},
           category});
    }
  }

  // Follows each change in the traffic into the entry up to the callers where it begins.
  void CheckTraffic(SymptomKind kind) {
    struct Visit {
      Symptom symptom;  // of the edge that led here
      int previous;     // the visit one call nearer the entry, or -1
    };
    std::vector<Visit> visits;
    absl::flat_hash_set<int> visited = {graph_.entry()};
    const auto visit_callers = [&](int callee, int previous) {
      graph_.ReadCallers(callee);
      bool explained = false;
      for (const int id : graph_.service(callee).in) {
        std::optional<Symptom> symptom = TrafficSymptom(graph_.edge(id), kind);
        if (!symptom) continue;
        const int caller = graph_.edge(id).caller;
        if (previous < 0) {
          const double share = MomentsOf(std::span(symptom->harm).last(symptom->shift.steps)).mean;
          if (share < kLeastTrafficShare) continue;
          if (caller == WalkedGraph::kOutside) {
            symptom->chain = {callee};
            symptoms_.push_back(*std::move(symptom));
            continue;
          }
        } else {
          symptom->harm = visits[previous].symptom.harm;
        }
        if (caller == WalkedGraph::kOutside || !visited.insert(caller).second) continue;
        visits.push_back({*std::move(symptom), previous});
        explained = true;
      }
      return explained;
    };
    visit_callers(graph_.entry(), -1);
    for (int next = 0; next < std::ssize(visits); ++next) {
      if (visit_callers(visits[next].symptom.service, next)) continue;
      Symptom symptom = visits[next].symptom;
      for (int i = next; i >= 0; i = visits[i].previous) {
        symptom.chain.push_back(visits[i].symptom.service);
      }
      symptom.chain.push_back(graph_.entry());
      symptoms_.push_back(std::move(symptom));
    }
  }

  std::vector<Symptom> Finish() && { return std::move(symptoms_); }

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

  MetricSeries CountHarm(const MetricSeries& counts, const MetricSeries& exposures,
                         const Shift& shift, double harm_each) const {
    return ByStep(steps_, [&](size_t t) {
      const double excess = counts[t] - shift.baseline * exposures[t];
      return exposures[t] > 0 ? excess * harm_each / entry_.requests : kGap;
    });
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
                         CountHarm(failures, requests, *shift, kFailureHarm),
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
                CountHarm(calls, requests, *shift, skipped ? -harm_each : harm_each),
                RateEvidence(
                    absl::StrCat("calls to ", graph_.service(edge.callee).name, " per request"), "",
                    1, *shift, calls, requests)};
      }
    }
    if (best) symptoms_.push_back(*std::move(best));
  }

  std::optional<Symptom> TrafficSymptom(const WalkedGraph::Edge& edge, SymptomKind kind) const {
    const double sign = kind == SymptomKind::kSurge ? 1 : -1;
    // A caller that was rare or absent has no gaps, only steps without calls.
    const float missing = edge.regular() ? kGap : 0;
    const MetricSeries requests = ByStep(
        steps_, [&](size_t t) { return edge.series[t].seen ? edge.series[t].requests : missing; });
    const double usual = 1 + edge.usual_requests * (edge.regular() ? 1 : edge.presence);
    MetricSeries logs =
        ByStep(steps_, [&](size_t t) { return sign * std::log((1 + requests[t]) / usual); });
    const size_t length = std::min<size_t>(
        steps_, std::max(kLeastTrafficSteps, kTrafficMinutes / graph_.frame().step_minutes));
    const std::span recent = std::span(logs).last(length);
    const float level = MedianOf(recent.first(length / 3));
    const float offset = IsGap(level) ? 0 : level;
    for (float& value : recent) value -= offset;
    const std::optional<Shift> shift =
        FindLevelShift(recent, MetricSeries(length, static_cast<float>(usual)), kLeastTrafficChange,
                       kind == SymptomKind::kLull ? kLeastLullSteps : 1);
    if (!shift || shift->surprise < kClearSurprise || !Jumps(recent)) return std::nullopt;
    const double baseline = std::max(0.0, usual * std::exp(sign * (offset + shift->baseline)) - 1);
    const double minutes = graph_.frame().step_minutes;
    const bool outside = edge.caller == WalkedGraph::kOutside;
    return Symptom{
        outside ? edge.callee : edge.caller,
        kind,
        *shift,
        ByStep(steps_, [&](size_t t) { return sign * (requests[t] - baseline) / entry_.requests; }),
        {outside ? "calls from outside" : "calls to " + graph_.service(edge.callee).name,
         "per minute", baseline / minutes,
         MomentsOf(std::span(requests).last(shift->steps)).mean / minutes, shift->deviation,
         ByStep(steps_, [&](size_t t) { return requests[t] / minutes; })}};
  }

  WalkedGraph& graph_;
  const EntryHealth& entry_;
  const size_t steps_;
  absl::flat_hash_map<int, FlowSeries> flows_through_;
  std::vector<Symptom> symptoms_;
};

}  // namespace

double UsualLatencyMs(const FlowSeries& flows) {
  double requests = 0, total_ms = 0;
  for (const Flow& flow : flows) {
    requests += flow.timed_requests;
    total_ms += flow.usual_ms;
  }
  return requests > 0 ? total_ms / requests : 0;
}

EntryHealth CheckEntry(const WalkedGraph& graph) {
  const WalkedGraph::Service& entry = graph.service(graph.entry());
  const auto is_known = [&](int edge) { return graph.edge(edge).known; };
  // If nothing measures the calls into the entry, those that it makes stand in for them.
  const FlowSeries flows =
      graph.Sum(std::ranges::any_of(entry.in, is_known) ? entry.in : entry.out);
  const size_t steps = flows.size();
  const MetricSeries requests = FieldOf(flows, &Flow::requests);
  EntryHealth health;
  health.requests = std::max(1.0, MomentsOf(requests).mean);
  health.total_ms = health.requests * std::max(1e-3, UsualLatencyMs(flows));
  health.delay_harm = ByStep(steps, [&](size_t t) {
    return flows[t].timed_requests > 0 ? flows[t].excess_ms / health.total_ms : kGap;
  });
  health.error_harm = ByStep(steps, [&](size_t t) {
    return requests[t] > 0 ? kFailureHarm * flows[t].excess_errors / health.requests : kGap;
  });
  health.delay = FindLevelShift(
      ByStep(steps, [&](size_t t) { return LogSlowdown(flows[t], flows[t].excess_ms); }),
      FieldOf(flows, &Flow::timed_requests), kLeastEntrySlowdown);
  health.errors = FindRateShift(FieldOf(flows, &Flow::errors), requests, kFailureRule);
  return health;
}

std::vector<Symptom> FindSymptoms(WalkedGraph& graph, const EntryHealth& entry,
                                  std::span<const ServiceErrors> errors) {
  SymptomFinder finder(graph, entry);
  for (const int service : graph.downstream()) finder.CheckCalls(service);
  finder.CheckLogs(errors);
  finder.CheckTraffic(SymptomKind::kSurge);
  finder.CheckTraffic(SymptomKind::kLull);
  return std::move(finder).Finish();
}

std::vector<CategoryEvidence> GrowingCategories(const std::string& service,
                                                std::span<const ServiceErrors> errors) {
  const size_t first = FirstLoggedStep(errors);
  std::vector<CategoryEvidence> categories;
  for (const ServiceErrors& logged : errors) {
    if (logged.service != service) continue;
    const MetricSeries exposure =
        ByStep(logged.counts.size(), [&](size_t t) { return t >= first; });
    const std::optional<Shift> shift = FindRateShift(logged.counts, exposure, kLogRule);
    if (shift && shift->surprise >= kClearSurprise) {
      categories.push_back(CategoryOf(logged, *shift));
    }
  }
  std::ranges::stable_sort(categories, std::greater(), &CategoryEvidence::count);
  categories.resize(std::min(categories.size(), kMaxEvidence));
  return categories;
}

}  // namespace errsift
