#include "core/rootcause/paper_walk.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <set>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "core/rootcause/log_symptoms.h"
#include "core/rootcause/paper_features.h"
#include "core/rootcause/paper_models.h"

namespace errsift {
namespace {

constexpr int kGraphMinutes = 30;
constexpr double kLeastTrafficPearson = 0.9;
constexpr double kLeastChainPearson = 0.7;

struct PaperMetric {
  AnomalyType anomaly;
  float CallSample::* field;
  const char* name;
};
constexpr std::array<PaperMetric, 3> kPaperMetrics = {{
    {AnomalyType::kPerformance, &CallSample::latency_ms, "latency of calls"},
    {AnomalyType::kReliability, &CallSample::errors, "errors of calls"},
    {AnomalyType::kTraffic, &CallSample::requests, "calls"},
}};

// A service on a chain.
struct Hop {
  std::string service;
  int previous = -1;    // the hop one call nearer the entry
  MetricSeries metric;  // of the edge between them
};

struct ChainEnd {
  double score;
  size_t metric;  // in kPaperMetrics
  int hop;
};

class PaperWalk {
 public:
  PaperWalk(const CallStore& store, const Verdict& verdict)
      : store_(store),
        frame_(verdict.frame),
        graph_frame_(frame_.Last(std::max(1, kGraphMinutes / frame_.step_minutes))),
        entry_(ReadEntry(verdict.entry)),
        business_(store.ReadBusiness(verdict.entry, PaperFrame(frame_))) {
    for (size_t metric = 0; metric < kPaperMetrics.size(); ++metric) Walk(verdict.entry, metric);
  }

  void Rank(std::span<const ServiceErrors> errors, size_t limit, Verdict& verdict) {
    std::ranges::stable_sort(ends_, std::greater(), &ChainEnd::score);
    std::set<std::string> listed;
    for (const ChainEnd& end : ends_) {
      const std::string& service = hops_[end.metric][end.hop].service;
      if (!listed.insert(service).second) continue;
      if (verdict.candidates.size() == limit) {
        ++verdict.omitted;
        continue;
      }
      verdict.candidates.push_back(Describe(end));
      verdict.candidates.back().categories = GrowingCategories(service, errors);
    }
    verdict.edges_walked = edges_walked_;
  }

 private:
  // The sum of the calls into the entry or, if none are measured, of those that it makes.
  EdgeHistory ReadEntry(const std::string& entry) const {
    std::vector<std::string> others = store_.Callers(entry, graph_frame_);
    const bool inbound = !others.empty();
    if (!inbound) others = store_.Callees(entry, graph_frame_);
    EdgeHistory total = ReadEdgeHistory(store_, "", "", frame_);
    for (const std::string& other : others) {
      const EdgeHistory edge =
          ReadEdgeHistory(store_, inbound ? other : entry, inbound ? entry : other, frame_);
      for (const auto period :
           {&EdgeHistory::today, &EdgeHistory::yesterday, &EdgeHistory::last_week}) {
        for (size_t t = 0; t < total.today.size(); ++t) {
          CallSum sum;
          sum.Add((total.*period)[t]);
          sum.Add((edge.*period)[t]);
          (total.*period)[t] = sum.total();
        }
      }
    }
    return total;
  }

  double PearsonOfLastHour(const MetricSeries& a, const MetricSeries& b) const {
    const size_t steps = a.size() - entry_.recent_steps;
    return Pearson(std::span(a).last(steps), std::span(b).last(steps));
  }

  bool has_business() const { return !std::ranges::all_of(business_, IsGap); }

  bool IsAnomalous(const EdgeHistory& history, const PaperMetric& metric) const {
    const MetricSeries values = MetricOf(history.today, metric.field);
    const Moments recent = MomentsOf(std::span(values).last(history.recent_steps));
    const Moments before = MomentsOf(std::span(values).first(values.size() - history.recent_steps));
    if (recent.count == 0 || before.count == 0) return false;
    if (metric.anomaly == AnomalyType::kPerformance) {
      return recent.mean > before.mean && IsLatencyAnomaly(LatencyFeaturesOf(history));
    }
    if (metric.anomaly == AnomalyType::kReliability) {
      return recent.max > 0 && IsErrorAnomaly(ErrorFeaturesOf(history));
    }
    MetricSeries offsets = values;
    for (float& offset : offsets) offset = std::abs(offset - static_cast<float>(before.mean));
    if (MomentsOf(std::span(offsets).last(history.recent_steps)).max <= 3 * before.deviation) {
      return false;
    }
    const MetricSeries business = has_business() ? business_ : MetricOf(entry_.today, metric.field);
    return std::abs(PearsonOfLastHour(values, business)) >= kLeastTrafficPearson;
  }

