#include "core/rootcause/blame.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/rootcause/hand_over.h"
#include "core/rootcause/symptom_set.h"
#include "core/rootcause/symptom_weights.h"
#include "core/rootcause/walked_graph.h"

namespace errsift {
namespace {

// Candidates with less of the best one's weight are left out, unless they are anomalous.
constexpr double kLeastListedPart = 0.02;

AnomalyType TypeOf(SymptomKind kind) {
  switch (kind) {
    case SymptomKind::kSlow:
      return AnomalyType::kPerformance;
    case SymptomKind::kFailing:
    case SymptomKind::kLogging:
    case SymptomKind::kSkippedCalls:
      return AnomalyType::kReliability;
    default:
      return AnomalyType::kTraffic;
  }
}

// The way back to the entry along the edges that carry most harm.
std::vector<int> ChainFrom(const SymptomSet& findings, int service, int steps) {
  const WalkedGraph& graph = findings.graph();
  const EntryHealth& entry = findings.entry();
  std::vector<int> chain = {service};
  while (chain.back() != graph.entry()) {
    std::optional<std::pair<double, int>> best;
    for (const int id : graph.service(chain.back()).in) {
      if (!graph.LeadsDown(graph.edge(id))) continue;
      const FlowSeries flows = graph.Sum(std::span(&id, 1));
      double harm = 0;
      for (const Flow& flow : std::span(flows).last(steps)) {
        harm += flow.excess_ms / entry.total_ms + flow.excess_errors / entry.requests;
      }
      if (!best || harm > best->first) best = {harm, graph.edge(id).caller};
    }
    // The edge that led here can have expired since it was listed.
    chain.push_back(best ? best->second : graph.entry());
  }
  return chain;
}

CauseCandidate DescribeCandidate(const SymptomSet& findings, int service,
                                 std::vector<Claim>& claims) {
  const WalkedGraph& graph = findings.graph();
  const std::vector<Symptom>& symptoms = findings.symptoms();
  // Its own clear symptoms come first, then those that it explains.
  std::ranges::stable_sort(claims, std::greater(), [&](const Claim& claim) {
    const Symptom& symptom = symptoms[claim.symptom];
    return std::pair(symptom.service == service && symptom.shift.surprise >= kClearSurprise,
                     claim.weight);
  });
  const Symptom& main = symptoms[claims.front().symptom];
  CauseCandidate candidate{.service = graph.service(service).name,
                           .anomaly = TypeOf(main.kind),
                           .steps = main.shift.steps};
  const std::vector<size_t>& its_own = findings.SymptomsOf(service);
  const auto upstream = std::ranges::find_if(its_own, [&](size_t i) {
    return IsEntryTraffic(symptoms[i].kind) &&
           (IsEntryTraffic(main.kind) || graph.service(service).rank < 0);
  });
  for (const int id : upstream != its_own.end() ? symptoms[*upstream].chain
                                                : ChainFrom(findings, service, main.shift.steps)) {
    candidate.chain.push_back(graph.service(id).name);
  }
  for (const Claim& claim : claims) {
    const Symptom& symptom = symptoms[claim.symptom];
    if (&symptom != &main && symptom.shift.surprise < kClearSurprise) continue;
    const bool own = symptom.service == service;
    if (own && symptom.category && candidate.categories.size() < kMaxEvidence) {
      candidate.categories.push_back(*symptom.category);
    }
    if (candidate.evidence.size() == kMaxEvidence) continue;
    MetricEvidence& evidence = candidate.evidence.emplace_back(symptom.evidence);
    if (!own) {
      evidence.metric = absl::StrCat(graph.service(symptom.service).name, ": ", evidence.metric);
    }
  }
  return candidate;
}

void RankCandidates(const SymptomSet& findings, Claims by_service, size_t limit, Verdict& verdict) {
  std::vector<std::pair<double, int>> ranked;
  double total = 0;
  for (const auto& [service, claims] : by_service) {
    double weight = 0;
    for (const Claim& claim : claims) weight += claim.weight;
    ranked.emplace_back(weight, service);
    total += weight;
  }
  std::ranges::stable_sort(ranked, std::greater(), &std::pair<double, int>::first);
  for (const auto& [weight, service] : ranked) {
    if (weight < kLeastListedPart * ranked.front().first && !findings.IsAnomalous(service))
      continue;
    if (verdict.candidates.size() == limit) {
      ++verdict.omitted;
      continue;
    }
    verdict.candidates.push_back(DescribeCandidate(findings, service, by_service[service]));
    verdict.candidates.back().score = weight / total;
  }
}

}  // namespace

void AssignBlame(const CallStore& store, std::span<const ServiceErrors> errors, size_t limit,
                 Verdict& verdict) {
  WalkedGraph graph(store, verdict.frame, verdict.entry);
  const SymptomSet findings(graph, errors);
  verdict.edges_walked = graph.edge_count();
  if (!findings.AnyAnomalous()) return;
  RankCandidates(findings, HandOverSymptoms(findings, WeighSymptoms(findings)), limit, verdict);
}

}  // namespace errsift
