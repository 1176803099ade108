// A client's connection to errsiftd. Thread-safe: calls from many threads share one socket.
#pragma once

#include <google/protobuf/message.h>

#include <atomic>
#include <memory>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace grpc {
class Channel;
}

namespace errsift {

struct ConnectOptions {
  std::string address = "127.0.0.1:7733";
  std::string token;
  bool tls = false;
  std::string ca;           // PEM; empty: the system's authorities
  std::string certificate;  // PEM, with `key`, for mutual TLS
  std::string key;
  bool insecure = false;  // allows a token to leave this machine without TLS
};

struct RpcCall {
  std::string_view method;  // of errsift.v1.Errsift, such as "IngestLogs"
  const google::protobuf::Message* request = nullptr;
  // Sent as the request's `chunk` field, which spares copying it into the message.
  std::string_view chunk;
  google::protobuf::Message* reply = nullptr;  // holds each reply in turn
  absl::Duration timeout = absl::InfiniteDuration();
  const std::atomic<bool>* stop = nullptr;  // ends the call, as CANCELLED, within 100 ms
};

class Connection {
 public:
  // Checks the options. The first call connects.
  static absl::StatusOr<std::unique_ptr<Connection>> Open(ConnectOptions options);

  // Sends one request, to a method of any kind, and runs `on_reply` after each reply.
  absl::Status Call(const RpcCall& call, absl::FunctionRef<absl::Status()> on_reply);

  // For a request that is safe to repeat and has one reply. It tries again, for as long as
  // `patience`, after every status that the API calls retryable.
  absl::Status CallWithRetry(const RpcCall& call, absl::Duration patience);

  // Whether a server has ever answered.
  bool reached() const { return reached_; }

 private:
  struct Attempt;

  Connection(ConnectOptions options, std::shared_ptr<grpc::Channel> channel);
  Attempt Try(const RpcCall& call, absl::FunctionRef<absl::Status()> on_reply);

  const ConnectOptions options_;
  const std::shared_ptr<grpc::Channel> channel_;
  std::atomic<bool> reached_ = false;
};

}  // namespace errsift
