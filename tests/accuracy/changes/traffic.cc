#include "tests/accuracy/changes/traffic.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/minutes.h"

namespace errsift {
namespace {

constexpr int64_t kMinutesOfDay = kDayMs / kMinuteMs;
constexpr int64_t kJobMinutes = 10;
constexpr double kSpikeFactor = 5;
constexpr double kLeastSpikedRate = 10;

}  // namespace

ErrorTraffic::ErrorTraffic(size_t kinds, double most_spread, uint64_t seed)
    : random_(seed), usual_kinds_(kinds) {
  for (size_t i = 0; i < kinds; ++i) {
    Kind& kind = kinds_.emplace_back(Kind{LogUniform(0.02, 500), Uniform(0.05, most_spread)});
    if (Uniform(0, 1) < 0.1) kind.clump = Uniform(2, 6);
    if (Uniform(0, 1) < 0.01)
      kind.job_minute = static_cast<int64_t>(Uniform(0, kMinutesOfDay - kJobMinutes));
  }
}

double ErrorTraffic::Uniform(double least, double most) {
  return std::uniform_real_distribution(least, most)(random_);
}

double ErrorTraffic::LogUniform(double least, double most) {
  return std::exp(Uniform(std::log(least), std::log(most)));
}

double ErrorTraffic::UsualRate(uint32_t kind) const {
  // Services peak up to three hours apart, at four times their lowest rate.
  const double days = 1.0 * now_ms_ / kDayMs + kind % kTrafficServices / (8.0 * kTrafficServices);
  const double cycle = 1 + 0.6 * std::sin(2 * std::numbers::pi * days);
  return kinds_[kind].rate * cycle * std::exp(kinds_[kind].drift);
}

bool ErrorTraffic::IsFirstJob(uint32_t kind) const {
  const int64_t start = kinds_[kind].job_minute;
  return start >= 0 && MinuteOf(now_ms_) >= start && MinuteOf(now_ms_) <= start + kJobMinutes;
}

void ErrorTraffic::StartMinute() {
  // The drift has a standard deviation of 0.15, and forgets in half an hour.
  std::normal_distribution<double> step(0, 0.15 * std::sqrt(1 - 0.97 * 0.97));
  for (Kind& kind : kinds_) {
    const double variance = kind.spread * kind.spread;
    kind.drift = 0.97 * kind.drift + step(random_);
    kind.burst = std::gamma_distribution(1 / variance, variance)(random_);
  }
  if (now_ms_ >= 2 * kHourMs && now_ms_ % (kHourMs / 2) == 0) Inject();
}

void ErrorTraffic::Inject() {
  const int64_t start_ms = now_ms_ + kTickMs * static_cast<int64_t>(Uniform(0, 20));
  Injection injection{static_cast<uint32_t>(kinds_.size()), now_ms_ % kHourMs == 0, start_ms,
                      start_ms + static_cast<int64_t>(Uniform(5, 20) * kMinuteMs)};
  if (injection.is_new) {
    kinds_.push_back({LogUniform(3, 300), Uniform(0.1, 0.5)});
  } else {
    std::vector<uint32_t> busy;
    for (uint32_t kind = 0; kind < usual_kinds_; ++kind) {
      // One whose last alert still holds would count as found at once.
      const int64_t last = kinds_[kind].injection;
      const bool rested = last < 0 || injections_[last].end_ms < now_ms_ - kHourMs / 2;
      if (rested && UsualRate(kind) >= kLeastSpikedRate) busy.push_back(kind);
    }
    if (busy.empty()) return;
    injection.kind_of_error = busy[random_() % busy.size()];
  }
  kinds_[injection.kind_of_error].injection = std::ssize(injections_);
  injections_.push_back(injection);
}

std::vector<uint64_t> ErrorTraffic::NextTick() {
  if (now_ms_ % kMinuteMs == 0) StartMinute();
  const int64_t minute = MinuteOf(now_ms_) % kMinutesOfDay;
  std::vector<uint64_t> counts(kinds_.size());
  for (uint32_t i = 0; i < kinds_.size(); ++i) {
    const Kind& kind = kinds_[i];
    double injected = 0;  // the share of the tick
    if (kind.injection >= 0) {
      const Injection& injection = injections_[kind.injection];
      const int64_t ms =
          std::min(injection.end_ms, now_ms_ + kTickMs) - std::max(injection.start_ms, now_ms_);
      injected = std::max(0.0, 1.0 * ms / kTickMs);
    }
    double rate = i < usual_kinds_ ? UsualRate(i) * (1 + (kSpikeFactor - 1) * injected)
                                   : kind.rate * injected;
    if (kind.job_minute >= 0 && minute >= kind.job_minute && minute < kind.job_minute + kJobMinutes)
      rate *= 10;
    if (rate == 0) continue;
    const double mean = rate * kind.burst / kind.clump * kTickMs / kMinuteMs;
    const uint64_t clumps = counts[i] = std::poisson_distribution<uint64_t>(mean)(random_);
    if (clumps > 0 && kind.clump > 1) {
      counts[i] += std::negative_binomial_distribution<uint64_t>(clumps, 1 / kind.clump)(random_);
    }
  }
  now_ms_ += kTickMs;
  return counts;
}

}  // namespace errsift
