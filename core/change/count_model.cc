#include "core/change/count_model.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace errsift {
namespace {

// std::lgamma writes a global.
double LogGamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

}  // namespace

double CountScore(double count, double mean, double dispersion) {
  const double excess = std::max(dispersion - 1, 1e-2);
  const double shape = mean / excess;
  const double odds = excess / (1 + excess);
  const double log_chance = LogGamma(count + shape) - LogGamma(shape) - LogGamma(count + 1) -
                            shape * std::log1p(excess) + count * std::log(odds);
  // The tail beyond shrinks at least as fast as a geometric series with this ratio.
  const double ratio = count > mean ? odds * std::max(1.0, (count + shape) / (count + 1))
                                    : count / (odds * std::max(count + shape - 1, shape));
  if (ratio >= 1) return 0;
  return std::max(0.0, (std::log1p(-ratio) - log_chance) / std::numbers::ln10);
}

double NoveltyScore(double count, double recent, double before) {
  return count * std::log10(1 + before / recent);
}

}  // namespace errsift
