// `errsift cluster --open`: the answer in a browser.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/cli/options.h"

namespace errsift {

// Prints the portal's URL and opens it. With files, it serves them until it is interrupted.
absl::Status OpenPortal(const std::vector<std::string>& files, const SessionFlags& flags,
                        const SelectionFlags& selection);

}  // namespace errsift
