#include "core/rootcause/series.h"

#include <algorithm>

namespace errsift {

MetricSeries MetricOf(const CallSeries& series, float CallSample::* field) {
  MetricSeries values;
  values.reserve(series.size());
  for (const CallSample& sample : series) values.push_back(sample.seen ? sample.*field : kGap);
  return values;
}

void CallSum::Add(const CallSample& sample) {
  seen_ |= sample.seen;
  requests_ += sample.requests;
  errors_ += sample.errors;
  if (IsGap(sample.latency_ms)) return;
  timed_requests_ += sample.requests;
  total_ms_ += double{sample.requests} * sample.latency_ms;
}

CallSample CallSum::total() const {
  return {seen_, static_cast<float>(requests_), static_cast<float>(errors_),
          timed_requests_ > 0 ? static_cast<float>(total_ms_ / timed_requests_) : kGap};
}

Moments MomentsOf(std::span<const float> values) {
  Moments moments;
  for (const float value : values) {
    if (IsGap(value)) continue;
    moments.max = moments.count++ == 0 ? value : std::max<double>(moments.max, value);
    moments.mean += value;
  }
  if (moments.count == 0) return moments;
  moments.mean /= moments.count;
  double squares = 0;
  for (const float value : values) {
    if (!IsGap(value)) squares += (value - moments.mean) * (value - moments.mean);
  }
  moments.deviation = std::sqrt(squares / moments.count);
  return moments;
}

float MedianOf(std::span<const float> values) {
  std::vector<float> known(values.begin(), values.end());
  std::erase_if(known, IsGap);
  if (known.empty()) return kGap;
  const auto middle = known.begin() + std::ssize(known) / 2;
  std::nth_element(known.begin(), middle, known.end());
  if (known.size() % 2 == 1) return *middle;
  return (*middle + *std::max_element(known.begin(), middle)) / 2;
}

double Pearson(std::span<const float> a, std::span<const float> b) {
  std::vector<float> x, y;
  for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    if (IsGap(a[i]) || IsGap(b[i])) continue;
    x.push_back(a[i]);
    y.push_back(b[i]);
  }
  const Moments of_x = MomentsOf(x), of_y = MomentsOf(y);
  if (x.size() < 3 || of_x.deviation == 0 || of_y.deviation == 0) return 0;
  double products = 0;
  for (size_t i = 0; i < x.size(); ++i) products += (x[i] - of_x.mean) * (y[i] - of_y.mean);
  return std::clamp(products / (of_x.count * of_x.deviation * of_y.deviation), -1.0, 1.0);
}

}  // namespace errsift
