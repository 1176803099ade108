// All the symptoms behind an entry, and which of them are more than chance. Most are weak. A
// symptom is known by its index. Immutable.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/rootcause/entry_health.h"
#include "core/rootcause/symptom.h"
#include "core/rootcause/walked_graph.h"

namespace errsift {

// The surprise at which a lone service counts as anomalous: about one chance in a hundred. The
// logarithm of the number of services is added, as each is another chance of a false alarm.
inline constexpr double kAlarmSurprise = 4.5;

class SymptomSet {
 public:
  // The graph must outlive it. It is read upstream where the entry's traffic has changed.
  SymptomSet(WalkedGraph& graph, std::span<const ServiceErrors> errors);

  const WalkedGraph& graph() const { return graph_; }
  const EntryHealth& entry() const { return entry_; }
  const std::vector<Symptom>& symptoms() const { return symptoms_; }
  const std::vector<size_t>& SymptomsOf(int service) const { return own_[service]; }

  // The service's most surprising symptom of a kind.
  std::optional<size_t> Own(int service, SymptomKind kind) const;

  // The surprise that chance hardly reaches in a graph of this size.
  double threshold() const { return threshold_; }
  // From 0 to 1; a half at the threshold.
  double Belief(const Symptom& symptom) const;

  // Whether the service's three best symptoms together pass the threshold. Errors that its callers
  // log count too, if it logs more surprising ones itself.
  bool IsAnomalous(int service) const;
  bool AnyAnomalous() const;

 private:
  const WalkedGraph& graph_;
  const EntryHealth entry_;
  const double threshold_;
  std::vector<Symptom> symptoms_;
  std::vector<std::vector<size_t>> own_;  // by service
};

}  // namespace errsift
