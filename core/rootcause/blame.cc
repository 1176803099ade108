#include "core/rootcause/blame.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/rootcause/symptoms.h"
#include "core/rootcause/walked_graph.h"

namespace errsift {
namespace {

// The surprise at which a lone service counts as anomalous: about one chance in a hundred. The
// logarithm of the number of services is added, as each is another chance of a false alarm.
constexpr double kAlarmSurprise = 4.5;
// How gradually belief in a symptom rises around that threshold.
constexpr double kBeliefWidth = 1.5;
// A service's further symptoms add their surprise above this, which chance alone often gives.
constexpr double kChanceSurprise = 2;

// The part of a symptom that goes to a service that explains it.
constexpr double kExplainedPart = 0.8;
// The part of a service's logged errors that casts suspicion on callees that log nothing.
constexpr double kQuietCalleePart = 0.3;
// A callee must be this many times worse than usual to make its callers time out or retry.
constexpr double kLeastCausingRatio = 2.5;
// Candidates with less of the best one's weight are left out, unless they are anomalous.
constexpr double kLeastListedPart = 0.02;

// A part of a symptom's weight, held against a service.
struct Claim {
  size_t symptom;
  double weight;
};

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

bool IsMeasuredHarm(SymptomKind kind) {
  return kind == SymptomKind::kSlow || kind == SymptomKind::kFailing;
}

bool IsEntryTraffic(SymptomKind kind) {
  return kind == SymptomKind::kSurge || kind == SymptomKind::kLull;
}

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

class Blame {
 public:
  Blame(const CallStore& store, std::span<const ServiceErrors> errors, const Verdict& verdict)
      : graph_(store, verdict.frame, verdict.entry),
        entry_(CheckEntry(graph_)),
        symptoms_(FindSymptoms(graph_, entry_, errors)),
        threshold_(kAlarmSurprise +
                   std::log(std::max(static_cast<double>(graph_.downstream().size()),
                                     static_cast<double>(errors.size()) / 2))),
        own_(graph_.service_count()) {
    for (size_t i = 0; i < symptoms_.size(); ++i) own_[symptoms_[i].service].push_back(i);
  }

  size_t edges_walked() const { return graph_.edge_count(); }

  void Decide(size_t limit, Verdict& verdict) {
    const auto is_anomalous = [&](const Symptom& symptom) { return IsAnomalous(symptom.service); };
    anomalous_.assign(own_.size(), std::nullopt);
    if (std::ranges::none_of(symptoms_, is_anomalous)) return;
    Weigh();
    ExplainByDeeperFaults();
    ExplainByTimeoutsAndRetries();
    ExplainByStarvedCallers();
    ExplainBySilentCallees();
    ExplainTraffic();
    for (size_t i = 0; i < symptoms_.size(); ++i) {
      claims_[symptoms_[i].service].push_back({i, weights_[i]});
    }
    Rank(limit, verdict);
  }

 private:
  // Whether the service's three best symptoms together pass the threshold. Errors that its callers
  // log count too, if it logs more surprising ones itself.
  bool IsAnomalous(int service) {
    std::optional<bool>& known = anomalous_[service];
    if (known) return *known;
    std::vector<double> surprises;
    double logged = 0;
    for (const size_t i : own_[service]) {
      surprises.push_back(symptoms_[i].shift.surprise);
      if (symptoms_[i].kind == SymptomKind::kLogging) logged = std::max(logged, surprises.back());
    }
    for (const int id : graph_.service(service).in) {
      const int caller = graph_.edge(id).caller;
      if (logged == 0 || caller == WalkedGraph::kOutside) continue;
      const std::optional<size_t> echo = Own(caller, SymptomKind::kLogging);
      if (echo && symptoms_[*echo].shift.surprise < logged) {
        surprises.push_back(symptoms_[*echo].shift.surprise);
      }
    }
    std::ranges::sort(surprises, std::greater());
    surprises.resize(3);
    known = surprises[0] + std::max(0.0, surprises[1] - kChanceSurprise) +
                std::max(0.0, surprises[2] - kChanceSurprise) >=
            threshold_;
    return *known;
  }

  // The service's most surprising symptom of a kind.
  std::optional<size_t> Own(int service, SymptomKind kind) const {
    std::optional<size_t> best;
    for (const size_t i : own_[service]) {
      if (symptoms_[i].kind != kind) continue;
      if (!best || symptoms_[i].shift.surprise > symptoms_[*best].shift.surprise) best = i;
    }
    return best;
  }

  double Belief(const Symptom& symptom) const {
    return 1 / (1 + std::exp((threshold_ - symptom.shift.surprise) / kBeliefWidth));
  }

