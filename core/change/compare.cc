#include "core/change/compare.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/change/count_model.h"
#include "core/change/observed_time.h"
#include "core/change/subjects.h"

namespace errsift {
namespace {

// Fewer expected records than this are missing by chance more than once in twenty times.
constexpr double kLeastMissedCount = 3;
// Bursts are measured over at least this many bins of the baseline, if it has the minutes.
constexpr int64_t kLeastBins = 8;
constexpr int64_t kMostBins = 500;

Tally PassingSum(const ComparedSide& side, SeriesList series) {
  Tally sum;
  for (const uint32_t one : series) {
    if (side.passing[one]) sum.Add(side.tallies[one]);
  }
  return sum;
}

PlaceGroups SeriesOnEitherSide(const Catalog& catalog, const ComparedSide& before,
                               const ComparedSide& after) {
  std::vector<bool> present(after.tallies.size());
  for (size_t i = 0; i < present.size(); ++i) {
    present[i] = (before.passing[i] && before.tallies[i].count > 0) ||
                 (after.passing[i] && after.tallies[i].count > 0);
  }
  return SeriesByCategory(after.table, catalog, present);
}

// Ten times the usual gap, so that a sparse log keeps its length and a stray time adds little.
ObservedTime WithoutOutlyingGaps(std::span<const Bucket> buckets) {
  std::vector<int64_t> steps;
  for (size_t i = 1; i < buckets.size(); ++i) {
    steps.push_back(buckets[i].start_minute - buckets[i - 1].start_minute);
  }
  if (steps.size() < 3) return {buckets, 60};
  std::ranges::nth_element(steps, steps.begin() + (steps.size() - 1) / 2);
  return {buckets, 10 * std::max<int64_t>(1, steps[(steps.size() - 1) / 2])};
}

// How much a subject's counts swing over the baseline, in bins about as long as the other side.
class BaselineBursts {
 public:
  BaselineBursts(const ComparedSide& before, double size_ratio, std::span<const Suspect> suspects)
      : before_(before),
        buckets_(BucketsIn(before.table, before.span)),
        cells_(buckets_, before.tallies.size(), suspects) {
    const ObservedTime time = WithoutOutlyingGaps(buckets_);
    int64_t minutes = 0;
    int64_t unit = 1;
    for (const Bucket& bucket : buckets_) {
      minutes = std::max(minutes, time.PositionOf(bucket.end_minute()));
      unit = std::max(unit, kTiers[bucket.tier].minutes);
    }
    const double wanted = std::clamp<double>(1 / size_ratio, kLeastBins, kMostBins);
    const int64_t step = unit * std::max<int64_t>(1, std::llround(minutes / wanted / unit));
    // The first and the last minute may be partial, which would pass for bursts.
    const int64_t first = unit;
    bins_ = std::max<int64_t>(0, minutes - 2 * unit) / step;
    for (const Bucket& bucket : buckets_) {
      const int64_t position = time.PositionOf(bucket.start_minute);
      bin_of_.push_back(position < first ? bins_ : std::min((position - first) / step, bins_));
    }
  }

  double DispersionOf(const Suspect& suspect) const {
    if (bins_ < 3) return 1;
    std::vector<double> counts(bins_ + 1);
    for (const uint32_t& series : suspect.series) {
      if (!before_.passing[series]) continue;
      cells_.ForEach({&series, 1}, [&](uint32_t bucket, float n) { counts[bin_of_[bucket]] += n; });
    }
    double sum = 0;
    double squares = 0;
    for (const double count : std::span(counts).first(bins_)) {
      sum += count;
      squares += count * count;
    }
    if (sum == 0) return 1;
    return std::max(1.0, (squares - sum * sum / bins_) / (bins_ - 1) / (sum / bins_));
  }

 private:
  const ComparedSide& before_;
  const std::span<const Bucket> buckets_;
  const SeriesCells cells_;
  int64_t bins_ = 0;
  std::vector<int64_t> bin_of_;  // by bucket; `bins_` for one in none
};

class SideComparison {
 public:
  SideComparison(const ComparedSide& before, const ComparedSide& after, double size_ratio,
                 const ComparisonRules& rules)
      : before_(before), after_(after), size_ratio_(size_ratio), rules_(rules) {}

  Findings Run(const Catalog& catalog) && {
    const TableSnapshot& table = after_.table;
    FindSilentServices();
    const PlaceGroups groups = SeriesOnEitherSide(catalog, before_, after_);
    for (uint32_t category = 0; category < catalog.size(); ++category) {
      const SeriesList series = groups[category];
      if (series.empty() || !Screen({category}, series) || series.size() == 1) continue;
      ForEachPart(table, category, series, [&](const Subject& part, SeriesList some) {
        if (some.size() < series.size()) Screen(part, some);
      });
    }
    if (!suspects_.empty()) {
      KeepStrongest(suspects_);
      const BaselineBursts bursts(before_, size_ratio_, suspects_);
      for (const Suspect& suspect : suspects_) {
        const auto found = Judge(suspect.subject, suspect.series, bursts.DispersionOf(suspect));
        if (found) Report(*found, suspect.series);
      }
    }
    KeepMostUrgent(table, findings_.changes);
    findings_.baseline = before_.span;
    return std::move(findings_);
  }

