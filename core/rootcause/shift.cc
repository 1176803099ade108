#include "core/rootcause/shift.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include "core/rootcause/series.h"

namespace errsift {
namespace {

// The durations tried, in steps. A shift between two of them loses little at the nearer one.
constexpr std::array kDurations = {1, 2, 3, 4, 6, 9, 14, 20, 30, 45, 60, 80};
// A series whose newest value is older than this many steps cannot show a live fault.
constexpr int kMaxTrailingGap = 2;

// What we believe of noise before seeing a series, and how many steps that belief is worth. It
// keeps a short, quiet history from making every ripple look like a fault.
constexpr double kPriorSteps = 3;
constexpr double kDrift = 0.08;         // from step to step, however many calls there are
constexpr double kCallSpread = 0.7;     // between single calls
constexpr double kPriorDispersion = 2;  // events come in bursts: twice Poisson's variance

// Metrics have heavy tails and wander, however long the history. So the degrees of freedom are
// capped, and so is the number of steps of a shift that count as independent.
constexpr double kMaxFreedom = 12;
constexpr double kMaxIndependentSteps = 3;

// A step shows a shift if it has moved by this part of it.
constexpr double kLivePart = 0.25;

// A blip is like a shift if it reached this part of it.
constexpr double kLikePart = 0.6;

double Square(double x) { return x * x; }

double StudentSurprise(double deviation, double baseline_steps) {
  const double freedom = std::min(baseline_steps - 1 + kPriorSteps, kMaxFreedom);
  return (freedom + 1) / 2 * std::log1p(Square(deviation) / freedom);
}

// Long faults are less likely to be asked about, most of all ones longer than their baseline.
double DurationPenalty(double steps, double baseline_steps) {
  return std::log(std::max(1.0, steps / 2)) + std::log(std::max(1.0, steps / baseline_steps));
}

double Dependence(size_t steps) {
  return std::max(1.0, static_cast<double>(steps) / kMaxIndependentSteps);
}

// The measured steps of a series.
struct Measured {
  std::vector<int> ages;  // 1 for the last step
  std::vector<float> values;
  std::vector<float> weights;