  // For each service downstream, the slowest usual latency on its quickest way from the entry.
  std::vector<double> PathLatencies() const {
    std::vector<double> latencies(graph_.service_count());
    for (const int id : graph_.downstream()) {
      std::optional<double> above;
      for (const int edge : graph_.service(id).in) {
        if (!LeadsDown(graph_.edge(edge))) continue;
        const double caller = latencies[graph_.edge(edge).caller];
        above = std::min(above.value_or(caller), caller);
      }
      latencies[id] =
          std::max(UsualLatencyMs(graph_.Sum(graph_.service(id).in)), above.value_or(0));
    }
    return latencies;
  }

  // Edges that go on from a service reached earlier. Following them back always ends at the entry.
  bool LeadsDown(const WalkedGraph::Edge& edge) const {
    if (edge.caller == WalkedGraph::kOutside) return false;
    const int rank = graph_.service(edge.caller).rank;
    return rank >= 0 && rank < graph_.service(edge.callee).rank;
  }

  // The mean harm since the onset, as far as the entry bears it out.
  double Harm(const Symptom& symptom, double path_ms) const {
    const int steps = symptom.shift.steps;
    const double claimed = MomentsOf(std::span(symptom.harm).last(steps)).mean;
    if (claimed <= 0 || !IsMeasuredHarm(symptom.kind)) return std::max(0.0, claimed);
    const bool slow = symptom.kind == SymptomKind::kSlow;
    // The entry's noise is at least 2% of its time, or a failed request every other step.
    MetricSeries borne = slow ? HarmCeiling(entry_.delay_harm, steps, 0.02)
                              : HarmCeiling(entry_.error_harm, steps, 2.5 / entry_.requests);
    for (size_t t = 0; t < borne.size(); ++t) {
      borne[t] = IsGap(symptom.harm[t]) ? kGap : std::fmin(borne[t], symptom.harm[t]);
    }
    const double shown = std::max(0.0, MomentsOf(std::span(borne).last(steps)).mean);
    // Callers absorb some harm. But if the entry shows less than half, it is a story of its own.
    const double harm = shown * std::min(1.0, 2 * shown / claimed);
    // A request that waits for a slow path is slow already, or does not wait for it at all.
    const double entry_ms = entry_.total_ms / entry_.requests;
    return slow && path_ms > entry_ms ? std::min(harm, claimed * entry_ms / path_ms) : harm;
  }

  // How well a symptom's course matches that of the entry's trouble, from 0 to 1. One that began
  // well before it or after it is less likely to be its cause.
  double Timing(const Symptom& symptom) const {
    const bool slow = entry_.delay && entry_.delay->surprise >= kAlarmSurprise;
    const bool failing = entry_.errors && entry_.errors->surprise >= kAlarmSurprise;
    if (!slow && !failing) return 1;
    const int steps = std::max(
        {symptom.shift.steps, slow ? entry_.delay->steps : 0, failing ? entry_.errors->steps : 0});
    double product = 0, own_squares = 0, entry_squares = 0;
    for (size_t t = symptom.harm.size() - steps; t < symptom.harm.size(); ++t) {
      if (IsGap(symptom.harm[t]) || IsGap(entry_.error_harm[t])) continue;
      const double own = PositivePart(symptom.harm[t]);
      const double entry = (slow ? PositivePart(entry_.delay_harm[t]) : 0) +
                           (failing ? PositivePart(entry_.error_harm[t]) : 0);
      product += own * entry;
      own_squares += own * own;
      entry_squares += entry * entry;
    }
    return product > 0 ? product * product / (own_squares * entry_squares) : 0;
  }

