// The running server.
#pragma once

#include "absl/status/status.h"
#include "server/daemon/daemon_config.h"

namespace errsift {

// Recovers the store, then listens. It reloads its config on SIGHUP, and returns after a clean stop
// on SIGTERM or SIGINT. Call it before any other thread starts.
absl::Status RunDaemon(const DaemonFlags& flags);

}  // namespace errsift
