// Which real records a template keeps: its first, its latest, and those with the highest draws.
// The choice does not depend on the order in which candidates come.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>

#include "core/table/snapshot.h"

namespace errsift {

inline constexpr size_t kMaxSampleBytes = 16 << 10;

// Enough to tell one dead host from forty.
inline constexpr size_t kDrawnSamples = 32;

// A sample's place in time.
struct SampleRank {
  int64_t time_ms;
  uint64_t order;

  auto operator<=>(const SampleRank&) const = default;
};

SampleRank RankOf(const store::v1::Sample& sample);

// Drops all but the first, the latest and the `drawn` highest draws, and sorts the rest by rank.
void KeepSamples(Samples& samples, size_t drawn);

// The draw that a record must beat to be kept among `samples`; 0 while there is room.
uint64_t DrawToBeat(const Samples& samples);

// The memory that they hold.
size_t SampleBytes(const Samples& samples);

}  // namespace errsift
