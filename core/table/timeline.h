// A table's counts over event time, in buckets that roll up and expire. For one thread at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/table/snapshot.h"

namespace errsift {

// A cell outside its bucket.
struct SeriesCount {
  uint32_t series;
  int64_t first_ms;
  int64_t last_ms;
  uint64_t count;
};

std::vector<SeriesCount> CountsOf(const Bucket& bucket);

class Timeline {
 public:
  // Adds counts, whose times all lie in the bucket of this tier that starts at `start_minute`.
  void Add(int64_t start_minute, int tier, int64_t received_ms,
           std::span<const SeriesCount> counts);

  // Drops the buckets that last received a record before `before_ms`.
  void Expire(int64_t before_ms, absl::FunctionRef<void(const Cell&)> dropped);

  // Rolls the minutes that last received a record before `before_ms` up to hours.
  void RollUpMinutes(int64_t before_ms);

  // Rolls up the longest-idle buckets of the largest tiers until at most `bytes` are in use, or
  // nothing coarser is left.
  void Shrink(size_t bytes);

  // Gives each cell the series `new_series[old]`, and adds up those that meet.
  void Renumber(std::span<const uint32_t> new_series);

  void ForEachCell(absl::FunctionRef<void(const Cell&)> visit) const;

  // Later changes leave the result as it is.
  std::vector<Bucket> Share();

  // The least receiving time in a tier, or in any if `tier` is negative. INT64_MAX for none.
  int64_t OldestReceived(int tier) const;

  // The same for equal contents, however they came about.
  size_t bytes() const { return slots_.size() * kBucketBytes + cell_count_ * sizeof(Cell); }

 private:
  // A map node, a vector, and the bucket's copy in a snapshot.
  static constexpr size_t kBucketBytes = 208;

  using Key = std::pair<int64_t, int>;  // start minute, tier
  struct Slot {
    int64_t received_ms = 0;
    std::shared_ptr<std::vector<Cell>> cells;
    bool shared = false;

    std::vector<Cell>& Own();
  };

  void RollUp(std::vector<Key> keys);

  std::map<Key, Slot> slots_;
  size_t cell_count_ = 0;
};

}  // namespace errsift
