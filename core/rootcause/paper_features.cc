#include "core/rootcause/paper_features.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace errsift {
namespace {

constexpr int kDetectionMinutes = 10;
constexpr int kDayMinutes = 24 * 60;
constexpr double kSlowCallMs = 50;

int StepsIn(int minutes, const StepFrame& frame) {
  return std::max(1, minutes / frame.step_minutes);
}

double LogRise(double recent, double earlier) {
  constexpr double kTinyMs = 1e-3;
  return std::max(0.0, std::log((recent + kTinyMs) / (earlier + kTinyMs)));
}

// The mean of the recent values over three standard deviations from the mean of those before.
double MeanOutlier(const MetricSeries& values, int recent_steps) {
  const Moments before = MomentsOf(std::span(values).first(values.size() - recent_steps));
  if (before.count < 2) return 0;
  MetricSeries outliers;
  for (const float value : std::span(values).last(recent_steps)) {
    if (std::abs(value - before.mean) > 3 * before.deviation) outliers.push_back(value);
  }
  return MomentsOf(outliers).mean;
}

}  // namespace

StepFrame PaperFrame(const StepFrame& frame) {
  return frame.Last(StepsIn(60, frame) + StepsIn(kDetectionMinutes, frame));
}

EdgeHistory ReadEdgeHistory(const CallStore& store, const std::string& caller,
                            const std::string& callee, const StepFrame& frame) {
  const int steps = PaperFrame(frame).steps;
  return {StepsIn(kDetectionMinutes, frame), store.Read(caller, callee, frame.Last(steps)),
          store.Read(caller, callee, frame.Last(steps, kDayMinutes)),
          store.Read(caller, callee, frame.Last(steps, 7 * kDayMinutes))};
}

LatencyFeatures LatencyFeaturesOf(const EdgeHistory& history) {
  const MetricSeries today = MetricOf(history.today, &CallSample::latency_ms);
  const auto recent = std::span(today).last(history.recent_steps);
  const Moments now = MomentsOf(recent);
  const Moments hour = MomentsOf(std::span(today).first(today.size() - recent.size()));
  LatencyFeatures features = {};
  size_t next = 0;
  for (Moments period : {hour, MomentsOf(MetricOf(history.yesterday, &CallSample::latency_ms)),
                         MomentsOf(MetricOf(history.last_week, &CallSample::latency_ms))}) {
    if (period.count == 0) period = hour;
    if (period.count == 0 || now.count == 0) period = now;
    const auto share_above = [&](double limit) {
      const auto above = std::ranges::count_if(recent, [&](float value) { return value > limit; });
      return static_cast<double>(above) / std::max(1, now.count);
    };
    features[next++] = share_above(period.max);
    features[next++] = share_above(period.mean);
    features[next++] = LogRise(now.max, period.max);
    features[next++] = LogRise(now.mean, period.mean);
  }
  return features;
}

ErrorFeatures ErrorFeaturesOf(const EdgeHistory& history) {
  const MetricSeries errors = MetricOf(history.today, &CallSample::errors);
  const MetricSeries latencies = MetricOf(history.today, &CallSample::latency_ms);
  const size_t first_recent = errors.size() - history.recent_steps;
  MetricSeries from_yesterday(errors.size()), from_previous(errors.size(), kGap);
  double highest_rate = 0;
  for (size_t t = 0; t < errors.size(); ++t) {
    from_yesterday[t] = errors[t] - history.yesterday[t].errors;
    if (t > 0) from_previous[t] = errors[t] - errors[t - 1];
    if (t >= first_recent && history.today[t].requests > 0) {
      highest_rate = std::max<double>(highest_rate, errors[t] / history.today[t].requests);
    }
  }
  const auto recent_latencies = std::span(latencies).subspan(first_recent);
  return {MeanOutlier(from_yesterday, history.recent_steps),
          MeanOutlier(from_previous, history.recent_steps),
          MomentsOf(recent_latencies).mean > kSlowCallMs ? 1.0 : 0.0, highest_rate,
          Pearson(std::span(errors).subspan(first_recent), recent_latencies)};
}

}  // namespace errsift
