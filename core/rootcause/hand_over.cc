#include "core/rootcause/hand_over.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>
#include <span>
#include <utility>

namespace errsift {
namespace {

// The part of a symptom that goes to a service that explains it.
constexpr double kExplainedPart = 0.8;
// The part of a service's logged errors that casts suspicion on callees that log nothing.
constexpr double kQuietCalleePart = 0.3;
// A callee must be this many times worse than usual to make its callers time out or retry.
constexpr double kLeastCausingRatio = 2.5;

class Explainer {
 public:
  Explainer(const SymptomSet& findings, std::vector<double> weights)
      : findings_(findings),
        graph_(findings.graph()),
        symptoms_(findings.symptoms()),
        weights_(std::move(weights)) {}

  Claims Run() && {
    ExplainByDeeperFaults();
    ExplainByTimeoutsAndRetries();
    ExplainByStarvedCallers();
    ExplainBySilentCallees();
    ExplainTraffic();
    for (size_t i = 0; i < symptoms_.size(); ++i) {
      claims_[symptoms_[i].service].push_back({i, weights_[i]});
    }
    return std::move(claims_);
  }

 private:
  void HandOver(size_t symptom, int service, double part) {
    claims_[service].push_back({symptom, weights_[symptom] * part});
    weights_[symptom] *= 1 - part;
  }

  // For each service, the heaviest symptom of any service that it depends on.
  std::vector<std::optional<size_t>> HeaviestBelow() const {
    std::vector<size_t> order(symptoms_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return weights_[i]; });
    std::vector<std::optional<size_t>> heaviest(graph_.service_count());
    std::vector<bool> climbed(graph_.service_count());
    for (const size_t i : order) {
      if (IsEntryTraffic(symptoms_[i].kind)) continue;
      for (std::vector<int> stack = {symptoms_[i].service}; !stack.empty();) {
        const int callee = stack.back();
        stack.pop_back();
        if (climbed[callee]) continue;
        climbed[callee] = true;
        for (const int id : graph_.service(callee).in) {
          const int caller = graph_.edge(id).caller;
          if (caller == WalkedGraph::kOutside || caller == symptoms_[i].service) continue;
          if (!heaviest[caller]) heaviest[caller] = i;
          stack.push_back(caller);
        }
      }
    }
    return heaviest;
  }

  // A service logs errors, gives up early or retries when something that it depends on is at fault.
  void ExplainByDeeperFaults() {
    const std::vector<std::optional<size_t>> heaviest = HeaviestBelow();
    const std::vector<double> weights = weights_;
    for (size_t i = 0; i < symptoms_.size(); ++i) {
      const Symptom& symptom = symptoms_[i];
      if (IsMeasuredHarm(symptom.kind) || IsEntryTraffic(symptom.kind)) continue;
      const std::optional<size_t> deeper = heaviest[symptom.service];
      if (deeper && 2 * findings_.Belief(symptoms_[*deeper]) > findings_.Belief(symptom) &&
          weights[*deeper] > weights[i] * (1 - kExplainedPart)) {
        HandOver(i, symptoms_[*deeper].service, kExplainedPart);
      } else if (symptom.kind == SymptomKind::kLogging &&
                 symptom.shift.surprise >= kClearSurprise) {
        SuspectCallees(i);
      }
    }
  }

  // A callee that throws may log nothing, and leave that to its callers. The more of its traffic
  // comes from callers that log errors, the likelier that is.
  void SuspectCallees(size_t symptom) {
    for (const int id : graph_.service(symptoms_[symptom].service).out) {
      const WalkedGraph::Edge& edge = graph_.edge(id);
      const auto [usual, added] = usual_requests_.try_emplace(edge.callee, 1e-9);
      if (added) {
        for (const int in : graph_.service(edge.callee).in) {
          usual->second += graph_.edge(in).usual_requests;
        }
      }
      claims_[edge.callee].push_back(
          {symptom, weights_[symptom] * kQuietCalleePart * edge.usual_requests / usual->second});
    }
  }

  // An anomaly can change its type on the way up. A caller times out on a slow callee and fails, or
  // retries a failing one and is slow.
  void ExplainByTimeoutsAndRetries() {
    for (size_t i = 0; i < symptoms_.size(); ++i) {
      const Symptom& symptom = symptoms_[i];
      if (!IsMeasuredHarm(symptom.kind)) continue;
      const SymptomKind other =
          symptom.kind == SymptomKind::kSlow ? SymptomKind::kFailing : SymptomKind::kSlow;
      const std::optional<size_t> both = findings_.Own(symptom.service, other);
      if (both && symptoms_[*both].shift.surprise >= findings_.threshold()) continue;
      std::optional<size_t> cause;
      for (const int id : graph_.service(symptom.service).out) {
        const std::optional<size_t> below = findings_.Own(graph_.edge(id).callee, other);
        if (!below || (cause && weights_[*cause] >= weights_[*below])) continue;
        const Symptom& deeper = symptoms_[*below];
        const int lead = deeper.shift.steps - symptom.shift.steps;
        if (deeper.shift.surprise >= findings_.threshold() && lead >= 0 && lead <= 1 &&
            deeper.evidence.observed >= kLeastCausingRatio * deeper.evidence.baseline) {
          cause = below;
        }
      }
      if (cause) HandOver(i, symptoms_[*cause].service, kExplainedPart);
    }
  }

