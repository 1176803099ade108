#include "core/change/observed_time.h"

#include <algorithm>

#include "core/catalog/tally.h"

namespace errsift {

ObservedTime::ObservedTime(std::span<const Bucket> buckets, int64_t gap_minutes) {
  int64_t reach = buckets.empty() ? MinuteOf(kLastTimeMs) : buckets.front().start_minute;
  runs_.push_back({reach, 0});
  for (const Bucket& bucket : buckets) {
    if (bucket.start_minute > reach + gap_minutes) {
      const Run last = runs_.back();
      runs_.push_back({bucket.start_minute, last.position + reach + gap_minutes - last.minute});
    }
    reach = std::max(reach, bucket.end_minute());
  }
}

int64_t ObservedTime::PositionOf(int64_t minute) const {
  const auto next = std::partition_point(runs_.begin(), runs_.end(),
                                         [minute](const Run& run) { return run.minute <= minute; });
  if (next == runs_.begin()) return 0;
  const int64_t position = next[-1].position + minute - next[-1].minute;
  return next == runs_.end() ? position : std::min(position, next->position);
}

int64_t ObservedTime::MinuteAt(int64_t position) const {
  const auto next =
      std::partition_point(runs_.begin() + 1, runs_.end(),
                           [position](const Run& run) { return run.position <= position; });
  return next[-1].minute + position - next[-1].position;
}

std::span<const Bucket> BucketsBefore(const TableSnapshot& table, int64_t minute) {
  return BucketsIn(table, {kAllTime.from, minute});
}

}  // namespace errsift
