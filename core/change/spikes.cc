// What is spiking. Each stretch of minutes is held against the level of the hour before it, and
// against the bursts that the subject has shown at such a level. A quick pass that assumes no
// bursts clears nearly all subjects, so that only the rest cost a look at two days.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>

#include "core/change/count_model.h"
#include "core/change/inquiry.h"

namespace errsift {
namespace {

constexpr int64_t kScannedMinutes = 60;
constexpr int64_t kLevelMinutes = 60;
constexpr int64_t kLearnedMinutes = 48 * 60;
constexpr int64_t kDayMinutes = 24 * 60;
// A level is the median of sums over this many minutes. Bursts are learned up to this length.
constexpr int64_t kStepMinutes = 5;
constexpr int64_t kBlockMinutes = 30;

// These three were set on the week-long simulation in the tests.
constexpr double kLeastSpikeRatio = 3;
constexpr double kLeastSpikeScore = 5;
constexpr double kPeakMargin = 1.2;

// Added to levels before they are divided, so that all rare subjects count as alike.
constexpr double kLevelFloor = 0.5;
constexpr double kSimilarLevels = 1.5;

// One subject's counts over consecutive positions, as running sums.
class MinuteCounts {
 public:
  MinuteCounts(const Inquiry& inquiry, int64_t start)
      : start_(start),
        buckets_(BucketsIn(inquiry.table, {inquiry.time.MinuteAt(start), inquiry.focus.to})),
        sums_(inquiry.end - start + 1) {
    for (const Bucket& bucket : buckets_) {
      places_.push_back(inquiry.time.PositionOf(bucket.start_minute) - start + 1);
    }
  }

  int64_t start() const { return start_; }
  std::span<const Bucket> buckets() const { return buckets_; }

  void Load(const SeriesCells& cells, SeriesList series) {
    std::ranges::fill(sums_, 0);
    cells.ForEach(series, [&](uint32_t bucket, float count) { sums_[places_[bucket]] += count; });
    std::partial_sum(sums_.begin(), sums_.end(), sums_.begin());
  }

  double Sum(int64_t from, int64_t to) const { return sums_[to - start_] - sums_[from - start_]; }

  // Per minute, over at most `minutes` before `to`. A spike under half as long does not move it.
  double Level(int64_t to, int64_t minutes) const {
    std::array<double, kLevelMinutes / kStepMinutes> steps{};
    const int64_t size = std::min(minutes, to - start_) / kStepMinutes;
    for (int64_t i = 0; i < size; ++i) {
      steps[i] = Sum(to - (i + 1) * kStepMinutes, to - i * kStepMinutes);
    }
    std::sort(steps.begin(), steps.begin() + size);
    return size == 0 ? 0 : (steps[(size - 1) / 2] + steps[size / 2]) / 2 / kStepMinutes;
  }

 private:
  int64_t start_;
  std::span<const Bucket> buckets_;
  std::vector<int64_t> places_;  // by bucket
  std::vector<double> sums_;
};

using ByLength = std::array<double, kStepMinutes>;

// What is normal for a subject at one level.
struct Habit {
  double rate = 0;  // per minute
  ByLength dispersion = {1, 1, 1, 1, 1};
  ByLength peak{};  // the excess over the level that its bursts have reached more than once
};

// A subject's past in half hours.
class HabitLearner {
 public:
  HabitLearner(const MinuteCounts& counts, int64_t end) {
    for (int64_t to = end; to - counts.start() >= kWarmUpMinutes; to -= kBlockMinutes) {
      const int64_t from = std::max(counts.start(), to - kBlockMinutes);
      Block block{to - from, counts.Level(to, to - from), counts.Sum(from, to)};
      for (int64_t i = 0; i < kStepMinutes; ++i) {
        for (int64_t at = from; at + i < to; ++at) {
          const double excess = counts.Sum(at, at + i + 1) - (i + 1) * block.level;
          block.variance[i] += excess * excess / (block.minutes - i);
          block.peak[i] = std::max(block.peak[i], excess);
        }
      }
      blocks_.push_back(block);
    }
  }

