// An errsiftd that serves one run of the CLI: in memory, on free loopback ports, behind a token
// that only this process knows. It ends when this object does, or the process, however that dies.
#pragma once

#include <sys/types.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/options.h"

namespace errsift {

class PrivateServer {
 public:
  // It takes the rules of the flags' config, levels and profile, and nothing else of the config:
  // no store, ports or alerts. Call it on the main thread, whose end is what ends the server.
  static absl::StatusOr<std::unique_ptr<PrivateServer>> Start(const SessionFlags& flags);
  ~PrivateServer();

  // Open a session on this server.
  const SessionFlags& session_flags() const { return flags_; }
  const std::string& http_address() const { return http_address_; }
  const std::string& token() const { return token_; }
  pid_t pid() const { return pid_; }

  // Returns when the server has ended: OK if it was told to.
  absl::Status Wait();

 private:
  explicit PrivateServer(SessionFlags flags);

  // A file with no name in any folder, which other users cannot open.
  absl::StatusOr<int> NewHiddenFile(std::string_view text);
  absl::Status Spawn(int config);
  absl::Status AwaitPorts();
  absl::Status Ended(int wait_status);

  SessionFlags flags_;
  const std::string token_;
  std::string http_address_;
  std::vector<int> files_;
  int log_ = -1;
  pid_t pid_ = -1;
};

}  // namespace errsift
