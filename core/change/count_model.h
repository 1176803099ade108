// How surprising a count is. Counts are negative binomial: Poisson, widened by bursts.
#pragma once

namespace errsift {

// With fewer records than this, nothing is called a spike.
inline constexpr double kLeastSpikeCount = 10;

// The chance of a count this far from `mean`, on its side, is at most 10^-score.
// `dispersion` is the variance over the mean, and 1 for records that come independently.
double CountScore(double count, double mean, double dispersion);

// The same for `count` records that all fall in `recent`, with none in `before`. Any one unit.
double NoveltyScore(double count, double recent, double before);

}  // namespace errsift
