// Reads and writes the stored columns that deltas and snapshots share.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "core/table/timeline.h"
#include "errsift/store/v1/table.pb.h"

namespace errsift {

void AppendSeries(const Series& series, store::v1::SeriesColumns& columns);
void WriteCounts(std::span<const SeriesCount> counts, store::v1::CountColumns& columns);

// DATA_LOSS if the columns differ in length, or hold a place or time that is out of range.
absl::StatusOr<std::vector<Series>> ReadSeries(const store::v1::SeriesColumns& columns,
                                               uint32_t templates, uint32_t names);
absl::StatusOr<std::vector<SeriesCount>> ReadCounts(const store::v1::CountColumns& columns,
                                                    uint32_t series);

// Moves the stored samples to the end of `samples`.
void TakeSamples(store::v1::Template& stored, Samples& samples);

absl::Status MalformedTable();

}  // namespace errsift
