// errsiftd's HTTP port, with all of its routes.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "server/daemon/daemon_config.h"
#include "server/http/http_server.h"
#include "server/http/router.h"

namespace errsift {

class HttpPort {
 public:
  // Checks the config's `http` section.
  static absl::Status Check(const DaemonConfig& config);

  // It listens at once, and is not ready until told. The dispatcher outlives it.
  static absl::StatusOr<std::unique_ptr<HttpPort>> Open(const DaemonConfig& config,
                                                        Dispatcher& dispatcher,
                                                        Router::Page metrics);

  void SetReady(bool ready) { router_.SetReady(ready); }
  int port() const { return server_->port(); }

 private:
  HttpPort(Dispatcher& dispatcher, BrowserGuard guard, Router::Page metrics);

  Router router_;
  std::unique_ptr<HttpServer> server_;
};

}  // namespace errsift
