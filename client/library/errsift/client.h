// Sends a service's logs to errsiftd. Thread-safe.
//
// Log never waits for the network. One background thread sends batches and retries each under the
// same sequence, so a record is counted once or is reported as dropped.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace errsift {

class Client {
 public:
  enum class Level { kNone, kTrace, kDebug, kInfo, kWarning, kError, kFatal };

  struct Options {
    std::string address = "127.0.0.1:7733";
    std::string tenant;  // empty: "default"
    std::string service;
    std::string release;

    std::string token;
    bool tls = false;
    std::string ca;           // PEM; empty: the system's authorities
    std::string certificate;  // PEM, with `key`, for mutual TLS
    std::string key;
    bool insecure = false;  // allows a token to leave this machine without TLS

    // Records that would take the unsent ones past this are dropped. More rides out a longer
    // outage.
    size_t buffer_bytes = size_t{16} << 20;
    // How long a record may wait for a fuller batch.
    std::chrono::milliseconds linger{200};
    // How long the destructor tries to send what is left.
    std::chrono::milliseconds close_timeout{2000};
    // Told how many records were dropped and why, on the background thread. It must not log to
    // this client. Unset: a line on standard error.
    std::function<void(uint64_t records, const std::string& cause)> on_drop;
  };

  // In records. Each call of Log is in exactly one of the three.
  struct Stats {
    uint64_t sent = 0;  // acknowledged as durable
    uint64_t pending = 0;
    uint64_t dropped = 0;
  };

  // Fails only for bad options. The server need not be up.
  static absl::StatusOr<std::unique_ptr<Client>> Create(Options options);
  ~Client();

  // Takes any bytes. False if the buffer is full, and the record was dropped.
  bool Log(Level level, std::string_view message, std::string_view trace_id = {},
           std::chrono::system_clock::time_point time = std::chrono::system_clock::now());

  // Waits until no record logged before the call is pending. False if the time ran out.
  bool Flush(std::chrono::milliseconds timeout);

  Stats stats() const;

 private:
  class Sender;
  explicit Client(std::unique_ptr<Sender> sender);

  std::unique_ptr<Sender> sender_;
};

}  // namespace errsift
