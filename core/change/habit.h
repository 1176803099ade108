// What is normal for one subject: its level, and the bursts that it has shown at such a level.
// Positions are those of an ObservedTime.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/change/inquiry.h"

namespace errsift {

// A level is the median of sums over kStepMinutes, in the kLevelMinutes before.
inline constexpr int64_t kLevelMinutes = 60;
inline constexpr int64_t kStepMinutes = 5;

// One subject's counts from a position to the inquiry's end, as running sums.
class MinuteCounts {
 public:
  MinuteCounts(const Inquiry& inquiry, int64_t start);

  int64_t start() const { return start_; }
  std::span<const Bucket> buckets() const { return buckets_; }

  // `cells` are of buckets().
  void Load(const SeriesCells& cells, SeriesList series);

  double Sum(int64_t from, int64_t to) const { return sums_[to - start_] - sums_[from - start_]; }

  // Per minute. A spike of under half an hour does not move it.
  double LevelBefore(int64_t to) const;

 private:
  int64_t start_;
  std::span<const Bucket> buckets_;
  std::vector<int64_t> places_;  // by bucket
  std::vector<double> sums_;
};

// For stretches of one minute, two, and so on.
using ByLength = std::array<double, kStepMinutes>;

struct Habit {
  double DispersionOver(int64_t minutes) const;

  double rate = 0;  // per minute
  ByLength dispersion = {1, 1, 1, 1, 1};
  ByLength peak{};  // the excess over the level that its bursts have reached more than once
};

// Learns from how far each past stretch lay from the level before it, so that drift and the daily
// cycle count as spread too. Immutable.
class HabitLearner {
 public:
  // At least kWarmUpMinutes of the counts precede `end`.
  HabitLearner(const MinuteCounts& counts, int64_t end);

  Habit At(double level) const;

 private:
  struct Step {
    int64_t start;
    double level;
    double records;
    double busy_minutes;
    ByLength variance;
    ByLength peak;
  };

  void DropRareIncidents();
  double UsualLevel() const;
  std::vector<const Step*> StepsNear(double level) const;

  std::vector<Step> steps_;  // the latest first; never empty
};

}  // namespace errsift
