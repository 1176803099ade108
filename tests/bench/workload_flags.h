// The command-line flags that describe a workload, shared by the generator and the load client.
#pragma once

#include "absl/status/statusor.h"
#include "tests/bench/workload.h"

namespace errsift {

// Call it after absl::ParseCommandLine.
absl::StatusOr<Workload> WorkloadFromFlags();

}  // namespace errsift
