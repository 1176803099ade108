// Writes the workload's events as the common loggers would.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/base/level.h"

namespace errsift {

struct WorkloadEvent {
  size_t kind;
  int64_t time_ms;
  Level level;
  std::string_view service;
  std::string_view message;
};

// Appends one record and its newline.
using WorkloadLayout = void (*)(const WorkloadEvent& event, std::string& out);

// The error for an unknown name lists the known ones.
absl::StatusOr<WorkloadLayout> FindWorkloadLayout(std::string_view name);

// Appends the text as a JSON string, quotes included.
void AppendWorkloadQuoted(std::string_view text, std::string& out);

}  // namespace errsift
