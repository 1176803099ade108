// What has stopped: a service, which is silent, or a category, which is gone unless its service is
// silent.
#include <algorithm>
#include <cmath>
#include <optional>

#include "core/change/inquiry.h"

namespace errsift {
namespace {

// Whole minutes. One more than an outage of the whole tenant leaves in observed time.
constexpr int64_t kLeastQuietMinutes = 5;
constexpr double kLeastStopScore = 4;
constexpr int64_t kSteadyMinutes = 60;

// The quiet minutes after a subject's last record, but for the focus's last, which may be partial.
int64_t QuietMinutes(const Inquiry& inquiry, const Tally& sum) {
  return inquiry.end - 2 - inquiry.time.PositionOfMs(sum.last_ms);
}

void ScreenStop(const Inquiry& inquiry, const Subject& subject, SeriesList series,
                std::vector<Suspect>& suspects) {
  const Tally sum = SumOf(inquiry.so_far, series);
  if (sum.count < kWarmUpMinutes / 2) return;
  const int64_t last = MinuteOf(sum.last_ms);
  const int64_t quiet = QuietMinutes(inquiry, sum);
  if (quiet < kLeastQuietMinutes || last < inquiry.focus.from - kSteadyMinutes) return;
  const int64_t lived = inquiry.time.PositionOf(last) + 1 - inquiry.time.PositionOfMs(sum.first_ms);
  const double missed = 1.0 * sum.count / lived * quiet;
  if (lived < kWarmUpMinutes || missed < kLeastStopScore) return;
  // A sender whose clock is behind always seems to have stopped a while ago.
  if (IsLiveMinute(inquiry.table, last, inquiry.question.now_ms)) return;
  suspects.push_back({subject, {series.begin(), series.end()}, missed});
}

// Bursts do not matter here: the test is on the share of minutes that had any record.
std::optional<Finding> JudgeStop(const Inquiry& inquiry, std::span<const Bucket> buckets,
                                 const SeriesCells& cells, const Suspect& suspect) {
  const Tally sum = SumOf(inquiry.so_far, suspect.series);
  const int64_t quiet = QuietMinutes(inquiry, sum);
  const int64_t stop = inquiry.time.PositionOfMs(sum.last_ms) + 1;
  const int64_t start = std::max(inquiry.time.PositionOfMs(sum.first_ms),
                                 stop - std::clamp(4 * quiet, kSteadyMinutes, 24 * kSteadyMinutes));
  const int64_t start_minute = inquiry.time.MinuteAt(start);
  std::vector<bool> active(stop - start);
  double records = 0;
  cells.ForEach(suspect.series, [&](uint32_t place, float count) {
    const Bucket& bucket = buckets[place];
    if (bucket.end_minute() <= start_minute) return;
    records += count;
    const int64_t from = inquiry.time.PositionOf(bucket.start_minute);
    const int64_t to = std::min(stop, from + kTiers[bucket.tier].minutes);
    for (int64_t at = std::max(from, start); at < to; ++at) active[at - start] = true;
  });
  int64_t gap = 0;
  int64_t longest_gap = 0;
  for (const bool any : active) longest_gap = std::max(longest_gap, gap = any ? 0 : gap + 1);
  const double busy = std::min<double>(records, std::count(active.begin(), active.end(), true));
  const double score = -quiet * std::log10(1 - busy / (active.size() + 1));
  if (score < kLeastStopScore || quiet <= 2 * longest_gap) return std::nullopt;
  const MinuteSpan span{MinuteOf(sum.last_ms) + 1, inquiry.focus.to};
  return Finding{
      suspect.subject, FindingKind::kGone, span, 0, records / active.size() * quiet, score};
}

}  // namespace

void FindStops(const Inquiry& inquiry, Findings& found) {
  const TableSnapshot& table = inquiry.table;
  const PlaceGroups by_service(table.series.size(), table.services.size(),
                               [&](uint32_t series) { return table.series[series].service; });
  std::vector<Suspect> suspects;
  for (uint32_t category = 0; category < inquiry.catalog.size(); ++category) {
    ScreenStop(inquiry, {category}, inquiry.series[category], suspects);
  }
  KeepStrongest(suspects);
  for (uint32_t service = 0; service < table.services.size(); ++service) {
    if (service == kOtherNameIndex) continue;
    ScreenStop(inquiry, {.service = service}, by_service[service], suspects);
  }
  if (suspects.empty()) return;

  const std::span<const Bucket> buckets = BucketsBefore(table, inquiry.focus.to);
  const SeriesCells cells(buckets, table.series.size(), suspects);
  for (const Suspect& suspect : suspects) {
    std::optional<Finding> stop = JudgeStop(inquiry, buckets, cells, suspect);
    if (!stop) continue;
    const bool of_service = suspect.subject.category == kNoCategory;
    const uint32_t service = MainService(table, inquiry.so_far, suspect.series);
    if (QuietMinutes(inquiry, SumOf(inquiry.so_far, by_service[service])) >= kLeastQuietMinutes) {
      stop->kind = FindingKind::kSilent;
      stop->subject.service = service;
    }
    (of_service ? found.silent_services : found.changes).push_back(*stop);
  }
}

}  // namespace errsift
