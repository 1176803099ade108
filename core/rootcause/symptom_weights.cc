#include "core/rootcause/symptom_weights.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

namespace errsift {
namespace {

// The harm that the entry can have suffered in each step: what it shows, and its noise on top.
MetricSeries HarmCeiling(const MetricSeries& harm, int recent_steps, double least_noise) {
  MetricSeries history(harm.begin(), harm.end() - recent_steps);
  const float usual = MedianOf(history);
  for (float& value : history) value = std::abs(value - usual);
  const double noise = std::fmax(1.48 * MedianOf(history), least_noise);
  MetricSeries ceiling = harm;
  for (float& value : ceiling) value = IsGap(value) ? kGap : PositivePart(value - usual) + noise;
  return ceiling;
}

// For each service downstream, the slowest usual latency on its quickest way from the entry.
std::vector<double> PathLatencies(const WalkedGraph& graph) {
  std::vector<double> latencies(graph.service_count());
  for (const int id : graph.downstream()) {
    std::optional<double> above;
    for (const int edge : graph.service(id).in) {
      if (!graph.LeadsDown(graph.edge(edge))) continue;
      const double caller = latencies[graph.edge(edge).caller];
      above = std::min(above.value_or(caller), caller);
    }
    latencies[id] = std::max(UsualLatencyMs(graph.Sum(graph.service(id).in)), above.value_or(0));
  }
  return latencies;
}

// The mean harm since the onset, as far as the entry bears it out.
double BorneHarm(const EntryHealth& entry, const Symptom& symptom, double path_ms) {
  const int steps = symptom.shift.steps;
  const double claimed = MomentsOf(std::span(symptom.harm).last(steps)).mean;
  if (claimed <= 0 || !IsMeasuredHarm(symptom.kind)) return std::max(0.0, claimed);
  const bool slow = symptom.kind == SymptomKind::kSlow;
  // The entry's noise is at least 2% of its time, or a failed request every other step.
  MetricSeries borne = slow ? HarmCeiling(entry.delay_harm, steps, 0.02)
                            : HarmCeiling(entry.error_harm, steps, 2.5 / entry.requests);
  for (size_t t = 0; t < borne.size(); ++t) {
    borne[t] = IsGap(symptom.harm[t]) ? kGap : std::fmin(borne[t], symptom.harm[t]);
  }
  const double shown = std::max(0.0, MomentsOf(std::span(borne).last(steps)).mean);
  // Callers absorb some harm. But if the entry shows less than half, it is a story of its own.
  const double harm = shown * std::min(1.0, 2 * shown / claimed);
  // A request that waits for a slow path is slow already, or does not wait for it at all.
  const double entry_ms = entry.total_ms / entry.requests;
  return slow && path_ms > entry_ms ? std::min(harm, claimed * entry_ms / path_ms) : harm;
}

// How well a symptom's course matches that of the entry's trouble, from 0 to 1. One that began
// well before it or after it is less likely to be its cause.
double TimingMatch(const EntryHealth& entry, const Symptom& symptom) {
  const bool slow = entry.delay && entry.delay->surprise >= kAlarmSurprise;
  const bool failing = entry.errors && entry.errors->surprise >= kAlarmSurprise;
  if (!slow && !failing) return 1;
  const int steps = std::max(
      {symptom.shift.steps, slow ? entry.delay->steps : 0, failing ? entry.errors->steps : 0});
  double product = 0, own_squares = 0, entry_squares = 0;
  for (size_t t = symptom.harm.size() - steps; t < symptom.harm.size(); ++t) {
    if (IsGap(symptom.harm[t]) || IsGap(entry.error_harm[t])) continue;
    const double own = PositivePart(symptom.harm[t]);
    const double shown = (slow ? PositivePart(entry.delay_harm[t]) : 0) +
                         (failing ? PositivePart(entry.error_harm[t]) : 0);
    product += own * shown;
    own_squares += own * own;
    entry_squares += shown * shown;
  }
  return product > 0 ? product * product / (own_squares * entry_squares) : 0;
}

}  // namespace

std::vector<double> WeighSymptoms(const SymptomSet& findings) {
  const EntryHealth& entry = findings.entry();
  const std::vector<double> path_ms = PathLatencies(findings.graph());
  std::vector<double> weights;
  for (const Symptom& symptom : findings.symptoms()) {
    const double harm =
        BorneHarm(entry, symptom, path_ms[symptom.service]) * TimingMatch(entry, symptom);
    weights.push_back(std::max(harm, 1e-9) * findings.Belief(symptom));
  }
  return weights;
}

}  // namespace errsift
