// Keeps other web sites from using the server through a visitor's browser. Programs such as curl
// send none of the headers that it refuses. Immutable.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "server/http/http_message.h"

namespace errsift {

struct BrowserGuard {
  // Names of this server besides localhost and IP addresses, without ports.
  std::vector<std::string> allowed_hosts;
  bool loopback = true;
  bool tls = false;

  // Against DNS rebinding, where another site's name comes to mean this machine. Only a server
  // with no tokens needs it.
  absl::Status CheckHost(const HttpRequest& request) const;

  // Refuses a request that a page of another origin made.
  static absl::Status CheckOrigin(const HttpRequest& request);
};

}  // namespace errsift