  explicit Measured(size_t most) {
    ages.reserve(most);
    values.reserve(most);
    weights.reserve(most);
  }
  void Add(size_t age, float value, float weight) {
    ages.push_back(static_cast<int>(age));
    values.push_back(value);
    weights.push_back(weight);
  }
  size_t size() const { return ages.size(); }
};

struct EventTally {
  double count = 0;
  double exposure = 0;
  double rate() const { return count / exposure; }
};

// The onset after which the steps are, on the whole, nearer to the shift than to the baseline. The
// border is at a third, because a fault's first step is usually only partly filled.
template <typename ValueAt>
size_t LikeliestOnset(const Shift& shift, size_t end, size_t least_steps, ValueAt value_at) {
  size_t best = end - least_steps;
  double sum = 0, best_sum = 0;
  for (size_t onset = best - 1; onset >= kLeastBaselineSteps; --onset) {
    const double part = (value_at(onset) - shift.baseline) / (shift.observed - shift.baseline);
    sum += std::clamp(part, 0.0, 1.0) - 1.0 / 3;
    if (sum <= best_sum) continue;
    best_sum = sum;
    best = onset;
  }
  return best;
}

// Gives `test` the index of the first measured step of each duration. The best result says how
// surprising the shift is, and a last test at its likeliest onset gives its figures.
template <typename ValueAt, typename Test>
std::optional<Shift> BestOnset(const Measured& steps, size_t least_steps, ValueAt value_at,
                               Test test) {
  if (steps.size() == 0 || steps.ages.back() > kMaxTrailingGap + 1) return std::nullopt;
  std::optional<Shift> best;
  size_t onset = steps.size();
  for (const int duration : kDurations) {
    const size_t previous = onset;
    while (onset > 0 && steps.ages[onset - 1] <= duration) --onset;
    if (onset < kLeastBaselineSteps) break;
    if (onset == previous || steps.size() - onset < least_steps) continue;
    std::optional<Shift> shift = test(onset);
    if (!shift) continue;
    shift->steps = steps.ages[onset];
    shift->surprise -= DurationPenalty(duration, static_cast<double>(onset));
    if (!best || shift->surprise > best->surprise) best = shift;
  }
  if (!best) return best;
  onset = LikeliestOnset(*best, steps.size(), least_steps, value_at);
  std::optional<Shift> exact = test(onset);
  if (!exact) return best;
  exact->steps = steps.ages[onset];
  exact->surprise = best->surprise;
  return exact;
}

// Whether the shift shows in the last steps, as the rule demands, and in half of all since onset.
template <typename ValueAt>
bool IsLive(const Shift& shift, size_t onset, size_t end, const RateRule& rule, ValueAt value_at) {
  const auto shows = [&](size_t i) {
    return (value_at(i) - shift.baseline) / (shift.observed - shift.baseline) > kLivePart;
  };
  size_t showing = 0;
  for (size_t i = onset; i < end; ++i) showing += shows(i);
  if (2 * showing < end - onset) return false;
  for (int pause = 0; pause < rule.pause_steps && !shows(end - 1); ++pause) --end;
  for (size_t i = end - rule.least_steps; i < end; ++i) {
    if (!shows(i)) return false;
  }
  return true;
}

// The variance of the baseline as a multiple of the prior's. Old blips count, but only so far.
double NoiseScale(std::span<const float> values, std::span<const float> weights, double centre) {
  std::vector<float> squares(values.size());
  for (size_t i = 0; i < values.size(); ++i) squares[i] = Square(values[i] - centre) * weights[i];
  constexpr double kVariancePerMedianSquare = 2.2;  // of a normal distribution
  const double most = Square(4) * std::max(1.0, kVariancePerMedianSquare * MedianOf(squares));
  double sum = kPriorSteps;
  for (const float square : squares) sum += std::min<double>(square, most);
  return std::max(0.5, sum / (static_cast<double>(values.size()) - 1 + kPriorSteps));
}

// How many times more the mean of `length` steps varies than if steps were independent, judged by
// how often the baseline stays on the same side of its centre. Blips do not sway that.
double Persistence(std::span<const float> values, double centre, size_t length) {
  double agreement = 0;
  for (size_t i = 1; i < values.size(); ++i) {
    agreement += (values[i] > centre) == (values[i - 1] > centre) ? 1 : -1;
  }
  agreement /= static_cast<double>(values.size()) + kPriorSteps;
  const double correlation = std::sin(std::numbers::pi / 2 * std::max(0.0, agreement));
  double factor = 1, power = 1;
  for (size_t lag = 1; lag < length; ++lag) {
    power *= correlation;
    factor += 2 * power * static_cast<double>(length - lag) / static_cast<double>(length);
  }
  return factor;
}

// One step in twenty may be an earlier incident. Cuts those down to the rate of the next highest.
void TrimOldBursts(std::span<float> counts, std::span<const float> exposures) {
  const size_t trimmed = counts.size() / 20;
  if (trimmed == 0) return;
  std::vector<float> rates(counts.size());
  for (size_t i = 0; i < counts.size(); ++i) rates[i] = counts[i] / exposures[i];
  const auto highest_kept = rates.end() - 1 - static_cast<ptrdiff_t>(trimmed);
  std::nth_element(rates.begin(), highest_kept, rates.end());
  // Ordinary noise stays whole: only counts far above the rest are cut.
  for (size_t i = 0; i < counts.size(); ++i) {
    counts[i] = std::min(counts[i], 2 * *highest_kept * exposures[i] + 5);
  }
}

double DevianceTerm(const EventTally& tally, double pooled_rate) {
  return tally.count > 0 ? 2 * tally.count * std::log(tally.rate() / pooled_rate) : 0;
}

// The variance of the counts as a multiple of Poisson's.
double Dispersion(std::span<const float> counts, std::span<const float> exposures,
                  const EventTally& all) {
  const double freedom = static_cast<double>(counts.size()) - 1;
  double chi_square = 0;
  for (size_t i = 0; i < counts.size() && all.count > 0; ++i) {
    const double expected = all.rate() * exposures[i];
    chi_square += Square(counts[i] - expected) / expected;
  }
  const double weight = std::min(freedom, all.count);
  return std::max(1.0, (chi_square / freedom * weight + kPriorDispersion * kPriorSteps) /
                           (weight + kPriorSteps));
}

EventTally TallyOf(std::span<const float> counts, std::span<const float> exposures) {
  EventTally tally;
  for (size_t i = 0; i < counts.size(); ++i) {
    tally.count += counts[i];
    tally.exposure += exposures[i];
  }
  return tally;
}

}  // namespace

std::optional<Shift> FindLevelShift(std::span<const float> logs, std::span<const float> sizes,
                                    double least_ratio, int least_steps) {
  Measured steps(logs.size());
  for (size_t i = 0; i < logs.size(); ++i) {
    if (!std::isfinite(logs[i]) || sizes[i] <= 0) continue;
    steps.Add(logs.size() - i, logs[i], 1 / (Square(kDrift) + Square(kCallSpread) / sizes[i]));
  }
  const std::span<const float> values = steps.values, weights = steps.weights;
  const double least = std::log(least_ratio);
  const auto value_at = [&](size_t i) { return values[i]; };
  return BestOnset(steps, least_steps, value_at, [&](size_t onset) -> std::optional<Shift> {
    // Most series end here.
    if (values.back() < least / 2) return std::nullopt;
    EventTally since;
    for (size_t i = onset; i < steps.size(); ++i) {
      since.count += double{values[i]} * weights[i];
      since.exposure += weights[i];
    }
    Shift shift{.observed = since.rate()};
    if (shift.observed < least / 2) return std::nullopt;
    shift.baseline = MedianOf(values.first(onset));
    const double peak = std::ranges::max(values.subspan(onset)) - shift.baseline;
    if (shift.observed - shift.baseline < least ||
        values.back() - shift.baseline < std::max(least, peak * kLivePart) ||
        !IsLive(shift, onset, steps.size(), {.least_steps = least_steps}, value_at)) {
      return std::nullopt;
    }
    const double baseline_weight = TallyOf(values.first(onset), weights).exposure;
    const size_t length = steps.size() - onset;
    const double dependence =
        std::max(Dependence(length), Persistence(values.first(onset), shift.baseline, length));
    const double variance = NoiseScale(values.first(onset), weights, shift.baseline) *
                            (dependence / since.exposure + 1 / baseline_weight);
    shift.deviation = (shift.observed - shift.baseline) / std::sqrt(variance);
    shift.surprise = StudentSurprise(shift.deviation, static_cast<double>(onset));
    // One high step is no surprise in a series that has had such blips before.
    const double highest = std::ranges::max(values.first(onset)) - shift.baseline;
    if (length == 1 && highest > kLikePart * (shift.observed - shift.baseline)) {
      shift.surprise = std::min(shift.surprise, std::log(static_cast<double>(onset)));
    }
    return shift;
  });
}

std::optional<Shift> FindRateShift(std::span<const float> counts, std::span<const float> exposures,
                                   const RateRule& rule) {
  Measured steps(counts.size());
  for (size_t i = 0; i < counts.size(); ++i) {
    if (exposures[i] > 0) steps.Add(counts.size() - i, counts[i], exposures[i]);
  }
  const std::span<const float> values = steps.values, weights = steps.weights;
  const bool rise = rule.least_ratio > 1;
  const auto is_enough = [&](double observed, double baseline) {
    const double needed = baseline * rule.least_ratio;
    return rise ? observed > needed : observed < needed;
  };
  // Trimming is costly, so it is kept for series that have a burst.
  std::vector<float> trimmed;
  const EventTally all = TallyOf(values, weights);
  const bool has_burst = rise && std::ranges::any_of(values, [&](float count) {
                           return count > 5 + 4 * all.count / static_cast<double>(values.size());
                         });
  const auto rate_at = [&](size_t i) { return values[i] / weights[i]; };
  return BestOnset(steps, rule.least_steps, rate_at, [&](size_t onset) -> std::optional<Shift> {
    const EventTally since = TallyOf(values.subspan(onset), weights.subspan(onset));
    std::span<const float> history = values.first(onset);
    EventTally before{std::max(0.0, all.count - since.count), all.exposure - since.exposure};
    if (!has_burst && !is_enough(since.rate(), before.rate())) return std::nullopt;
    if (has_burst) {
      trimmed.assign(history.begin(), history.end());
      TrimOldBursts(trimmed, weights);
      history = trimmed;
    }
    before = TallyOf(history, weights);
    Shift shift{.baseline = before.rate(), .observed = since.rate()};
    if (!is_enough(shift.observed, shift.baseline) ||
        !IsLive(shift, onset, steps.size(), rule, rate_at)) {
      return std::nullopt;
    }
    const size_t length = steps.size() - onset;
    const double pooled = (before.count + since.count) / (before.exposure + since.exposure);
    const double deviance = DevianceTerm(before, pooled) + DevianceTerm(since, pooled);
    const double expected_per_step = shift.baseline * since.exposure / static_cast<double>(length);
    const double dispersion =
        Dispersion(history, weights, before) + Square(kDrift) * expected_per_step;
    shift.deviation = std::sqrt(std::max(0.0, deviance) / dispersion / Dependence(length));
    // With no event before, no variance was estimated, so there is no Student's correction.
    shift.surprise = before.count > 0 ? StudentSurprise(shift.deviation, static_cast<double>(onset))
                                      : Square(shift.deviation) / 2;
    return shift;
  });
}

}  // namespace errsift
