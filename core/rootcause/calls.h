// Calls between services as senders give them, and their sums by edge and minute.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"

namespace errsift {

inline constexpr size_t kMaxCallNameBytes = 256;

// One row of input. Its views need to live only during the call that receives it.
struct CallRow {
  int64_t time_s = 0;       // the start of the step, since the Unix epoch
  std::string_view caller;  // empty for calls from outside
  std::string_view callee;
  double requests = 0;
  double errors = 0;
  std::optional<double> latency_ms;  // the mean
  std::optional<double> business;    // what the callee achieved, such as orders taken
};

// INVALID_ARGUMENT, naming the field and its limit, unless the row can be stored.
absl::Status CheckCallRow(const CallRow& row);

// An edge's sums in one minute.
struct CallCell {
  int32_t minute = 0;  // since the Unix epoch
  float requests = 0;
  float errors = 0;
  float timed_requests = 0;  // those whose latency is known
  float total_ms = 0;        // their summed latency

  bool operator==(const CallCell&) const = default;
};

// Sorts cells by minute and adds up those of the same minute.
void SumByMinute(std::vector<CallCell>& cells);

// An edge's cells, one per minute, oldest first.
struct CallTrack {
  std::string caller;
  std::string callee;
  bool business = false;  // not an edge: `requests` holds the callee's business metric
  std::vector<CallCell> cells;

  bool operator==(const CallTrack&) const = default;
};

// Checks rows and sums them into tracks. For one thread.
class CallBatch {
 public:
  // Takes the row's calls, and its business metric if it has one.
  absl::Status Add(const CallRow& row);
  absl::Status AddBusiness(int64_t time_s, std::string_view service, double value);

  // By callee, then caller.
  std::vector<CallTrack> Finish() &&;

 private:
  // By callee, caller and whether it is a business metric.
  absl::flat_hash_map<std::tuple<std::string, std::string, bool>, std::vector<CallCell>> cells_;
};

}  // namespace errsift