  // A service short of CPU or network sees all of its calls slow down by about the same time. One
  // such fault is likelier than one in each callee.
  void ExplainByStarvedCallers() {
    for (const int service : graph_.downstream()) {
      std::vector<size_t> slow;
      MetricSeries added_ms;
      size_t live = 0;
      for (const int id : graph_.service(service).out) {
        const WalkedGraph::Edge& edge = graph_.edge(id);
        const CallSample& last = edge.series.back();
        live += edge.known && last.seen;
        const std::optional<size_t> own = findings_.Own(edge.callee, SymptomKind::kSlow);
        if (own && 2 * symptoms_[*own].shift.surprise > findings_.threshold() &&
            last.latency_ms > 1.2F * edge.usual_ms) {
          slow.push_back(*own);
          added_ms.push_back(last.latency_ms - edge.usual_ms);
        }
      }
      if (slow.size() < 3 || 2 * slow.size() <= live) continue;
      const double common_ms = MedianOf(added_ms);
      for (size_t i = 0; i < slow.size(); ++i) {
        HandOver(slow[i], service, kExplainedPart * std::min(1.0, common_ms / added_ms[i]));
      }
    }
  }

  // The number of its regular callers if all of them have had no row for two steps, else 0.
  int SilentCallers(int service) const {
    int silent = 0;
    for (const int id : graph_.service(service).in) {
      const WalkedGraph::Edge& edge = graph_.edge(id);
      if (std::ranges::any_of(std::span(edge.series).last(2), &CallSample::seen)) return 0;
      silent += edge.regular() && edge.presence >= 0.9F;
    }
    return silent;
  }

  // A service that has crashed or hangs reports nothing, so its trouble looks like its caller's.
  void ExplainBySilentCallees() {
    for (size_t i = 0; i < symptoms_.size(); ++i) {
      if (!IsMeasuredHarm(symptoms_[i].kind)) continue;
      const int service = symptoms_[i].service;
      std::vector<int> silent;
      for (const int id : graph_.service(service).out) {
        if (SilentCallers(graph_.edge(id).callee) > 0) silent.push_back(graph_.edge(id).callee);
      }
      if (silent.size() != 1) continue;
      // Or the caller fails before it gets to that call. Then it is faster, and no other caller
      // would lose its rows.
      const bool gave_up =
          findings_.Own(service, SymptomKind::kSkippedCalls) && SilentCallers(silent[0]) == 1;
      HandOver(i, silent[0], gave_up ? 1 - kExplainedPart : kExplainedPart);
    }
  }

  // A surge overloads the services that it reaches. A lull follows from any other fault, because
  // clients wait or give up.
  void ExplainTraffic() {
    const bool other_fault = std::ranges::any_of(symptoms_, [&](const Symptom& symptom) {
      return !IsEntryTraffic(symptom.kind) && symptom.shift.surprise >= findings_.threshold();
    });
    std::optional<size_t> surge;
    for (size_t i = 0; i < symptoms_.size(); ++i) {
      if (symptoms_[i].kind == SymptomKind::kLull && other_fault) weights_[i] *= 1e-3;
      if (symptoms_[i].kind == SymptomKind::kSurge &&
          symptoms_[i].shift.surprise >= findings_.threshold() &&
          (!surge || weights_[i] > weights_[*surge])) {
        surge = i;
      }
    }
    for (size_t i = 0; surge && i < symptoms_.size(); ++i) {
      const Symptom& symptom = symptoms_[i];
      if (!IsMeasuredHarm(symptom.kind) || symptom.shift.steps > symptoms_[*surge].shift.steps) {
        continue;
      }
      double usual = 0, latest = 0;
      for (const int id : graph_.service(symptom.service).in) {
        usual += graph_.edge(id).usual_requests;
        latest += graph_.edge(id).series.back().requests;
      }
      if (latest >= 1.5 * usual) HandOver(i, symptoms_[*surge].service, kExplainedPart);
    }
  }

  const SymptomSet& findings_;
  const WalkedGraph& graph_;
  const std::vector<Symptom>& symptoms_;
  std::vector<double> weights_;           // by symptom: what its own service still holds
  std::map<int, double> usual_requests_;  // by service
  Claims claims_;
};

}  // namespace

Claims HandOverSymptoms(const SymptomSet& findings, std::vector<double> weights) {
  return Explainer(findings, std::move(weights)).Run();
}

}  // namespace errsift
