// What is spiking. Each stretch of minutes is held against the level of the hour before it, and
// against the bursts that the subject has shown at such a level. A quick pass that assumes no
// bursts clears nearly all subjects, so that only the rest cost a look at two days.
#include <algorithm>
#include <optional>

#include "core/change/count_model.h"
#include "core/change/habit.h"
#include "core/change/inquiry.h"

namespace errsift {
namespace {

constexpr int64_t kScannedMinutes = 60;
constexpr int64_t kLearnedMinutes = 48 * 60;
constexpr int64_t kUnlearnedMinutes = 30;
constexpr int64_t kDayMinutes = 24 * 60;

// These were set on the week-long simulation in the tests.
constexpr double kLeastSpikeRatio = 3;
constexpr double kLeastSpikeScore = 9;
// The first minutes of a busy subject's steep rise need less, since delay costs the most there.
constexpr double kLeastQuickScore = 4.8;
constexpr double kLeastQuickRatio = 3.5;
constexpr double kBusyRate = 7;
constexpr int64_t kQuickMinutes = 3;
constexpr double kPeakMargin = 1.2;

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
    MinuteCounts counts(inquiry_, std::max(first_, StepStart(scan_from_) - kLevelMinutes));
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
    MinuteCounts counts(inquiry_, std::max(first_, StepStart(scan_from_) - kLearnedMinutes));
    const SeriesCells cells(counts.buckets(), inquiry_.focused.size(), suspects);
    // A spike that is under way must not pass for a habit, or its alert would come and go.
    const int64_t history = StepStart(scan_from_) - counts.start();
    const int64_t learned_end =
        counts.start() + std::max(history - kUnlearnedMinutes, std::min(history, kLevelMinutes));
    for (const Suspect& suspect : suspects) {
      counts.Load(cells, suspect.series);
      const HabitLearner learner(counts, learned_end);
      if (std::optional<Finding> rise = BestRise(counts, &learner)) {
        rise->subject = suspect.subject;
        found.push_back(*rise);
      }
    }
  }

 private:
  // Steps stay where they are as time passes, or a verdict near the threshold would come and go.
  int64_t StepStart(int64_t position) const {
    return position - (position - first_) % kStepMinutes;
  }

  // With no learner, records are taken to come independently.
  std::optional<Finding> BestRise(const MinuteCounts& counts, const HabitLearner* learner) const {
    std::optional<Finding> best;
    const int64_t end = inquiry_.end;
    double level = 0;
    std::optional<Habit> learned;  // costly, so only for a step with a count far above its level
    for (int64_t from = scan_from_; from < end; ++from) {
      if (from == scan_from_ || from == StepStart(from)) {
        level = counts.LevelBefore(StepStart(from));
        learned.reset();
      }
      for (const int64_t to : {from + 1, from + 2, from + 3, from + kStepMinutes, end}) {
        if (to > end) continue;
        const double minutes = std::max(1.0, to - from - (to == end ? unspent_ : 0));
        const double count = counts.Sum(from, to);
        if (count < std::max(kLeastSpikeCount, kLeastSpikeRatio * level * minutes)) continue;
        if (!learned) {
          learned = learner ? learner->At(level) : Habit{std::max(level, 1.0 / kLearnedMinutes)};
        }
        const Habit& habit = *learned;
        double expected = habit.rate * minutes;
        if (learner) expected += YesterdaysStep(counts, from, to);
        const size_t length = std::min(to - from, kStepMinutes) - 1;
        const double score = CountScore(count, expected, habit.DispersionOver(to - from));
        const bool quick = habit.rate >= kBusyRate && to - from <= kQuickMinutes &&
                           count >= kLeastQuickRatio * expected;
        if (count < kLeastSpikeRatio * expected ||
            score < (quick ? kLeastQuickScore : kLeastSpikeScore) ||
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
    // Less than a spike's, or noise would decide whether today's is one.
    constexpr double kLeastStepRatio = 2;
    const int64_t then = inquiry_.time.PositionOf(inquiry_.time.MinuteAt(from) - kDayMinutes);
    const int64_t length = to - from;
    if (then - kJitterMinutes - counts.start() < kWarmUpMinutes ||
        then + kJitterMinutes + length > from) {
      return 0;
    }
    const double usual = counts.LevelBefore(then - kJitterMinutes) * length;
    double most = 0;
    for (int64_t at = then - kJitterMinutes; at <= then + kJitterMinutes; ++at) {
      most = std::max(most, counts.Sum(at, at + length));
    }
    return most >= std::max(kLeastSpikeCount, kLeastStepRatio * usual) ? most - usual : 0;
  }

  const Inquiry& inquiry_;
  const int64_t first_;      // the position from which counts are kept by the minute
  const int64_t scan_from_;  // the position of the earliest start that is tried
  double unspent_ = 0;       // the share of the last minute that is still to come
};

}  // namespace

bool FindSpikes(const Inquiry& inquiry, std::vector<Finding>& found) {
  int64_t first = 0;
  for (const Bucket& bucket : BucketsBefore(inquiry.table, inquiry.focus.to)) {
    if (bucket.tier > 0) first = std::max(first, inquiry.time.PositionOf(bucket.end_minute()));
  }
  const int64_t scan_from = std::max({inquiry.time.PositionOf(inquiry.focus.from),
                                      inquiry.end - kScannedMinutes, first + kWarmUpMinutes});
  if (scan_from >= inquiry.end) return false;
  const SpikeFinder finder(inquiry, first, scan_from);
  if (const std::vector<Suspect> suspects = finder.Screen(); !suspects.empty()) {
    finder.Confirm(suspects, found);
  }
  return scan_from == inquiry.time.PositionOf(inquiry.focus.from);
}

}  // namespace errsift
