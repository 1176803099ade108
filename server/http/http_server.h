// HTTP/1.1 with optional TLS. One thread moves the bytes of all connections and never waits for
// any of them. docs/http.md states the limits.
#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/api/tls.h"
#include "server/http/http_handler.h"

namespace errsift {

struct HttpServerOptions {
  std::string host;  // a name, or an IP address with no brackets
  int port = 0;      // 0 lets the system choose
  TlsIdentity tls;
  // At the limit, a new connection replaces the one that has waited longest for a request.
  size_t max_connections = 8192;
  // For a request's headers to arrive, and for a body or a response to move at all.
  std::chrono::milliseconds timeout = std::chrono::seconds(30);
};

class HttpServer {
 public:
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(const HttpServerOptions& options,
                                                           HttpHandler handler);

  // Reads no more requests, and gives those it has read five seconds to be answered.
  ~HttpServer();

  int port() const;

 private:
  class Listener;
  explicit HttpServer(std::unique_ptr<Listener> listener);

  std::unique_ptr<Listener> listener_;
};

}  // namespace errsift
