// Finds where a series last changed for good. Each function tries onsets from one step ago to
// three steps after the start, compares the steps since with those before, and gives the onset
// that chance explains worst. A change that has healed is not a shift.
#pragma once

#include <optional>
#include <span>

namespace errsift {

inline constexpr int kLeastBaselineSteps = 3;

struct Shift {
  int steps = 0;  // since the onset
  double baseline = 0;
  double observed = 0;
  double deviation = 0;  // in standard deviations
  double surprise = 0;   // about minus the natural log of its chance in a healthy system
};

// A rise of at least `least_ratio` in a mean, such as latency. `logs` holds the logarithm of each
// step's mean over its rough usual value, or a gap, and `sizes` how many values made that mean.
// The result is in logarithms too.
std::optional<Shift> FindLevelShift(std::span<const float> logs, std::span<const float> sizes,
                                    double least_ratio, int least_steps = 1);

struct RateRule {
  double least_ratio = 1;  // above 1 for a rise, below 1 for a fall
  int least_steps = 1;     // that many of the last steps must all show the change
  int pause_steps = 0;     // unless it has paused for no more than these
};

// A change in events per unit of exposure, such as errors per request. A step with no exposure is
// a gap.
std::optional<Shift> FindRateShift(std::span<const float> counts, std::span<const float> exposures,
                                   const RateRule& rule);

}  // namespace errsift
