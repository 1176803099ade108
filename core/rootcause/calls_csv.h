// Reads a table of calls: time, caller, callee, requests, and optionally errors, latency_ms and
// business. Columns are found by the header, in any order and case, and others are ignored.
// Commas, semicolons, tabs or bars may separate them. Safe on any thread.
#pragma once

#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/time/time.h"
#include "core/rootcause/calls.h"

namespace errsift {

// Gives each checked row of the decoded text to `sink`. The first fault, the sink's included, ends
// the run; its message starts with "FILE:LINE: ". `zone` is that of times that name none.
absl::Status ReadCallsCsv(std::string_view text, std::string_view file, absl::TimeZone zone,
                          absl::FunctionRef<absl::Status(const CallRow&)> sink);

}  // namespace errsift
