#include "server/api/convert.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/base/minutes.h"
#include "core/base/text.h"

namespace errsift {

google::protobuf::Timestamp ToTimestamp(int64_t ms) {
  ms = std::clamp(ms, kFirstTimeMs, kLastTimeMs + 1);
  const int64_t whole_ms = FloorTo(ms, 1000);
  google::protobuf::Timestamp time;
  time.set_seconds(whole_ms / 1000);
  time.set_nanos(static_cast<int32_t>(ms - whole_ms) * 1'000'000);
  return time;
}

absl::StatusOr<int64_t> FromTimestamp(const google::protobuf::Timestamp& time,
                                      std::string_view field) {
  if (time.seconds() < kFirstTimeMs / 1000 || time.seconds() > (kLastTimeMs + kDayMs) / 1000 ||
      time.nanos() < 0 || time.nanos() > 999'999'999) {
    return absl::InvalidArgumentError(
        absl::StrCat(ToAbsl(field), " is not a time in the years 1 to 9999"));
  }
  return std::min(time.seconds() * 1000 + time.nanos() / 1'000'000, kLastTimeMs);
}

}  // namespace errsift
