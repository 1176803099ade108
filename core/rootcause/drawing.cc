#include "core/rootcause/drawing.h"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

namespace errsift {
namespace {

// More than this cannot be read on a screen.
constexpr size_t kMaxDrawnEdges = 300;

EdgeFigures FiguresOf(std::span<const CallSample> samples, int step_minutes) {
  CallSum sum;
  for (const CallSample& sample : samples) sum.Add(sample);
  const CallSample total = sum.total();
  if (total.requests == 0) return {};
  const auto steps = static_cast<double>(std::ranges::count(samples, true, &CallSample::seen));
  return {total.requests / steps / step_minutes, total.errors / total.requests,
          IsGap(total.latency_ms) ? 0 : total.latency_ms};
}

}  // namespace

void DrawCallGraph(const CallStore& store, Verdict& verdict) {
  const StepFrame& frame = verdict.frame;
  const int recent =
      verdict.candidates.empty() ? 1 : std::min(verdict.candidates.front().steps, frame.steps);
  std::set<std::pair<std::string, std::string>> drawn;
  const auto draw = [&](const std::string& caller, const std::string& callee, AnomalyType anomaly) {
    if (verdict.edges_truncated || !drawn.emplace(caller, callee).second) return;
    verdict.edges_truncated = verdict.edges.size() == kMaxDrawnEdges;
    if (verdict.edges_truncated) return;
    const CallSeries series = store.Read(caller, callee, frame);
    const std::span samples(series);
    verdict.edges.push_back({caller, callee, anomaly,
                             FiguresOf(samples.last(recent), frame.step_minutes),
                             FiguresOf(samples.first(frame.steps - recent), frame.step_minutes)});
  };

  for (const CauseCandidate& candidate : verdict.candidates) {
    const std::vector<std::string>& chain = candidate.chain;
    for (size_t i = chain.size() - 1; i > 0; --i) {
      const bool calls_down =
          candidate.anomaly == AnomalyType::kTraffic &&
          std::ranges::any_of(store.Read(chain[i - 1], chain[i], frame), &CallSample::seen);
      draw(chain[calls_down ? i - 1 : i], chain[calls_down ? i : i - 1], candidate.anomaly);
    }
  }
  for (const std::string& caller : store.Callers(verdict.entry, frame)) {
    draw(caller, verdict.entry, AnomalyType::kNone);
  }
  std::vector<std::string> queue = {verdict.entry};
  std::set<std::string> queued = {verdict.entry};
  for (size_t next = 0; next < queue.size() && !verdict.edges_truncated; ++next) {
    for (const std::string& callee : store.Callees(queue[next], frame)) {
      draw(queue[next], callee, AnomalyType::kNone);
      if (queued.insert(callee).second) queue.push_back(callee);
    }
  }
}

}  // namespace errsift
