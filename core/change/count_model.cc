#include "core/change/count_model.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace errsift {

double CountScore(double count, double mean, double dispersion) {
  const double shape = mean / std::max(dispersion - 1, 1e-6);
  const double own = count > 0 ? count * std::log(count / mean) : 0;
  const double exponent = own - (count + shape) * std::log1p((count - mean) / (mean + shape));
  return std::max(0.0, exponent / std::numbers::ln10);
}

double NoveltyScore(double count, double recent, double before) {
  return count * std::log10(1 + before / recent);
}

}  // namespace errsift
