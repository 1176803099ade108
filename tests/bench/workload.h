// A seeded stream of error logs whose true kinds are known. Each record is a pure function of the
// options and its index, so any part can be made on any thread. A Workload is immutable.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tests/bench/message_plan.h"
#include "tests/bench/workload_kinds.h"
#include "tests/bench/workload_layouts.h"

namespace errsift {

struct WorkloadOptions {
  uint64_t seed = 1;
  uint64_t records = 100'000;
  size_t kinds = kPublishedKinds;
  int64_t start_ms = 1'772'359'200'000;  // 2026-03-01 10:00 UTC
  int64_t minutes = 30;                  // the records are spread evenly over them
  std::string content = "long";          // long, short, stack, cjk or unique
  std::string layout = "bracket";
};

class Workload {
 public:
  static absl::StatusOr<Workload> Create(const WorkloadOptions& options);

  const WorkloadOptions& options() const { return options_; }
  const std::vector<WorkloadKind>& kinds() const { return kinds_; }

  // The first records are one of each kind. After them the 15 commonest kinds make 74%. With
  // "unique" content a kind only sets the level and service. The message is a view of `buffer`.
  WorkloadEvent Event(uint64_t index, std::string& buffer) const;

  // Appends the record in the layout, and returns its kind. Record 0 of "csv" brings the header.
  size_t Append(uint64_t index, std::string& out) const;

 private:
  Workload(WorkloadOptions options, WorkloadContent content, WorkloadLayout layout);

  WorkloadOptions options_;
  WorkloadContent content_;
  WorkloadLayout layout_;
  std::vector<WorkloadKind> kinds_;
  std::vector<MessagePlan> plans_;
  std::vector<uint16_t> lots_;  // each kind as often as its share
};

}  // namespace errsift
