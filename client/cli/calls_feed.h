// Gets calls files into the session's own service, or into its server.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/session.h"

namespace errsift {

// Returns the number of rows. A server gets nothing unless every row of every file is valid.
absl::StatusOr<uint64_t> FeedCallsFiles(Session& session, const std::vector<std::string>& files);

}  // namespace errsift
