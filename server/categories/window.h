// Between the API's windows, bins and totals and core's.
#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "core/catalog/tally.h"
#include "errsift/v1/common.pb.h"

namespace errsift {

// Widened to whole minutes. An end that the window leaves open is kAllTime's.
absl::StatusOr<MinuteSpan> ReadWindow(const v1::Window& window, int64_t now_ms);

// Checks a request's `max_bins`, and gives the default for 0.
absl::StatusOr<size_t> ReadMaxBins(uint32_t max_bins);

v1::Window ToApiWindow(MinuteSpan span);
v1::Bins ToApiBins(const BinLayout& bins);
v1::Totals ToApiTotals(const RecordTotals& totals);

}  // namespace errsift
