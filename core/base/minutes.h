// Event time as errsift keeps it: milliseconds and minutes since the Unix epoch.
#pragma once

#include <cstdint>

namespace errsift {

inline constexpr int64_t kMinuteMs = 60'000;
inline constexpr int64_t kHourMs = 60 * kMinuteMs;
inline constexpr int64_t kDayMs = 24 * kHourMs;

// Years 1 to 9999, which is what protobuf's Timestamp holds. The last day is left out, so that the
// end of a record's minute or hour is a valid time too.
inline constexpr int64_t kFirstTimeMs = -62'135'596'800'000;
inline constexpr int64_t kLastTimeMs = 253'402'300'800'000 - kDayMs - 1;

constexpr bool IsValidTime(int64_t ms) { return ms >= kFirstTimeMs && ms <= kLastTimeMs; }

// The greatest multiple of `step` that is not above `value`, also before 1970.
constexpr int64_t FloorTo(int64_t value, int64_t step) {
  const int64_t rest = value % step;
  return value - rest - (rest < 0 ? step : 0);
}

constexpr int64_t MinuteOf(int64_t ms) { return FloorTo(ms, kMinuteMs) / kMinuteMs; }

}  // namespace errsift
