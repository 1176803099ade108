#include "core/table/timeline.h"

#include <algorithm>
#include <limits>

namespace errsift {
namespace {

bool BySeries(const Cell& a, const Cell& b) { return a.series < b.series; }

void AddCell(Cell& sum, const Cell& cell) {
  sum.count += cell.count;
  if (cell.first < sum.first) sum.first = cell.first;
  if (cell.last > sum.last) sum.last = cell.last;
}

// A binary search with no branch to mispredict, since series come in no order.
Cell* FindCell(std::span<Cell> cells, uint32_t series) {
  if (cells.empty()) return nullptr;
  Cell* first = cells.data();
  for (size_t size = cells.size(); size > 1; size -= size / 2) {
    first += (size / 2) & -size_t{static_cast<uint32_t>(first[size / 2].series) <= series};
  }
  return first->series == series ? first : nullptr;
}

// Sorts the cells and adds up those of one series.
void CombineCells(std::vector<Cell>& cells) {
  if (!std::is_sorted(cells.begin(), cells.end(), BySeries)) {
    std::sort(cells.begin(), cells.end(), BySeries);
  }
  size_t size = 0;
  for (const Cell& cell : cells) {
    if (size > 0 && cells[size - 1].series == cell.series) {
      AddCell(cells[size - 1], cell);
    } else {
      cells[size++] = cell;
    }
  }
  cells.resize(size);
}

}  // namespace

std::vector<SeriesCount> CountsOf(const Bucket& bucket) {
  std::vector<SeriesCount> counts;
  counts.reserve(bucket.cells->size());
  for (const Cell& cell : *bucket.cells) {
    counts.push_back({static_cast<uint32_t>(cell.series), bucket.TimeMs(cell.first),
                      bucket.TimeMs(cell.last), static_cast<uint64_t>(cell.count)});
  }
  return counts;
}

std::vector<Cell>& Timeline::Slot::Own() {
  if (cells == nullptr) cells = std::make_shared<std::vector<Cell>>();
  if (std::exchange(shared, false)) cells = std::make_shared<std::vector<Cell>>(*cells);
  return *cells;
}

void Timeline::Add(int64_t start_minute, int tier, int64_t received_ms,
                   std::span<const SeriesCount> counts) {
  Slot& slot = slots_[{start_minute, tier}];
  slot.received_ms = std::max(slot.received_ms, received_ms);
  std::vector<Cell>& cells = slot.Own();
  const auto ticks = [&](int64_t ms) -> uint64_t {
    return (ms - start_minute * kMinuteMs) / kTiers[tier].tick_ms;
  };
  std::vector<Cell> fresh;
  for (const SeriesCount& count : counts) {
    const Cell cell{count.series, ticks(count.first_ms), ticks(count.last_ms), count.count};
    if (Cell* const found = FindCell(cells, count.series)) {
      AddCell(*found, cell);
    } else {
      fresh.push_back(cell);
    }
  }
  if (fresh.empty()) return;
  CombineCells(fresh);
  const size_t old_size = cells.size();
  // Doubling would leave up to half of the budget as slack.
  if (const size_t size = old_size + fresh.size(); size > cells.capacity()) {
    cells.reserve(size + old_size / 16);
  }
  cells.append_range(fresh);
  std::inplace_merge(cells.begin(), cells.begin() + old_size, cells.end(), BySeries);
  cell_count_ += fresh.size();
}

void Timeline::Expire(int64_t before_ms, absl::FunctionRef<void(const Cell&)> dropped) {
  std::erase_if(slots_, [&](const auto& entry) {
    const Slot& slot = entry.second;
    if (slot.received_ms >= before_ms) return false;
    for (const Cell& cell : *slot.cells) dropped(cell);
    cell_count_ -= slot.cells->size();
    return true;
  });
}

void Timeline::RollUpMinutes(int64_t before_ms) {
  std::vector<Key> keys;
  for (const auto& [key, slot] : slots_) {
    if (key.second == 0 && slot.received_ms < before_ms) keys.push_back(key);
  }
  RollUp(std::move(keys));
}

void Timeline::Shrink(size_t target_bytes) {
  while (bytes() > target_bytes) {
    std::array<size_t, kTiers.size()> tier_bytes{};
    for (const auto& [key, slot] : slots_) {
      tier_bytes[key.second] += kBucketBytes + slot.cells->size() * sizeof(Cell);
    }
    const int tier =
        std::max_element(tier_bytes.begin(), tier_bytes.end() - 1) - tier_bytes.begin();
    if (tier_bytes[tier] == 0) return;
    std::vector<std::pair<int64_t, Key>> by_age;
    for (const auto& [key, slot] : slots_) {
      if (key.second == tier) by_age.emplace_back(slot.received_ms, key);
    }
    std::sort(by_age.begin(), by_age.end());
    std::vector<Key> keys((by_age.size() + 2) / 3);
    for (size_t i = 0; i < keys.size(); ++i) keys[i] = by_age[i].second;
    RollUp(std::move(keys));
  }
}

void Timeline::RollUp(std::vector<Key> keys) {
  std::sort(keys.begin(), keys.end());
  for (const Key& key : keys) {
    const Slot slot = std::move(slots_.extract(key).mapped());
    cell_count_ -= slot.cells->size();
    const int tier = key.second + 1;
    Add(FloorTo(key.first, kTiers[tier].minutes), tier, slot.received_ms,
        CountsOf({key.first, key.second, slot.received_ms, slot.cells}));
  }
}

void Timeline::Renumber(std::span<const uint32_t> new_series) {
  cell_count_ = 0;
  for (auto& [key, slot] : slots_) {
    std::vector<Cell>& cells = slot.Own();
    for (Cell& cell : cells) cell.series = new_series[cell.series];
    CombineCells(cells);
    cells.shrink_to_fit();
    cell_count_ += cells.size();
  }
}

void Timeline::ForEachCell(absl::FunctionRef<void(const Cell&)> visit) const {
  for (const auto& [key, slot] : slots_) {
    for (const Cell& cell : *slot.cells) visit(cell);
  }
}

std::vector<Bucket> Timeline::Share() {
  std::vector<Bucket> buckets;
  buckets.reserve(slots_.size());
  for (auto& [key, slot] : slots_) {
    slot.shared = true;
    buckets.push_back({key.first, key.second, slot.received_ms, slot.cells});
  }
  return buckets;
}

int64_t Timeline::OldestReceived(int tier) const {
  int64_t oldest = std::numeric_limits<int64_t>::max();
  for (const auto& [key, slot] : slots_) {
    if (tier < 0 || key.second == tier) oldest = std::min(oldest, slot.received_ms);
  }
  return oldest;
}

}  // namespace errsift
