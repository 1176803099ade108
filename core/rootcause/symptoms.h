// What changed at each service and is not explained by the services that it calls.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/rootcause/shift.h"
#include "core/rootcause/verdict.h"
#include "core/rootcause/walked_graph.h"

namespace errsift {

enum class SymptomKind : uint8_t {
  kSlow,          // it takes longer than its callees account for
  kFailing,       // it fails more than its callees account for
  kLogging,       // an error category is new or growing
  kSkippedCalls,  // it makes fewer calls per request, as when it throws or returns early
  kExtraCalls,    // it makes more, as in a retry storm
  kSurge,         // it sends the entry more traffic
  kLull,          // it sends the entry less
};

// Below this surprise a symptom is not worth showing, though it may still tip a ranking.
inline constexpr double kClearSurprise = 4;

struct Symptom {
  int service = 0;
  SymptomKind kind = SymptomKind::kSlow;
  Shift shift;
  // In each step, the harm done to the entry. 1 is as bad as doubling the entry's response time.
  MetricSeries harm;
  MetricEvidence evidence;
  std::optional<CategoryEvidence> category;
  std::vector<int> chain;  // for a surge or a lull: from the service to the entry
};

// The entry's whole metrics, against which symptoms are weighed.
struct EntryHealth {
  double requests = 0;  // the usual number in a step
  double total_ms = 0;  // and their usual total time
  MetricSeries delay_harm;
  MetricSeries error_harm;
  std::optional<Shift> delay;
  std::optional<Shift> errors;
};

EntryHealth CheckEntry(const WalkedGraph& graph);

// A service's mean usual latency over the steps; 0 if it is not measured.
double UsualLatencyMs(const FlowSeries& flows);

// The symptoms of the services downstream, and of the traffic into the entry, for which it reads
// the graph upstream. Most are weak: `Symptom::shift` says how weak.
std::vector<Symptom> FindSymptoms(WalkedGraph& graph, const EntryHealth& entry,
                                  std::span<const ServiceErrors> errors);

// A service's clearly new or growing error categories, for a verdict that does not rest on them.
std::vector<CategoryEvidence> GrowingCategories(const std::string& service,
                                                std::span<const ServiceErrors> errors);

}  // namespace errsift
