// One log record, as layouts produce it and the table consumes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>

#include "core/base/level.h"

namespace errsift {

// Readable bytes that must follow any text handed to the per-record code, so that SIMD loads and
// simdjson may run past its end. Their content does not matter.
inline constexpr size_t kPadding = 64;

// A longer record is cut here, marked, and counted once.
inline constexpr size_t kMaxRecordBytes = size_t{1} << 20;

// The most log text in one batch.
inline constexpr size_t kMaxBatchBytes = size_t{32} << 20;

inline constexpr int64_t kNoTime = std::numeric_limits<int64_t>::min();

// The views stay valid until the callback that received the record returns.
struct Record {
  int64_t time_ms = kNoTime;  // since the Unix epoch
  Level level = Level::kNone;
  bool cut = false;  // the record was longer than kMaxRecordBytes
  std::string_view service;
  std::string_view release;
  std::string_view trace_id;
  std::string_view message;  // any bytes, followed by kPadding readable ones
  std::string_view raw;      // the record as the input had it, without its last newline
};

}  // namespace errsift
