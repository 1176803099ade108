#include "core/rootcause/traffic_symptoms.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "absl/container/flat_hash_set.h"

namespace errsift {
namespace {

// The smallest changes that matter, however certain they are.
constexpr double kLeastTrafficChange = 1.5;
constexpr double kLeastTrafficShare = 0.2;  // of the entry's requests
// Senders deliver the newest step at different times.
constexpr int kLeastLullSteps = 2;

// Traffic follows the time of day. So it is compared only with the recent past, and a change must
// be sudden: this much within three steps.
constexpr int kTrafficMinutes = 90;
constexpr int kLeastTrafficSteps = 16;
constexpr double kLeastTrafficJump = 1.3;

bool Jumps(std::span<const float> logs) {
  MetricSeries known(logs.begin(), logs.end());
  std::erase_if(known, IsGap);
  for (size_t t = 3; t < known.size(); ++t) {
    if (known[t] - known[t - 3] >= std::log(kLeastTrafficJump)) return true;
  }
  return false;
}

std::optional<Symptom> TrafficSymptom(const WalkedGraph& graph, const EntryHealth& entry,
                                      const WalkedGraph::Edge& edge, SymptomKind kind) {
  const size_t steps = edge.series.size();
  const double sign = kind == SymptomKind::kSurge ? 1 : -1;
  // A caller that was rare or absent has no gaps, only steps without calls.
  const float missing = edge.regular() ? kGap : 0;
  const MetricSeries requests = ByStep(
      steps, [&](size_t t) { return edge.series[t].seen ? edge.series[t].requests : missing; });
  const double usual = 1 + edge.usual_requests * (edge.regular() ? 1 : edge.presence);
  MetricSeries logs =
      ByStep(steps, [&](size_t t) { return sign * std::log((1 + requests[t]) / usual); });
  const size_t length = std::min<size_t>(
      steps, std::max(kLeastTrafficSteps, kTrafficMinutes / graph.frame().step_minutes));
  const std::span recent = std::span(logs).last(length);
  const float level = MedianOf(recent.first(length / 3));
  const float offset = IsGap(level) ? 0 : level;
  for (float& value : recent) value -= offset;
  const std::optional<Shift> shift =
      FindLevelShift(recent, MetricSeries(length, static_cast<float>(usual)), kLeastTrafficChange,
                     kind == SymptomKind::kLull ? kLeastLullSteps : 1);
  if (!shift || shift->surprise < kClearSurprise || !Jumps(recent)) return std::nullopt;
  const double baseline = std::max(0.0, usual * std::exp(sign * (offset + shift->baseline)) - 1);
  const double minutes = graph.frame().step_minutes;
  const bool outside = edge.caller == WalkedGraph::kOutside;
  return Symptom{
      outside ? edge.callee : edge.caller,
      kind,
      *shift,
      ByStep(steps, [&](size_t t) { return sign * (requests[t] - baseline) / entry.requests; }),
      {outside ? "calls from outside" : "calls to " + graph.service(edge.callee).name, "per minute",
       baseline / minutes, MomentsOf(std::span(requests).last(shift->steps)).mean / minutes,
       shift->deviation, ByStep(steps, [&](size_t t) { return requests[t] / minutes; })}};
}

}  // namespace

void FindTrafficSymptoms(WalkedGraph& graph, const EntryHealth& entry, SymptomKind kind,
                         std::vector<Symptom>& symptoms) {
  struct Visit {
    Symptom symptom;  // of the edge that led here
    int previous;     // the visit one call nearer the entry, or -1
  };
  std::vector<Visit> visits;
  absl::flat_hash_set<int> visited = {graph.entry()};
  const auto visit_callers = [&](int callee, int previous) {
    graph.ReadCallers(callee);
    bool explained = false;
    for (const int id : graph.service(callee).in) {
      std::optional<Symptom> symptom = TrafficSymptom(graph, entry, graph.edge(id), kind);
      if (!symptom) continue;
      const int caller = graph.edge(id).caller;
      if (previous < 0) {
        const double share = MomentsOf(std::span(symptom->harm).last(symptom->shift.steps)).mean;
        if (share < kLeastTrafficShare) continue;
        if (caller == WalkedGraph::kOutside) {
          symptom->chain = {callee};
          symptoms.push_back(*std::move(symptom));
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
  visit_callers(graph.entry(), -1);
  for (int next = 0; next < std::ssize(visits); ++next) {
    if (visit_callers(visits[next].symptom.service, next)) continue;
    Symptom symptom = visits[next].symptom;
    for (int i = next; i >= 0; i = visits[i].previous) {
      symptom.chain.push_back(visits[i].symptom.service);
    }
    symptom.chain.push_back(graph.entry());
    symptoms.push_back(std::move(symptom));
  }
}

}  // namespace errsift