  void Weigh() {
    const std::vector<double> path_ms = PathLatencies();
    for (const Symptom& symptom : symptoms_) {
      const double harm = Harm(symptom, path_ms[symptom.service]) * Timing(symptom);
      weights_.push_back(std::max(harm, 1e-9) * Belief(symptom));
    }
  }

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
      if (deeper && 2 * Belief(symptoms_[*deeper]) > Belief(symptom) &&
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
      const std::optional<size_t> both = Own(symptom.service, other);
      if (both && symptoms_[*both].shift.surprise >= threshold_) continue;
      std::optional<size_t> cause;
      for (const int id : graph_.service(symptom.service).out) {
        const std::optional<size_t> below = Own(graph_.edge(id).callee, other);
        if (!below || (cause && weights_[*cause] >= weights_[*below])) continue;
        const Symptom& deeper = symptoms_[*below];
        const int lead = deeper.shift.steps - symptom.shift.steps;
        if (deeper.shift.surprise >= threshold_ && lead >= 0 && lead <= 1 &&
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
        const std::optional<size_t> own = Own(edge.callee, SymptomKind::kSlow);
        if (own && 2 * symptoms_[*own].shift.surprise > threshold_ &&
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
          Own(service, SymptomKind::kSkippedCalls) && SilentCallers(silent[0]) == 1;
      HandOver(i, silent[0], gave_up ? 1 - kExplainedPart : kExplainedPart);
    }
  }

  // A surge overloads the services that it reaches. A lull follows from any other fault, because
  // clients wait or give up.
  void ExplainTraffic() {
    const bool other_fault = std::ranges::any_of(symptoms_, [&](const Symptom& symptom) {
      return !IsEntryTraffic(symptom.kind) && symptom.shift.surprise >= threshold_;
    });
    std::optional<size_t> surge;
    for (size_t i = 0; i < symptoms_.size(); ++i) {
      if (symptoms_[i].kind == SymptomKind::kLull && other_fault) weights_[i] *= 1e-3;
      if (symptoms_[i].kind == SymptomKind::kSurge && symptoms_[i].shift.surprise >= threshold_ &&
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

  // The way back to the entry along the edges that carry most harm.
  std::vector<int> ChainFrom(int service, int steps) const {
    std::vector<int> chain = {service};
    while (chain.back() != graph_.entry()) {
      std::optional<std::pair<double, int>> best;
      for (const int id : graph_.service(chain.back()).in) {
        if (!LeadsDown(graph_.edge(id))) continue;
        const FlowSeries flows = graph_.Sum(std::span(&id, 1));
        double harm = 0;
        for (const Flow& flow : std::span(flows).last(steps)) {
          harm += flow.excess_ms / entry_.total_ms + flow.excess_errors / entry_.requests;
        }
        if (!best || harm > best->first) best = {harm, graph_.edge(id).caller};
      }
      // The edge that led here can have expired since it was listed.
      chain.push_back(best ? best->second : graph_.entry());
    }
    return chain;
  }

  CauseCandidate Describe(int service, std::vector<Claim>& claims) const {
    // Its own clear symptoms come first, then those that it explains.
    std::ranges::stable_sort(claims, std::greater(), [&](const Claim& claim) {
      const Symptom& symptom = symptoms_[claim.symptom];
      return std::pair(symptom.service == service && symptom.shift.surprise >= kClearSurprise,
                       claim.weight);
    });
    const Symptom& main = symptoms_[claims.front().symptom];
    CauseCandidate candidate{.service = graph_.service(service).name,
                             .anomaly = TypeOf(main.kind),
                             .steps = main.shift.steps};
    const auto upstream = std::ranges::find_if(own_[service], [&](size_t i) {
      return IsEntryTraffic(symptoms_[i].kind) &&
             (IsEntryTraffic(main.kind) || graph_.service(service).rank < 0);
    });
    for (const int id : upstream != own_[service].end() ? symptoms_[*upstream].chain
                                                        : ChainFrom(service, main.shift.steps)) {
      candidate.chain.push_back(graph_.service(id).name);
    }
    for (const Claim& claim : claims) {
      const Symptom& symptom = symptoms_[claim.symptom];
      if (&symptom != &main && symptom.shift.surprise < kClearSurprise) continue;
      const bool own = symptom.service == service;
      if (own && symptom.category && candidate.categories.size() < kMaxEvidence) {
        candidate.categories.push_back(*symptom.category);
      }
      if (candidate.evidence.size() == kMaxEvidence) continue;
      MetricEvidence& evidence = candidate.evidence.emplace_back(symptom.evidence);
      if (!own) {
        evidence.metric = absl::StrCat(graph_.service(symptom.service).name, ": ", evidence.metric);
      }
    }
    return candidate;
  }

  void Rank(size_t limit, Verdict& verdict) {
    std::vector<std::pair<double, int>> ranked;
    double total = 0;
    for (const auto& [service, claims] : claims_) {
      double weight = 0;
      for (const Claim& claim : claims) weight += claim.weight;
      ranked.emplace_back(weight, service);
      total += weight;
    }
    std::ranges::stable_sort(ranked, std::greater(), &std::pair<double, int>::first);
    for (const auto& [weight, service] : ranked) {
      if (weight < kLeastListedPart * ranked.front().first && !IsAnomalous(service)) continue;
      if (verdict.candidates.size() == limit) {
        ++verdict.omitted;
        continue;
      }
      verdict.candidates.push_back(Describe(service, claims_[service]));
      verdict.candidates.back().score = weight / total;
    }
  }

  WalkedGraph graph_;
  const EntryHealth entry_;
  const std::vector<Symptom> symptoms_;
  const double threshold_;

  // By service.
  std::vector<std::vector<size_t>> own_;
  std::vector<std::optional<bool>> anomalous_;
  std::map<int, double> usual_requests_;
  std::map<int, std::vector<Claim>> claims_;

  // By symptom: the weight that its own service still holds.
  std::vector<double> weights_;
};

}  // namespace

void AssignBlame(const CallStore& store, std::span<const ServiceErrors> errors, size_t limit,
                 Verdict& verdict) {
  Blame blame(store, errors, verdict);
  blame.Decide(limit, verdict);
  verdict.edges_walked = blame.edges_walked();
}

}  // namespace errsift