  Habit At(double level) const {
    // A subject that returns after a pause is held against its usual level.
    if (level == 0) level = UsualLevel();
    const std::vector<const Block*> alike = OrdinaryBlocksNear(level);
    Habit habit{level};
    double minutes = 0;
    double records = 0;
    ByLength variance{};
    std::array<ByLength, 2> peaks{};
    for (const Block* block : alike) {
      const double scale = (level + kLevelFloor) / (block->level + kLevelFloor);
      minutes += block->minutes;
      records += block->records * scale;
      for (int64_t i = 0; i < kStepMinutes; ++i) {
        variance[i] += block->variance[i] * block->minutes * scale * scale;
        peaks[1][i] = std::max(peaks[1][i], std::min(peaks[0][i], block->peak[i] * scale));
        peaks[0][i] = std::max(peaks[0][i], block->peak[i] * scale);
      }
    }
    habit.rate = std::max(level, std::max(records, 1.0) / minutes);
    habit.peak = peaks[1];
    for (int64_t i = 0; i < kStepMinutes; ++i) {
      const double seen = variance[i] / minutes / (habit.rate * (i + 1));
      // A short history may not have shown all of the spread.
      const double doubt = 1 + std::sqrt(2 * (i + 1) / minutes);
      habit.dispersion[i] =
          std::max({1.0, seen, i > 0 ? habit.dispersion[i - 1] / doubt : 0}) * doubt;
    }
    return habit;
  }

 private:
  struct Block {
    int64_t minutes;
    double level;
    double records;
    ByLength variance{};
    ByLength peak{};
  };

  double UsualLevel() const {
    std::vector<double> levels;
    levels.reserve(blocks_.size());
    for (const Block& block : blocks_) levels.push_back(block.level);
    std::ranges::nth_element(levels, levels.begin() + (levels.size() - 1) / 2);
    return levels[(levels.size() - 1) / 2];
  }

  // Never empty. One earlier incident, which may span two blocks, is left out: it is not a habit.
  std::vector<const Block*> OrdinaryBlocksNear(double level) const {
    std::vector<const Block*> alike;
    for (const Block& block : blocks_) {
      const double ratio = (block.level + kLevelFloor) / (level + kLevelFloor);
      if (std::max(ratio, 1 / ratio) <= kSimilarLevels) alike.push_back(&block);
    }
    if (alike.empty()) return {&blocks_.front()};
    if (alike.size() < 4) return alike;
    const Block* const worst = *std::ranges::max_element(
        alike, {}, [](const Block* block) { return block->variance.back(); });
    std::erase_if(alike, [worst](const Block* block) { return std::abs(block - worst) <= 1; });
    return alike;
  }

  std::vector<Block> blocks_;  // the latest first; never empty
};

class SpikeFinder {
 public:
  SpikeFinder(const Inquiry& inquiry, int64_t first, int64_t scan_from)
      : inquiry_(inquiry), first_(first), scan_from_(scan_from) {
    // The last minute may have only begun. Its records show how far it is at least.
    const int64_t last_minute_ms = (inquiry.focus.to - 1) * kMinuteMs;
    int64_t reached_ms = std::max(inquiry.question.now_ms, last_minute_ms);
    for (const Tally& tally : inquiry.focused) reached_ms = std::max(reached_ms, tally.last_ms);
    unspent_ = std::max(0.0, 1 - 1.0 * (reached_ms - last_minute_ms) / kMinuteMs);
  }

  std::vector<Suspect> Screen() const {
    std::vector<bool> wanted(inquiry_.focused.size());
    const auto is_busy = [&](SeriesList series) {
      return SumOf(inquiry_.focused, series).count >= kLeastSpikeCount;
    };
    std::vector<uint32_t> busy;
    for (uint32_t category = 0; category < inquiry_.catalog.size(); ++category) {
      if (!is_busy(inquiry_.series[category])) continue;
      busy.push_back(category);
      for (const uint32_t series : inquiry_.series[category]) wanted[series] = true;
    }
    MinuteCounts counts(inquiry_, std::max(first_, scan_from_ - kLevelMinutes));
    const SeriesCells cells(counts.buckets(), wanted);
    std::vector<Suspect> suspects;
    const auto screen = [&](const Subject& subject, SeriesList series) {
      counts.Load(cells, series);
      if (const std::optional<Finding> rise = BestRise(counts, nullptr)) {
        suspects.push_back({subject, {series.begin(), series.end()}, rise->score});
      }
    };
    for (const uint32_t category : busy) {
      const SeriesList series = inquiry_.series[category];
      screen({category}, series);
      ForEachPart(inquiry_.table, category, series, [&](const Subject& part, SeriesList some) {
        if (some.size() < series.size() && is_busy(some)) screen(part, some);
      });
    }
    KeepStrongest(suspects);
    return suspects;
  }

