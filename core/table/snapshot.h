// A tenant's table at one moment. Immutable, safe on any thread, and never in ingest's way.
//
// Places in its vectors differ between nodes and between snapshots, so no answer may depend on
// them. Only ids and names mean the same everywhere.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/level.h"
#include "core/base/minutes.h"
#include "core/table/paged_vector.h"

namespace errsift {

namespace store::v1 {
class Sample;
}

// Every table starts with these two templates; their ids are also their places.
inline constexpr uint32_t kSkippedTemplate = 0;   // records below the tenant's level
inline constexpr uint32_t kOverflowTemplate = 1;  // records that found no room in the budget
inline constexpr uint32_t kFirstRealTemplate = 2;

// Every list of names starts with "" and kOtherName, which stands for values past a cap.
inline constexpr uint32_t kOtherNameIndex = 1;
inline constexpr std::string_view kOtherName = "(other)";

using Samples = std::vector<std::shared_ptr<const store::v1::Sample>>;

struct TemplateRow {
  uint64_t id = 0;
  std::string text;
  int64_t first_ms = 0;    // event time of its oldest record ever, expired or not
  int64_t arrived_ms = 0;  // the journal's time when it first came
  uint32_t service = 0;    // who first sent it
  Samples samples;         // oldest first
};

// What a count is of. The numbers are places in the snapshot's vectors.
struct Series {
  uint32_t templ = 0;
  uint32_t service = 0;
  uint32_t release = 0;
  uint32_t code = 0;
  Level level = Level::kNone;

  bool operator==(const Series&) const = default;
  template <class H>
  friend H AbslHashValue(H hash, const Series& s) {
    return H::combine(std::move(hash), s.templ, s.service, s.release, s.code, s.level);
  }
};

// One series' records in one bucket, in 16 bytes. `first` and `last` count ticks from its start.
struct Cell {
  __uint128_t series : 28;
  __uint128_t first : 22;
  __uint128_t last : 22;
  __uint128_t count : 56;
};

// Buckets come in tiers, each a multiple of the one before. Past the hour they only appear when
// the memory budget is short.
struct Tier {
  int64_t minutes;
  int64_t tick_ms;  // the least that lets a cell's 22 bits span the bucket, rounded up
};
inline constexpr std::array<Tier, 5> kTiers = {
    {{1, 1}, {60, 1}, {1440, 25}, {32 * 1440, 1000}, {16384 * 1440, 360'000}}};

// Late records can put a minute bucket inside an hour bucket. Each record is in exactly one.
struct Bucket {
  int64_t start_minute = 0;
  int tier = 0;
  int64_t received_ms = 0;                         // the journal's time of its latest record
  std::shared_ptr<const std::vector<Cell>> cells;  // by series

  int64_t end_minute() const { return start_minute + kTiers[tier].minutes; }
  int64_t TimeMs(int64_t ticks) const {
    return std::max(kFirstTimeMs, start_minute * kMinuteMs + ticks * kTiers[tier].tick_ms);
  }
};

// For a scan that is at this place. Each bucket's cells lie apart, so it would wait at each start.
inline void PrefetchAfter(std::span<const Bucket> buckets, size_t place) {
  constexpr size_t kCellsPerLine = 4;
  if (place + 2 >= buckets.size()) return;
  __builtin_prefetch(buckets[place + 2].cells.get());
  const std::vector<Cell>& next = *buckets[place + 1].cells;
  for (size_t i = 0; i < std::min<size_t>(next.size(), 64); i += kCellsPerLine) {
    __builtin_prefetch(&next[i]);
  }
}

// A template that was folded or linked into another.
struct Alias {
  uint64_t id;
  uint64_t target;
};

// `aliases` are sorted by id.
inline std::optional<uint64_t> AliasTarget(const std::vector<Alias>& aliases, uint64_t id) {
  const auto found = std::partition_point(aliases.begin(), aliases.end(),
                                          [id](const Alias& alias) { return alias.id < id; });
  if (found == aliases.end() || found->id != id) return std::nullopt;
  return found->target;
}

// In records, over all time.
struct RecordTotals {
  uint64_t counted = 0;
  uint64_t skipped = 0;
  uint64_t refused = 0;
  uint64_t expired = 0;
  uint64_t cut = 0;

  uint64_t received() const { return counted + skipped + refused + expired; }
};

struct TableSnapshot {
  PagedVector<std::shared_ptr<const TemplateRow>> templates;
  PagedVector<Series> series;
  PagedVector<std::string> services, releases, codes;
  std::shared_ptr<const std::vector<Alias>> aliases;  // by id; a template of that id outranks one
  std::vector<Bucket> buckets;                        // by start, then tier
  RecordTotals totals;
  uint64_t rules = 0;    // the fingerprint that the templates follow
  int64_t began_ms = 0;  // the journal's time of the first delta
  // Two snapshots with the same number hold the same template ids, texts and aliases in the same
  // places. No two tables share a number.
  uint64_t template_set = 0;
};

}  // namespace errsift
