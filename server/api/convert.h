// Between the API's common messages and core's plain values.
#pragma once

#include <cstdint>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/base/level.h"
#include "errsift/v1/common.pb.h"

namespace errsift {

// Times past year 1 or 9999 are moved inside.
google::protobuf::Timestamp ToTimestamp(int64_t ms);

// INVALID_ARGUMENT, naming `field`, for a time outside the years 1 to 9999.
absl::StatusOr<int64_t> FromTimestamp(const google::protobuf::Timestamp& time,
                                      std::string_view field);

inline v1::Level ToApiLevel(Level level) { return static_cast<v1::Level>(level); }

// A number that this version does not know counts as no level.
inline Level FromApiLevel(v1::Level level) {
  return v1::Level_IsValid(level) ? static_cast<Level>(level) : Level::kNone;
}

}  // namespace errsift
