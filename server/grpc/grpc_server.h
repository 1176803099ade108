// Serves every method of an Api over gRPC, with reflection and the standard health service.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/api/dispatcher.h"
#include "server/api/tls.h"

namespace errsift {

class GrpcServer {
 public:
  // `address` is HOST:PORT. The dispatcher outlives the server.
  static absl::StatusOr<std::unique_ptr<GrpcServer>> Start(const std::string& address,
                                                           const TlsIdentity& tls,
                                                           Dispatcher& dispatcher);

  // Reads no more requests, answers those it has read, and then ends their streams with
  // UNAVAILABLE.
  ~GrpcServer();

  int port() const;

 private:
  class State;
  explicit GrpcServer(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace errsift
