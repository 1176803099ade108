// A status in the form that gRPC's rich errors and OTLP's HTTP bodies carry.
#pragma once

#include <string>

#include "absl/status/status.h"

namespace errsift {

// A serialised google.rpc.Status, with a google.rpc.RetryInfo if the status has a RetryDelay.
std::string EncodeRpcStatus(const absl::Status& status);

}  // namespace errsift
