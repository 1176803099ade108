#include "core/rootcause/entry_health.h"

#include <algorithm>

namespace errsift {
namespace {

// The smallest change that matters, however certain it is.
constexpr double kLeastEntrySlowdown = 1.1;

}  // namespace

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

MetricSeries CountHarm(const EntryHealth& entry, const MetricSeries& counts,
                       const MetricSeries& exposures, const Shift& shift, double harm_each) {
  return ByStep(counts.size(), [&](size_t t) {
    const double excess = counts[t] - shift.baseline * exposures[t];
    return exposures[t] > 0 ? excess * harm_each / entry.requests : kGap;
  });
}

}  // namespace errsift
