#include "core/catalog/tally.h"

#include <algorithm>
#include <utility>

namespace errsift {
namespace {

Tally TallyOf(const Bucket& bucket, const Cell& cell) {
  return {static_cast<uint64_t>(cell.count), bucket.TimeMs(cell.first), bucket.TimeMs(cell.last)};
}

}  // namespace

MinuteSpan RetainedSpan(const TableSnapshot& table) {
  if (table.buckets.empty()) return {};
  MinuteSpan span{table.buckets.front().start_minute, table.buckets.front().end_minute()};
  for (const Bucket& bucket : table.buckets) span.to = std::max(span.to, bucket.end_minute());
  return span;
}

MinuteSpan WidenSpan(const TableSnapshot& table, MinuteSpan span) {
  const MinuteSpan retained = RetainedSpan(table);
  if (span == kAllTime) return retained;
  if (span.from == kAllTime.from)
    span.from = retained.empty() ? span.to : std::min(retained.from, span.to);
  if (span.to == kAllTime.to)
    span.to = retained.empty() ? span.from : std::max(retained.to, span.from);
  // Buckets nest, so the widest one across each end settles that end.
  MinuteSpan wide = span;
  for (const Bucket& bucket : table.buckets) {
    if (bucket.start_minute >= span.to) break;
    if (bucket.end_minute() <= span.from) continue;
    wide = {std::min(wide.from, bucket.start_minute), std::max(wide.to, bucket.end_minute())};
  }
  return wide;
}

std::span<const Bucket> BucketsIn(const TableSnapshot& table, MinuteSpan span) {
  const auto at = [&](int64_t minute) {
    return std::partition_point(table.buckets.begin(), table.buckets.end(),
                                [minute](const Bucket& b) { return b.start_minute < minute; });
  };
  return {at(span.from), at(std::max(span.from, span.to))};
}

void Tally::Add(const Tally& other) {
  count += other.count;
  first_ms = std::min(first_ms, other.first_ms);
  last_ms = std::max(last_ms, other.last_ms);
}

std::vector<Tally> TallySeries(const TableSnapshot& table, MinuteSpan span) {
  std::vector<Tally> tallies(table.series.size());
  const std::span<const Bucket> buckets = BucketsIn(table, span);
  for (size_t place = 0; place < buckets.size(); ++place) {
    PrefetchAfter(buckets, place);
    // A local copy, which the compiler can see that no tally overwrites.
    const Bucket bucket{buckets[place].start_minute, buckets[place].tier};
    const int64_t start_ms = bucket.TimeMs(0);
    for (const Cell cell : *buckets[place].cells) {
      Tally& tally = tallies[cell.series];
      tally.count += cell.count;
      tally.last_ms = std::max(tally.last_ms, bucket.TimeMs(cell.last));
      if (start_ms < tally.first_ms) [[unlikely]] {
        tally.first_ms = std::min(tally.first_ms, bucket.TimeMs(cell.first));
      }
    }
  }
  return tallies;
}

absl::flat_hash_map<uint32_t, Tally> TallyPicked(const Bucket& bucket, const SeriesPicker& picker,
                                                 std::span<const uint32_t> group_of_series) {
  absl::flat_hash_map<uint32_t, Tally> sums;
  picker.ForEachIn(bucket, [&](const Cell& cell) {
    sums[group_of_series[cell.series]].Add(TallyOf(bucket, cell));
  });
  return sums;
}

BinLayout ChooseBins(const TableSnapshot& table, MinuteSpan span, size_t most) {
  if (span.empty()) return {};
  int tier = 0;
  for (const Bucket& bucket : BucketsIn(table, span)) tier = std::max(tier, bucket.tier);
  const auto with_step = [&](int64_t step) {
    const int64_t start = FloorTo(span.from, step);
    return BinLayout{start, step, static_cast<size_t>((span.to - start + step - 1) / step)};
  };
  for (const int64_t step : {1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720}) {
    if (step >= kTiers[tier].minutes && with_step(step).count <= most) return with_step(step);
  }
  int64_t step = std::max<int64_t>(1440, kTiers[tier].minutes);
  while (with_step(step).count > most) step *= 2;
  return with_step(step);
}

std::vector<uint64_t> TallyBins(const TableSnapshot& table, MinuteSpan span, const BinLayout& bins,
                                std::span<const uint32_t> row_of_series, size_t rows) {
  std::vector<uint64_t> counts(rows * bins.count);
  // One bin's counts side by side fit the cache. The last is for the rows left out.
  std::vector<uint64_t> column(rows + 1);
  const std::span<const Bucket> buckets = BucketsIn(table, span);
  size_t place = 0;
  for (size_t bin = 0; bin < bins.count; ++bin) {
    const int64_t end = bins.start_minute + static_cast<int64_t>(bin + 1) * bins.step_minutes;
    for (; place < buckets.size() && buckets[place].start_minute < end; ++place) {
      PrefetchAfter(buckets, place);
      for (const Cell cell : *buckets[place].cells) {
        column[std::min<size_t>(row_of_series[cell.series], rows)] += cell.count;
      }
    }
    for (size_t row = 0; row < rows; ++row) {
      counts[row * bins.count + bin] = std::exchange(column[row], 0);
    }
  }
  return counts;
}

}  // namespace errsift
