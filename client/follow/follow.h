// Sends what is added to log files, through rotations and restarts, each line once.
//
// Before a batch is sent, its byte range and sequence are saved durably. A restart sends an
// unacknowledged batch again under the same producer id and sequence, and the server drops a
// repeat.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/time/time.h"
#include "client/input/input.h"

namespace errsift {

struct FollowOptions {
  std::string layout;    // as in InputOptions
  std::string encoding;  // likewise, but it must extend ASCII
  size_t chunk_bytes = size_t{1} << 20;

  // Empty: errsift/follow in $XDG_STATE_HOME or ~/.local/state.
  std::string state_folder;
  // Where the logs go, such as "host:7733/shop". Each destination has positions of its own.
  std::string destination;

  absl::Duration poll_interval = absl::Milliseconds(200);
  // How long a file's last record waits for more of its lines. Longer keeps slower stack traces
  // whole, and delays the last error of a quiet file by as much.
  absl::Duration hold = absl::Seconds(4);

  std::function<void(std::string_view note)> note;  // told of skipped files and lost lines
};

// Returns OK once the server has acknowledged the batch. It should retry for as long as that can
// help, since an error ends the following. Each file has a producer id; its sequences rise from 1.
using FollowSink = absl::FunctionRef<absl::Status(const InputChunk& chunk,
                                                  std::string_view producer_id, uint64_t sequence)>;

// Reads files and folders from their start, or from the saved positions, until `stop` is set.
// Runs on the calling thread. After `stop`, an error from the sink is not reported.
absl::Status Follow(std::span<const std::string> paths, const Layouts& layouts,
                    const FollowOptions& options, const std::atomic<bool>& stop, FollowSink send);

}  // namespace errsift