 private:
  void FindSilentServices() {
    const TableSnapshot& table = after_.table;
    std::vector<uint64_t> earlier(table.services.size());
    sends_.resize(earlier.size());
    for (size_t i = 0; i < table.series.size(); ++i) {
      earlier[table.series[i].service] += before_.tallies[i].count;
      if (after_.tallies[i].count > 0) sends_[table.series[i].service] = true;
    }
    for (uint32_t service = 0; service < earlier.size(); ++service) {
      const double expected = earlier[service] * size_ratio_;
      if (sends_[service] || expected < kLeastMissedCount) continue;
      findings_.silent_services.push_back({{.service = service},
                                           FindingKind::kSilent,
                                           after_.span,
                                           0,
                                           expected,
                                           NoveltyScore(earlier[service], 1, size_ratio_)});
    }
  }

  // Returns whether the subject's parts could tell more.
  bool Screen(const Subject& subject, SeriesList series) {
    const std::optional<Finding> found = Judge(subject, series, 1);
    if (!found) return true;
    if (found->kind == FindingKind::kNew || (found->count == 0 && rules_.by_absence)) {
      Report(*found, series);
      return false;
    }
    suspects_.push_back({subject, {series.begin(), series.end()}, found->score});
    return true;
  }

  std::optional<Finding> Judge(const Subject& subject, SeriesList series, double dispersion) const {
    const double earlier = PassingSum(before_, series).count;
    const uint64_t count = PassingSum(after_, series).count;
    Finding found{subject, FindingKind::kNew, after_.span, count, earlier * size_ratio_};
    if (earlier == 0 && rules_.by_absence) {
      found.score = NoveltyScore(count, size_ratio_, 1);
      return subject.whole() || found.score >= rules_.least_score ? std::optional(found)
                                                                  : std::nullopt;
    }
    const bool rises = count >= std::max(kLeastSpikeCount, rules_.least_ratio * found.expected);
    const bool falls = subject.whole() && count * rules_.least_ratio <= found.expected &&
                       found.expected >= kLeastMissedCount;
    if (!rises && !falls) return std::nullopt;
    // The baseline's own rate is uncertain too, and the more so the smaller it is.
    found.score =
        CountScore(count, std::max(earlier, 1.0) * size_ratio_, dispersion * (1 + size_ratio_));
    found.kind = rises       ? FindingKind::kSpiking
                 : count > 0 ? FindingKind::kFalling
                             : FindingKind::kGone;
    const bool believed = found.score >= rules_.least_score || (count == 0 && rules_.by_absence);
    return believed ? std::optional(found) : std::nullopt;
  }

  void Report(Finding found, SeriesList series) {
    if (found.kind > FindingKind::kSpiking) {
      const uint32_t service = MainService(after_.table, before_.tallies, series);
      if (!sends_[service]) {
        found.kind = FindingKind::kSilent;
        found.subject.service = service;
      }
    }
    findings_.changes.push_back(found);
  }

  const ComparedSide& before_;
  const ComparedSide& after_;
  const double size_ratio_;
  const ComparisonRules& rules_;
  std::vector<bool> sends_;  // by service, on the later side
  std::vector<Suspect> suspects_;
  Findings findings_;
};

}  // namespace

double WatchedMinutes(const ComparedSide& side, MinuteSpan asked, int64_t now_ms) {
  if (asked.from != kAllTime.from && asked.to != kAllTime.to) {
    const MinuteSpan retained = RetainedSpan(side.table);
    const double present = std::max<double>(1.0 * now_ms / kMinuteMs, retained.to - 1);
    return std::max(
        0.0, std::min<double>(side.span.to, present) - std::max(side.span.from, retained.from));
  }
  Tally all;
  for (size_t i = 0; i < side.tallies.size(); ++i) {
    if (side.passing[i]) all.Add(side.tallies[i]);
  }
  if (all.count == 0) return 0;
  const ObservedTime time = WithoutOutlyingGaps(BucketsIn(side.table, side.span));
  const auto position = [&](int64_t ms) {
    return time.PositionOfMs(ms) + 1.0 * (ms - FloorTo(ms, kMinuteMs)) / kMinuteMs;
  };
  return position(all.last_ms) - position(all.first_ms);
}

double VolumeRatio(const Catalog& catalog, const ComparedSide& before, const ComparedSide& after) {
  constexpr double kLeastVotingCount = 5;
  // The last place is for records below the tenant's level.
  std::vector<std::pair<double, double>> counts(catalog.size() + 1);
  std::pair<double, double> total;
  for (size_t i = 0; i < after.tallies.size(); ++i) {
    const size_t place =
        std::min<size_t>(catalog.CategoryOf(after.table.series[i].templ), catalog.size());
    for (auto* const sum : {&counts[place], &total}) {
      if (before.passing[i]) sum->first += before.tallies[i].count;
      if (after.passing[i]) sum->second += after.tallies[i].count;
    }
  }
  // Ordinary records, where they are most of a log, follow the traffic better than errors do.
  if (const auto [earlier, later] = counts.back(); 2 * earlier > total.first && later > 0) {
    return later / earlier;
  }
  std::vector<double> ratios;
  for (const auto& [earlier, later] : counts) {
    if (std::min(earlier, later) >= kLeastVotingCount) ratios.push_back(later / earlier);
  }
  if (ratios.empty()) return total.first > 0 && total.second > 0 ? total.second / total.first : 1;
  std::ranges::sort(ratios);
  return std::clamp(1.0, ratios[(ratios.size() - 1) / 2], ratios[ratios.size() / 2]);
}

Findings CompareSides(const Catalog& catalog, const ComparedSide& before, const ComparedSide& after,
                      double size_ratio, const ComparisonRules& rules) {
  return SideComparison(before, after, size_ratio, rules).Run(catalog);
}

}  // namespace errsift
