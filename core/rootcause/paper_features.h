// What MicroHECL's detectors see of an edge.
#pragma once

#include <array>
#include <string>

#include "core/rootcause/call_store.h"
#include "core/rootcause/series.h"

namespace errsift {

// An edge in the last ten minutes and the hour before them.
struct EdgeHistory {
  int recent_steps = 0;  // the last ten minutes
  CallSeries today;
  CallSeries yesterday;  // the same times; all gaps if the store lacks them
  CallSeries last_week;
};

// Those seventy minutes at the end of a frame.
StepFrame PaperFrame(const StepFrame& frame);

EdgeHistory ReadEdgeHistory(const CallStore& store, const std::string& caller,
                            const std::string& callee, const StepFrame& frame);

// Against the hour before, yesterday and last week in turn: the shares of recent steps above that
// period's maximum and above its mean, and the logarithms of the ratios of the maxima and of the
// means, if above 1. The hour before stands in for a period with no data.
using LatencyFeatures = std::array<double, 12>;
LatencyFeatures LatencyFeaturesOf(const EdgeHistory& history);

// The mean of the recent three-sigma outliers in the error count's difference from yesterday, and
// in its difference from step to step; whether mean latency is over a threshold; the highest error
// rate; and the Pearson correlation of errors with latency.
using ErrorFeatures = std::array<double, 5>;
ErrorFeatures ErrorFeaturesOf(const EdgeHistory& history);

}  // namespace errsift
