// An address to listen on.
#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace errsift {

struct ListenAddress {
  std::string host;  // a name, or an IP address with no brackets
  int port = 0;      // 0 lets the system choose
  bool loopback = false;

  std::string ToString() const;
  // With this machine's name in place of "every interface".
  ListenAddress AsSeenFromOutside() const;
};

// Reads HOST:PORT, [IPV6]:PORT or :PORT, the last for every interface. It resolves a name, to
// learn whether all of its addresses are this machine's loopback.
absl::StatusOr<ListenAddress> ParseListenAddress(const std::string& text);

}  // namespace errsift
