// Event time with its long gaps cut out, so that an outage or one wrong timestamp does not count as
// a long, quiet history. A position is a number of observed minutes. Immutable.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/table/snapshot.h"

namespace errsift {

class ObservedTime {
 public:
  // Keeps the first `gap_minutes` of each gap between buckets. After the last one, time runs on.
  ObservedTime(std::span<const Bucket> buckets, int64_t gap_minutes);

  // The observed minutes before this one.
  int64_t PositionOf(int64_t minute) const;
  int64_t PositionOfMs(int64_t ms) const { return PositionOf(MinuteOf(ms)); }
  int64_t MinuteAt(int64_t position) const;

 private:
  struct Run {
    int64_t minute;
    int64_t position;
  };

  std::vector<Run> runs_;  // never empty
};

// The buckets that start before a minute.
std::span<const Bucket> BucketsBefore(const TableSnapshot& table, int64_t minute);

}  // namespace errsift
