#include "core/change/judge.h"

#include <algorithm>
#include <cstdlib>

#include "core/change/compare.h"
#include "core/change/inquiry.h"

namespace errsift {
namespace {

constexpr int64_t kAlertMinutes = 15;
// Until a new error has a level of its own, or it would alert a second time as a spike.
constexpr int64_t kNewAlertMinutes = 60;
// A restart takes less. A longer gap in all of a tenant's records is taken for an outage.
constexpr int64_t kObservedGapMinutes = 4;
// The widest that time zones lie from UTC, and a little more.
constexpr int64_t kMostSkewMinutes = 15 * 60;
// Alerts' threshold of three times, since a daily cycle alone can double a rate.
constexpr ComparisonRules kAgainstHistory = {3, 6, false};

// With too little history before the window, its first half, or all but its last day, stands in.
MinuteSpan ChooseFocus(const TableSnapshot& table, const ObservedTime& time, MinuteSpan window) {
  if (time.PositionOf(window.from) >= kWarmUpMinutes) return window;
  const int64_t end = time.PositionOf(window.to);
  const int64_t start = std::max({kWarmUpMinutes, end / 2, end - kDayMs / kMinuteMs});
  if (start < end) {
    const MinuteSpan focus = WidenSpan(table, {time.MinuteAt(start), window.to});
    if (time.PositionOf(focus.from) >= kWarmUpMinutes) return focus;
  }
  return {window.to, window.to};
}

int64_t SendersPresentMs(const TableSnapshot& table, int64_t now_ms) {
  const int64_t now = MinuteOf(now_ms);
  int64_t present_ms = now_ms;
  for (const Bucket& bucket : BucketsIn(table, {now - kMostSkewMinutes, now + kMostSkewMinutes})) {
    const int64_t minute = bucket.start_minute;
    if (bucket.received_ms < now_ms - 2 * kMinuteMs) continue;
    if (std::abs(MinuteOf(bucket.received_ms) - minute) <= 1) return now_ms;
    if (IsLiveMinute(table, minute, now_ms)) present_ms = (minute + 1) * kMinuteMs - 1;
  }
  return present_ms;
}

}  // namespace

Findings JudgeWindow(const TableSnapshot& table, const Catalog& catalog,
                     const std::vector<bool>& passing, const WindowQuestion& question) {
  MinuteSpan window = question.window;
  window.to = std::min(window.to, std::max(MinuteOf(question.now_ms) + 1, RetainedSpan(table).to));
  if (window.empty() || table.buckets.empty()) return {};
  const ObservedTime time(BucketsBefore(table, window.to), kObservedGapMinutes);
  const MinuteSpan focus = ChooseFocus(table, time, window);
  const int64_t start = time.PositionOf(focus.from);
  const int64_t end = time.PositionOf(focus.to);
  const int64_t oldest = std::min(table.buckets.front().start_minute, focus.from);
  const int64_t recent_start =
      std::max<int64_t>(0, start - std::max<int64_t>(60, 4 * (end - start)));
  const MinuteSpan recent =
      WidenSpan(table, {std::min(time.MinuteAt(recent_start), focus.from), focus.from});

  const std::vector<Tally> focused = TallySeries(table, focus);
  const std::vector<Tally> lately = TallySeries(table, recent);
  std::vector<Tally> so_far(question.tallies.begin(), question.tallies.end());
  if (so_far.empty() || window.from > oldest) {
    so_far = TallySeries(table, {oldest, recent.from});
    for (size_t i = 0; i < so_far.size(); ++i) {
      so_far[i].Add(lately[i]);
      so_far[i].Add(focused[i]);
    }
  }
  const PlaceGroups series = SeriesByCategory(table, catalog, passing);
  const Inquiry inquiry{table, catalog, question, time, focus, end, focused, so_far, series};

  Findings findings;
  FindNew(inquiry, findings.changes);
  bool spikes_settled = true;
  if (!focus.empty()) {
    spikes_settled = FindSpikes(inquiry, findings.changes);
    FindStops(inquiry, findings);
    findings.baseline = {oldest, focus.from};
  }
  // A shorter focus is mostly its partial last minute, and the tests above see all that it holds.
  if (end - start > kWarmUpMinutes) {
    const double size_ratio = 1.0 * (end - start) / (start - time.PositionOf(recent.from));
    const Findings overall =
        CompareSides(catalog, {table, recent, lately, passing}, {table, focus, focused, passing},
                     size_ratio, kAgainstHistory);
    for (const Finding& finding : overall.changes) {
      if (finding.kind != FindingKind::kSpiking || !spikes_settled) {
        findings.changes.push_back(finding);
      }
    }
  }
  KeepMostUrgent(table, findings.changes);
  return findings;
}

bool IsLiveMinute(const TableSnapshot& table, int64_t minute, int64_t now_ms) {
  const auto own = BucketsIn(table, {minute, minute + 1});
  if (own.empty() || own.front().received_ms < now_ms - 2 * kMinuteMs) return false;
  const auto earlier = BucketsIn(table, {minute - 5, minute - 2});
  return !earlier.empty() && earlier.front().received_ms <= own.front().received_ms - kMinuteMs;
}

WindowQuestion AlertQuestion(const TableSnapshot& table, int64_t now_ms) {
  const int64_t end = MinuteOf(SendersPresentMs(table, now_ms)) + 1;
  return {WidenSpan(table, {end - kAlertMinutes, end}), now_ms, now_ms - kAlertMinutes * kMinuteMs,
          end - kNewAlertMinutes};
}

}  // namespace errsift
