// The entry's whole metrics, against which symptoms are weighed. Harm is in the unit of
// Symptom::harm.
#pragma once

#include <optional>

#include "core/rootcause/shift.h"
#include "core/rootcause/walked_graph.h"

namespace errsift {

// How bad a failed request is, where 1 is making one request to the entry take twice as long.
inline constexpr double kFailureHarm = 5;
inline constexpr RateRule kFailureRule{.least_ratio = 1.5};

struct EntryHealth {
  double requests = 0;  // the usual number in a step
  double total_ms = 0;  // and their usual total time
  MetricSeries delay_harm;
  MetricSeries error_harm;
  std::optional<Shift> delay;
  std::optional<Shift> errors;
};

EntryHealth CheckEntry(const WalkedGraph& graph);

// In each step, the harm of the events above the shift's baseline.
MetricSeries CountHarm(const EntryHealth& entry, const MetricSeries& counts,
                       const MetricSeries& exposures, const Shift& shift, double harm_each);

}  // namespace errsift