  // What candidates are ranked against: the business metric, or else the entry's anomalous metric.
  MetricSeries Reference(const PaperMetric& metric) const {
    if (has_business()) return business_;
    for (const PaperMetric& other :
         {metric, kPaperMetrics[0], kPaperMetrics[1], kPaperMetrics[2]}) {
      if (IsAnomalous(entry_, other)) return MetricOf(entry_.today, other.field);
    }
    return MetricOf(entry_.today, metric.field);
  }

  void Walk(const std::string& entry, size_t index) {
    const PaperMetric& metric = kPaperMetrics[index];
    const bool upstream = metric.anomaly == AnomalyType::kTraffic;
    const MetricSeries reference = Reference(metric);
    std::vector<Hop>& hops = hops_[index];
    hops = {{entry}};
    absl::flat_hash_map<std::string, int> reached = {{entry, 0}};
    const auto is_on_chain = [&](int hop, int end) {
      while (end > hop) end = hops[end].previous;
      return end == hop;
    };
    for (int at = 0; at < std::ssize(hops); ++at) {
      const std::string service = hops[at].service;
      bool goes_on = false;
      for (const std::string& next : upstream ? store_.Callers(service, graph_frame_)
                                              : store_.Callees(service, graph_frame_)) {
        const auto known = reached.find(next);
        // A call back into the chain would make it a cycle without an end.
        if (next.empty() || (known != reached.end() && is_on_chain(known->second, at))) continue;
        ++edges_walked_;
        const EdgeHistory history =
            ReadEdgeHistory(store_, upstream ? next : service, upstream ? service : next, frame_);
        if (!IsAnomalous(history, metric)) continue;
        MetricSeries values = MetricOf(history.today, metric.field);
        if (at > 0 && PearsonOfLastHour(values, hops[at].metric) < kLeastChainPearson) continue;
        goes_on = true;
        if (known != reached.end()) continue;
        reached[next] = static_cast<int>(hops.size());
        hops.push_back({next, at, std::move(values)});
      }
      if (at > 0 && !goes_on) {
        ends_.push_back({std::abs(PearsonOfLastHour(hops[at].metric, reference)), index, at});
      }
    }
  }

  CauseCandidate Describe(const ChainEnd& end) const {
    const PaperMetric& metric = kPaperMetrics[end.metric];
    const std::vector<Hop>& hops = hops_[end.metric];
    CauseCandidate candidate{.service = hops[end.hop].service,
                             .anomaly = metric.anomaly,
                             .score = end.score,
                             .steps = entry_.recent_steps};
    for (int at = end.hop; at >= 0; at = hops[at].previous) {
      candidate.chain.push_back(hops[at].service);
    }
    const bool is_latency = metric.anomaly == AnomalyType::kPerformance;
    MetricSeries series = hops[end.hop].metric;
    for (float& value : series) value /= static_cast<float>(is_latency ? 1 : frame_.step_minutes);
    const Moments before = MomentsOf(std::span(series).first(series.size() - candidate.steps));
    const double observed = MomentsOf(std::span(series).last(candidate.steps)).mean;
    const char* const way = metric.anomaly == AnomalyType::kTraffic ? " to " : " from ";
    candidate.evidence.push_back(
        {absl::StrCat(metric.name, way, candidate.chain[1]), is_latency ? "ms" : "per minute",
         before.mean, observed,
         before.deviation > 0 ? std::abs(observed - before.mean) / before.deviation : 0,
         std::move(series)});
    return candidate;
  }

  const CallStore& store_;
  const StepFrame frame_;
  const StepFrame graph_frame_;
  const EdgeHistory entry_;
  const MetricSeries business_;
  std::array<std::vector<Hop>, kPaperMetrics.size()> hops_;
  std::vector<ChainEnd> ends_;
  size_t edges_walked_ = 0;
};

}  // namespace

void WalkAsPublished(const CallStore& store, std::span<const ServiceErrors> errors, size_t limit,
                     Verdict& verdict) {
  PaperWalk(store, verdict).Rank(errors, limit, verdict);
}

}  // namespace errsift
