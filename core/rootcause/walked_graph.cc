#include "core/rootcause/walked_graph.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/rootcause/shift.h"

namespace errsift {
namespace {

// What is usual comes from the first half of an edge's rows, so a long fault does not taint it.
void LearnUsual(WalkedGraph::Edge& edge) {
  const int steps = static_cast<int>(edge.series.size());
  const auto history = std::span(edge.series).first(std::max(kLeastBaselineSteps, steps - 3));
  const auto rows = std::ranges::count(history, true, &CallSample::seen);
  if (rows == 0) return;
  const size_t wanted = std::min(rows, std::max<ptrdiff_t>(kLeastBaselineSteps, (rows + 1) / 2));
  MetricSeries requests, latencies;
  requests.reserve(wanted);
  latencies.reserve(wanted);
  CallSum sum;
  size_t spanned = 0;
  while (requests.size() < wanted) {
    const CallSample& sample = history[spanned++];
    if (!sample.seen) continue;
    requests.push_back(sample.requests);
    latencies.push_back(sample.latency_ms);
    sum.Add(sample);
  }
  const CallSample total = sum.total();
  edge.known = true;
  edge.usual_requests = total.requests / static_cast<float>(wanted);
  edge.usual_ms = MedianOf(latencies);
  edge.usual_error_rate = total.requests > 0 ? total.errors / total.requests : 0;
  edge.presence = static_cast<float>(wanted) / static_cast<float>(spanned);
}

bool SameFigures(const CallSeries& a, const CallSeries& b) {
  return std::ranges::equal(a, b, [](const CallSample& x, const CallSample& y) {
    return x.requests == y.requests && x.errors == y.errors &&
           (x.latency_ms == y.latency_ms || (IsGap(x.latency_ms) && IsGap(y.latency_ms)));
  });
}

// Steady edges can be equal by chance, but not ones whose counts and latencies keep changing.
bool KeepsChanging(const CallSeries& series) {
  int changes = 0;
  for (size_t i = 1; i < series.size(); ++i) {
    changes += series[i].requests != series[i - 1].requests &&
               series[i].latency_ms != series[i - 1].latency_ms;
  }
  return changes >= 4;
}

}  // namespace

MetricSeries FieldOf(const FlowSeries& flows, float Flow::* field) {
  return ByStep(flows.size(), [&](size_t t) { return flows[t].*field; });
}

double UsualLatencyMs(const FlowSeries& flows) {
  double requests = 0, total_ms = 0;
  for (const Flow& flow : flows) {
    requests += flow.timed_requests;
    total_ms += flow.usual_ms;
  }
  return requests > 0 ? total_ms / requests : 0;
}

float LogSlowdown(const Flow& flow, float excess_ms) {
  return flow.usual_ms > 0 ? std::log(std::max(0.2F, 1 + excess_ms / flow.usual_ms)) : kGap;
}

WalkedGraph::WalkedGraph(const CallStore& store, const StepFrame& frame, const std::string& entry)
    : store_(store), frame_(frame) {
  const auto reach = [&](const std::string& name) {
    const int id = Intern(name);
    if (services_[id].rank >= 0) return;
    services_[id].rank = static_cast<int>(downstream_.size());
    downstream_.push_back(id);
    ReadEdgesInto(id);
  };
  reach(entry);
  for (size_t next = 0; next < downstream_.size(); ++next) {  // NOLINT: the vector grows
    for (const std::string& callee : store.Callees(services_[downstream_[next]].name, frame)) {
      reach(callee);
    }
  }
  ShareCopiedFigures();
  for (Edge& edge : edges_) LearnUsual(edge);
}

int WalkedGraph::Intern(const std::string& name) {
  const auto [found, added] = ids_.try_emplace(name, static_cast<int>(services_.size()));
  if (added) services_.push_back({.name = name});
  return found->second;
}

int WalkedGraph::Find(const std::string& name) const {
  const auto found = ids_.find(name);
  return found == ids_.end() ? kOutside : found->second;
}

bool WalkedGraph::LeadsDown(const Edge& edge) const {
  if (edge.caller == kOutside) return false;
  const int rank = services_[edge.caller].rank;
  return rank >= 0 && rank < services_[edge.callee].rank;
}

void WalkedGraph::ReadEdgesInto(int service) {
  if (std::exchange(services_[service].callers_read, true)) return;
  const std::string callee = services_[service].name;
  for (const std::string& name : store_.Callers(callee, frame_)) {
    if (name == callee) continue;  // a call to itself explains nothing
    const int caller = name.empty() ? kOutside : Intern(name);
    const int id = static_cast<int>(edges_.size());
    edges_.push_back(
        {.caller = caller, .callee = service, .series = store_.Read(name, callee, frame_)});
    services_[service].in.push_back(id);
    if (caller != kOutside) services_[caller].out.push_back(id);
  }
}

void WalkedGraph::ReadCallers(int service) {
  const size_t first = edges_.size();
  ReadEdgesInto(service);
  for (size_t id = first; id < edges_.size(); ++id) LearnUsual(edges_[id]);
}

// Senders that only have metrics by service copy them onto every edge into it. Counted as they
// stand, they would multiply its traffic, so each caller gets a share by its own traffic.
void WalkedGraph::ShareCopiedFigures() {
  std::vector<double> traffic(services_.size(), 1e-3);
  for (const Edge& edge : edges_) {
    double requests = 0;
    for (const CallSample& sample : edge.series) requests += sample.requests;
    traffic[edge.callee] = std::max(traffic[edge.callee], requests);
  }
  const auto weight = [&](int edge) {
    const Edge& found = edges_[edge];
    return traffic[found.caller == kOutside ? found.callee : found.caller];
  };
  for (const Service& service : services_) {
    if (service.in.size() < 2) continue;
    const CallSeries& first = edges_[service.in.front()].series;
    const auto is_copy = [&](int edge) { return SameFigures(edges_[edge].series, first); };
    if (!std::all_of(service.in.begin() + 1, service.in.end(), is_copy) || !KeepsChanging(first)) {
      continue;
    }
    double total = 0;
    for (const int edge : service.in) total += weight(edge);
    for (const int edge : service.in) {
      const auto share = static_cast<float>(weight(edge) / total);
      for (CallSample& sample : edges_[edge].series) {
        sample.requests *= share;
        sample.errors *= share;
      }
    }
  }
}

FlowSeries WalkedGraph::Sum(std::span<const int> edges) const {
  FlowSeries flows(frame_.steps);
  for (const int id : edges) {
    const Edge& edge = edges_[id];
    if (!edge.known) continue;
    for (int step = 0; step < frame_.steps; ++step) {
      const CallSample& sample = edge.series[step];
      Flow& flow = flows[step];
      flow.incomplete |= !sample.seen && edge.regular();
      flow.requests += sample.requests;
      flow.errors += sample.errors;
      flow.excess_errors += sample.errors - edge.usual_error_rate * sample.requests;
      if (IsGap(sample.latency_ms) || IsGap(edge.usual_ms)) continue;
      flow.timed_requests += sample.requests;
      flow.usual_ms += sample.requests * edge.usual_ms;
      flow.excess_ms += sample.requests * (sample.latency_ms - edge.usual_ms);
    }
  }
  return flows;
}

}  // namespace errsift
