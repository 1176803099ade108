// The load client's connections. Each has a socket of its own and stays on one thread. A send waits
// only for earlier ones, so one thread can keep many connections busy in turn. Any refusal or fault
// ends the program, since a benchmark that lost a batch has no result.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

namespace errsift {

struct LoadTarget {
  std::string address;
  std::string tenant;
};

class LoadSender {
 public:
  virtual ~LoadSender() = default;
  virtual void Send(std::shared_ptr<const std::string> body) = 0;
  // Waits until all that was sent is acknowledged.
  virtual void Finish() = 0;
};

// One IngestLogs stream that numbers its batches and keeps up to `window` unacknowledged.
std::unique_ptr<LoadSender> OpenIngestSender(const LoadTarget& target, size_t window);
// These keep one request unanswered.
std::unique_ptr<LoadSender> OpenOtlpSender(const LoadTarget& target);
std::unique_ptr<LoadSender> OpenHttpSender(const LoadTarget& target, const std::string& path,
                                           const std::string& content_type);
// Sends a ClusterWindowRequest, and reads the whole answer.
std::unique_ptr<LoadSender> OpenQuerySender(const LoadTarget& target);

}  // namespace errsift
