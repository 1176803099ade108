// Metrics on a grid of equal steps, and the statistics that both profiles use.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace errsift {

// Consecutive steps of time. Minutes count from the Unix epoch.
struct StepFrame {
  int64_t start_minute = 0;
  int step_minutes = 1;
  int steps = 0;
  int64_t end_minute = 0;  // the first minute left out, which may cut the last step short

  int64_t MinuteOf(int step) const { return start_minute + int64_t{step} * step_minutes; }
  // The frame of `count` steps that ends where this one does, `minutes` earlier.
  StepFrame Last(int count, int minutes_earlier = 0) const {
    return {MinuteOf(steps - count) - minutes_earlier, step_minutes, count,
            end_minute - minutes_earlier};
  }
};

// Stands for a step in which a metric was not measured.
inline constexpr float kGap = std::numeric_limits<float>::quiet_NaN();
inline bool IsGap(float value) { return std::isnan(value); }

// 0 for a gap.
inline float PositivePart(float value) { return value > 0 ? value : 0; }

// An edge in one step.
struct CallSample {
  bool seen = false;  // there was a row; otherwise the step is a gap
  float requests = 0;
  float errors = 0;
  float latency_ms = kGap;
};

using CallSeries = std::vector<CallSample>;
using MetricSeries = std::vector<float>;

template <typename ValueAt>
MetricSeries ByStep(size_t steps, ValueAt value_at) {
  MetricSeries values(steps);
  for (size_t step = 0; step < steps; ++step) values[step] = static_cast<float>(value_at(step));
  return values;
}

// One field of each sample, with gaps.
MetricSeries MetricOf(const CallSeries& series, float CallSample::* field);

// Adds up samples of one step or of many.
class CallSum {
 public:
  void Add(const CallSample& sample);
  CallSample total() const;

 private:
  bool seen_ = false;
  double requests_ = 0, errors_ = 0, timed_requests_ = 0, total_ms_ = 0;
};

// Of the values that are not gaps. All are 0 when there are none.
struct Moments {
  int count = 0;
  double mean = 0;
  double deviation = 0;
  double max = 0;
};
Moments MomentsOf(std::span<const float> values);

// Of the values that are not gaps; kGap when there are none.
float MedianOf(std::span<const float> values);

// Over the steps that both have. 0 with fewer than three, or when either side is constant.
double Pearson(std::span<const float> a, std::span<const float> b);

}  // namespace errsift
