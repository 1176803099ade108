#include "core/rootcause/symptom_set.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/rootcause/call_symptoms.h"
#include "core/rootcause/log_symptoms.h"
#include "core/rootcause/traffic_symptoms.h"

namespace errsift {
namespace {

// How gradually belief in a symptom rises around that threshold.
constexpr double kBeliefWidth = 1.5;
// A service's further symptoms add their surprise above this, which chance alone often gives.
constexpr double kChanceSurprise = 2;

}  // namespace

SymptomSet::SymptomSet(WalkedGraph& graph, std::span<const ServiceErrors> errors)
    : graph_(graph),
      entry_(CheckEntry(graph)),
      threshold_(kAlarmSurprise + std::log(std::max(static_cast<double>(graph.downstream().size()),
                                                    static_cast<double>(errors.size()) / 2))) {
  FindCallSymptoms(graph, entry_, symptoms_);
  FindLogSymptoms(graph, entry_, errors, symptoms_);
  FindTrafficSymptoms(graph, entry_, SymptomKind::kSurge, symptoms_);
  FindTrafficSymptoms(graph, entry_, SymptomKind::kLull, symptoms_);
  own_.resize(graph.service_count());
  for (size_t i = 0; i < symptoms_.size(); ++i) own_[symptoms_[i].service].push_back(i);
}

std::optional<size_t> SymptomSet::Own(int service, SymptomKind kind) const {
  std::optional<size_t> best;
  for (const size_t i : own_[service]) {
    if (symptoms_[i].kind != kind) continue;
    if (!best || symptoms_[i].shift.surprise > symptoms_[*best].shift.surprise) best = i;
  }
  return best;
}

double SymptomSet::Belief(const Symptom& symptom) const {
  return 1 / (1 + std::exp((threshold_ - symptom.shift.surprise) / kBeliefWidth));
}

bool SymptomSet::IsAnomalous(int service) const {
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
  return surprises[0] + std::max(0.0, surprises[1] - kChanceSurprise) +
             std::max(0.0, surprises[2] - kChanceSurprise) >=
         threshold_;
}

bool SymptomSet::AnyAnomalous() const {
  for (int service = 0; service < std::ssize(own_); ++service) {
    if (!own_[service].empty() && IsAnomalous(service)) return true;
  }
  return false;
}

}  // namespace errsift