  void Confirm(std::span<const Suspect> suspects, std::vector<Finding>& found) const {
    MinuteCounts counts(inquiry_, std::max(first_, scan_from_ - kLearnedMinutes));
    const SeriesCells cells(counts.buckets(), inquiry_.focused.size(), suspects);
    for (const Suspect& suspect : suspects) {
      counts.Load(cells, suspect.series);
      const HabitLearner learner(counts, scan_from_);
      if (std::optional<Finding> rise = BestRise(counts, &learner)) {
        rise->subject = suspect.subject;
        found.push_back(*rise);
      }
    }
  }

 private:
  // With no learner, records are taken to come independently.
  std::optional<Finding> BestRise(const MinuteCounts& counts, const HabitLearner* learner) const {
    std::optional<Finding> best;
    const int64_t end = inquiry_.end;
    Habit habit;
    for (int64_t from = scan_from_; from < end; ++from) {
      if ((from - scan_from_) % kStepMinutes == 0) {
        const double level = counts.Level(from, kLevelMinutes);
        habit = learner ? learner->At(level) : Habit{std::max(level, 1.0 / kLearnedMinutes)};
      }
      for (const int64_t to : {from + 1, from + 2, from + 3, from + kStepMinutes, end}) {
        if (to > end) continue;
        const double minutes = std::max(1.0, to - from - (to == end ? unspent_ : 0));
        const double count = counts.Sum(from, to);
        double expected = habit.rate * minutes;
        if (count < std::max(kLeastSpikeCount, kLeastSpikeRatio * expected)) continue;
        if (learner) expected += YesterdaysStep(counts, from, to);
        const size_t length = std::min(to - from, kStepMinutes) - 1;
        const double score = CountScore(count, expected, habit.dispersion[length]);
        if (count < kLeastSpikeRatio * expected || score < kLeastSpikeScore ||
            count - expected < kPeakMargin * habit.peak[length] || (best && score <= best->score)) {
          continue;
        }
        const MinuteSpan span{inquiry_.time.MinuteAt(from), inquiry_.time.MinuteAt(to - 1) + 1};
        best = {{}, FindingKind::kSpiking, span, static_cast<uint64_t>(count), expected, score};
      }
    }
    return best;
  }

  // What a step up at the same time yesterday added, such as a nightly job or the start of
  // business.
  double YesterdaysStep(const MinuteCounts& counts, int64_t from, int64_t to) const {
    constexpr int64_t kJitterMinutes = 2;
    const int64_t then = inquiry_.time.PositionOf(inquiry_.time.MinuteAt(from) - kDayMinutes);
    const int64_t length = to - from;
    if (then - kJitterMinutes - counts.start() < kWarmUpMinutes ||
        then + kJitterMinutes + length > from) {
      return 0;
    }
    const double usual = counts.Level(then - kJitterMinutes, kLevelMinutes) * length;
    double most = 0;
    for (int64_t at = then - kJitterMinutes; at <= then + kJitterMinutes; ++at) {
      most = std::max(most, counts.Sum(at, at + length));
    }
    return most >= std::max(kLeastSpikeCount, kLeastSpikeRatio * usual) ? most - usual : 0;
  }

  const Inquiry& inquiry_;
  const int64_t first_;      // the position from which counts are kept by the minute
  const int64_t scan_from_;  // the position of the earliest start that is tried
  double unspent_ = 0;       // the share of the last minute that is still to come
};

}  // namespace

void FindSpikes(const Inquiry& inquiry, std::vector<Finding>& found) {
  int64_t first = 0;
  for (const Bucket& bucket : BucketsBefore(inquiry.table, inquiry.focus.to)) {
    if (bucket.tier > 0) first = std::max(first, inquiry.time.PositionOf(bucket.end_minute()));
  }
  const int64_t scan_from = std::max({inquiry.time.PositionOf(inquiry.focus.from),
                                      inquiry.end - kScannedMinutes, first + kWarmUpMinutes});
  if (scan_from >= inquiry.end) return;
  const SpikeFinder finder(inquiry, first, scan_from);
  if (const std::vector<Suspect> suspects = finder.Screen(); !suspects.empty()) {
    finder.Confirm(suspects, found);
  }
}

}  // namespace errsift
