#include "server/categories/window.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "core/base/status.h"
#include "server/api/convert.h"

namespace errsift {
namespace {

std::string WindowTime(int64_t ms) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E*SZ", absl::FromUnixMillis(ms), absl::UTCTimeZone());
}

}  // namespace

absl::StatusOr<MinuteSpan> ReadWindow(const v1::Window& window, int64_t now_ms) {
  std::optional<int64_t> start_ms;
  std::optional<int64_t> end_ms;
  if (window.has_start()) {
    ASSIGN_OR_RETURN(start_ms, FromTimestamp(window.start(), "the window's start"));
  }
  if (window.has_end()) {
    ASSIGN_OR_RETURN(end_ms, FromTimestamp(window.end(), "the window's end"));
  }
  if (window.has_last()) {
    if (start_ms) return absl::InvalidArgumentError("a window takes a start or a length, not both");
    const int64_t length_ms = absl::ToInt64Milliseconds(absl::Seconds(window.last().seconds()) +
                                                        absl::Nanoseconds(window.last().nanos()));
    if (length_ms <= 0) return absl::InvalidArgumentError("the window's length must be above 0");
    const int64_t last_ms = end_ms.value_or(now_ms + 1);
    end_ms = last_ms;
    start_ms = last_ms - std::min(length_ms, last_ms - kFirstTimeMs);
  }
  if (start_ms && end_ms && *start_ms >= *end_ms) {
    return absl::InvalidArgumentError(
        absl::StrCat("the window is reversed or empty: its start, ", WindowTime(*start_ms),
                     ", is not before its end, ", WindowTime(*end_ms)));
  }
  return MinuteSpan{start_ms ? MinuteOf(*start_ms) : kAllTime.from,
                    end_ms ? MinuteOf(*end_ms - 1) + 1 : kAllTime.to};
}

absl::StatusOr<size_t> ReadMaxBins(uint32_t max_bins) {
  if (max_bins == 0) return 30;
  if (max_bins < 2 || max_bins > 500)
    return absl::InvalidArgumentError("max_bins must be 2 to 500");
  return max_bins;
}

v1::Window ToApiWindow(MinuteSpan span) {
  v1::Window window;
  *window.mutable_start() = ToTimestamp(span.from * kMinuteMs);
  *window.mutable_end() = ToTimestamp(span.to * kMinuteMs);
  return window;
}

v1::Bins ToApiBins(const BinLayout& bins) {
  v1::Bins out;
  *out.mutable_start() = ToTimestamp(bins.start_minute * kMinuteMs);
  // The most that a protobuf Duration holds: 10,000 years.
  out.mutable_step()->set_seconds(std::min<int64_t>(bins.step_minutes * 60, 315'576'000'000));
  out.set_count(bins.count);
  return out;
}

v1::Totals ToApiTotals(const RecordTotals& totals) {
  v1::Totals out;
  out.set_received(totals.received());
  out.set_counted(totals.counted);
  out.set_skipped(totals.skipped);
  out.set_refused(totals.refused);
  out.set_expired(totals.expired);
  out.set_cut(totals.cut);
  return out;
}

}  // namespace errsift
