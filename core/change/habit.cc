#include "core/change/habit.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

namespace errsift {
namespace {

// Added to levels before they are divided, so that all rare subjects count as alike.
constexpr double kLevelFloor = 0.5;
constexpr double kSimilarLevels = 1.5;
constexpr size_t kLeastAlikeSteps = 12;

// A step this far above its level is an incident, and so is all within half an hour of it.
constexpr double kIncidentRatio = 2.5;
constexpr double kIncidentExcess = 50;
constexpr int64_t kIncidentMinutes = 30;
// More incidents than one, and one more in each such stretch, are a habit.
constexpr int64_t kMinutesPerIncident = 8 * 60;

// A subject is taken to come in clumps of about six until its own busy minutes outweigh these.
constexpr double kPriorDispersion = 12;
constexpr double kPriorMinutes = 3;

}  // namespace

MinuteCounts::MinuteCounts(const Inquiry& inquiry, int64_t start)
    : start_(start),
      buckets_(BucketsIn(inquiry.table, {inquiry.time.MinuteAt(start), inquiry.focus.to})),
      sums_(inquiry.end - start + 1) {
  for (const Bucket& bucket : buckets_) {
    places_.push_back(inquiry.time.PositionOf(bucket.start_minute) - start + 1);
  }
}

void MinuteCounts::Load(const SeriesCells& cells, SeriesList series) {
  std::ranges::fill(sums_, 0);
  cells.ForEach(series, [&](uint32_t bucket, float count) { sums_[places_[bucket]] += count; });
  std::partial_sum(sums_.begin(), sums_.end(), sums_.begin());
}

double MinuteCounts::LevelBefore(int64_t to) const {
  std::array<double, kLevelMinutes / kStepMinutes> steps;
  steps.fill(INFINITY);
  const int64_t size = std::min(kLevelMinutes, to - start_) / kStepMinutes;
  for (int64_t i = 0; i < size; ++i) {
    steps[i] = Sum(to - (i + 1) * kStepMinutes, to - i * kStepMinutes);
  }
  std::ranges::sort(steps);
  return size == 0 ? 0 : (steps[(size - 1) / 2] + steps[size / 2]) / 2 / kStepMinutes;
}

double Habit::DispersionOver(int64_t minutes) const {
  if (minutes <= kStepMinutes) return dispersion[minutes - 1];
  // What neighbouring minutes have in common goes on adding up.
  const double growth = std::max(0.0, dispersion.back() - dispersion.front()) / (kStepMinutes - 1);
  return dispersion.back() + growth * (minutes - kStepMinutes);
}

HabitLearner::HabitLearner(const MinuteCounts& counts, int64_t end) {
  const int64_t first_level = counts.start() + kWarmUpMinutes;
  for (int64_t from = end - kStepMinutes; from >= counts.start(); from -= kStepMinutes) {
    Step step{from, counts.LevelBefore(std::max(from, first_level)),
              counts.Sum(from, from + kStepMinutes)};
    for (int64_t to = from + 1; to <= from + kStepMinutes; ++to) {
      if (counts.Sum(to - 1, to) > 0) ++step.busy_minutes;
      for (int64_t i = 0; i < kStepMinutes; ++i) {
        const int64_t length = std::min(i + 1, to - counts.start());
        const double excess = counts.Sum(to - length, to) - length * step.level;
        step.variance[i] += excess * excess / kStepMinutes;
        step.peak[i] = std::max(step.peak[i], excess);
      }
    }
    steps_.push_back(step);
  }
  DropRareIncidents();
}

void HabitLearner::DropRareIncidents() {
  std::vector<int64_t> incidents;
  for (const Step& step : steps_) {
    const double usual = step.level * kStepMinutes;
    if (step.records >= std::max(kIncidentRatio * usual, usual + kIncidentExcess) &&
        (incidents.empty() || incidents.back() - step.start >= kIncidentMinutes)) {
      incidents.push_back(step.start);
    }
  }
  if (std::ssize(incidents) > 1 + std::ssize(steps_) * kStepMinutes / kMinutesPerIncident) return;
  const auto is_in_incident = [&](const Step& step) {
    return std::ranges::any_of(incidents, [&](int64_t last) {
      return step.start <= last + kStepMinutes && step.start >= last - kIncidentMinutes;
    });
  };
  if (!std::ranges::all_of(steps_, is_in_incident)) std::erase_if(steps_, is_in_incident);
}

double HabitLearner::UsualLevel() const {
  std::vector<double> levels;
  levels.reserve(steps_.size());
  for (const Step& step : steps_) levels.push_back(step.level);
  std::ranges::nth_element(levels, levels.begin() + (levels.size() - 1) / 2);
  return levels[(levels.size() - 1) / 2];
}

std::vector<const HabitLearner::Step*> HabitLearner::StepsNear(double level) const {
  std::vector<const Step*> alike;
  for (double most = kSimilarLevels; alike.size() < std::min(kLeastAlikeSteps, steps_.size());
       most *= most) {
    alike.clear();
    for (const Step& step : steps_) {
      const double ratio = (step.level + kLevelFloor) / (level + kLevelFloor);
      if (std::max(ratio, 1 / ratio) <= most) alike.push_back(&step);
    }
  }
  return alike;
}

Habit HabitLearner::At(double level) const {
  // A subject that returns after a pause is held against its usual level.
  if (level == 0) level = UsualLevel();
  const std::vector<const Step*> alike = StepsNear(level);
  const auto scale_of = [level](const Step& step) {
    return (level + kLevelFloor) / (step.level + kLevelFloor);
  };
  double records = 0;
  double busy_minutes = 0;
  ByLength variance{};
  const Step* highest = alike.front();
  for (const Step* step : alike) {
    const double scale = scale_of(*step);
    records += step->records * scale;
    busy_minutes += step->busy_minutes;
    for (int64_t i = 0; i < kStepMinutes; ++i) variance[i] += step->variance[i] * scale * scale;
    if (step->peak.back() * scale > highest->peak.back() * scale_of(*highest)) highest = step;
  }
  Habit habit{std::max(level, std::max(records, 1.0) / alike.size() / kStepMinutes)};
  for (int64_t i = 0; i < kStepMinutes; ++i) {
    for (const Step* step : alike) {
      if (std::abs(step->start - highest->start) <= kStepMinutes) continue;
      habit.peak[i] = std::max(habit.peak[i], step->peak[i] * scale_of(*step));
    }
    const double seen = std::max(1.0, variance[i] / alike.size() / (habit.rate * (i + 1)));
    // A short history may not have shown all of the spread.
    const double doubt = 1 + 2 * std::sqrt((i + 1) / (busy_minutes + kPriorMinutes));
    habit.dispersion[i] = doubt *
                          (seen * busy_minutes + std::max(seen, kPriorDispersion) * kPriorMinutes) /
                          (busy_minutes + kPriorMinutes);
  }
  return habit;
}

}  // namespace errsift
