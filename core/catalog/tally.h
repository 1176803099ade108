// Adds up a snapshot's counts over a window. Pure functions, linear in the window's cells.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/catalog/series_picker.h"
#include "core/table/snapshot.h"

namespace errsift {

// Half open, in minutes since the Unix epoch.
struct MinuteSpan {
  int64_t from = 0;
  int64_t to = 0;

  bool empty() const { return to <= from; }
  bool operator==(const MinuteSpan&) const = default;
};

// As an end of a span that is asked for: as far as the table reaches.
inline constexpr MinuteSpan kAllTime = {std::numeric_limits<int64_t>::min(),
                                        std::numeric_limits<int64_t>::max()};

// From the first bucket's start to the last one's end. Empty for an empty table.
MinuteSpan RetainedSpan(const TableSnapshot& table);

// The least span around `span` that cuts through no bucket, with open ends closed. The functions
// below want such a one.
MinuteSpan WidenSpan(const TableSnapshot& table, MinuteSpan span);

std::span<const Bucket> BucketsIn(const TableSnapshot& table, MinuteSpan span);

struct Tally {
  uint64_t count = 0;
  int64_t first_ms = std::numeric_limits<int64_t>::max();
  int64_t last_ms = std::numeric_limits<int64_t>::min();

  void Add(const Tally& other);
};

// One tally per series.
std::vector<Tally> TallySeries(const TableSnapshot& table, MinuteSpan span);

// The picked cells of one bucket, added up by the group that each series is in.
absl::flat_hash_map<uint32_t, Tally> TallyPicked(const Bucket& bucket, const SeriesPicker& picker,
                                                 std::span<const uint32_t> group_of_series);

// Whether its records were dated further ahead of their arrival than any time zone explains.
inline bool IsDatedAhead(const Bucket& bucket) {
  return bucket.start_minute * kMinuteMs > bucket.received_ms + kDayMs;
}

struct BinLayout {
  int64_t start_minute = 0;
  int64_t step_minutes = 1;
  size_t count = 0;
};

// At most `most` (2 or more) bins of a round length that cover the span and cut through no bucket.
BinLayout ChooseBins(const TableSnapshot& table, MinuteSpan span, size_t most);

// Counts per row and bin, at row * bins.count + bin. A series whose row is not below `rows` is
// left out.
std::vector<uint64_t> TallyBins(const TableSnapshot& table, MinuteSpan span, const BinLayout& bins,
                                std::span<const uint32_t> row_of_series, size_t rows);

}  // namespace errsift
