// Takes requests from the network's threads to workers, and keeps the limits that span all
// streams. Queries have workers of their own, which outrank those of ingest. Thread-safe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "core/base/worker_pool.h"
#include "server/api/api.h"

namespace errsift {

struct TrafficLimits {
  int64_t streams = 4096;  // open at once: gRPC calls and HTTP connections
  // Of ingest requests that are read and not yet acknowledged. At the limit, senders wait.
  int64_t bytes_in_flight = int64_t{32} << 20;
  int64_t tenant_bytes_per_second = int64_t{8} << 30;
};

// Told of every finished or refused request, on any thread.
using CallObserver = std::function<void(const Method&, const absl::Status&, absl::Duration)>;

class Dispatcher {
 public:
  // Makes the request, on a worker. It sets `bytes` to the decompressed size if that differs. A
  // later call makes an equal request.
  using Decoder = std::function<absl::StatusOr<std::shared_ptr<Message>>(size_t& bytes)>;

  // Counts as one open stream until it is dropped.
  using StreamSlot = std::shared_ptr<void>;

  // The api outlives it. The observer may be unset.
  Dispatcher(const Api& api, const TrafficLimits& limits, int ingest_threads,
             CallObserver observer);

  const Api& api() const { return api_; }

  absl::StatusOr<StreamSlot> OpenStream();

  // Whether a transport may read another ingest request now. If not, `wake` runs once when it
  // should ask again, on any thread, and must not block.
  bool HasRoom(std::function<void()> wake);

  // Decodes, checks and answers one request of `bytes` bytes. It always finishes the responder.
  void Dispatch(const Method& method, Caller caller, size_t bytes, Decoder decode,
                std::shared_ptr<Responder> responder);

  // Reports a request that a transport refused before dispatching it.
  void Refused(const Method& method, const absl::Status& status) const;

  // Runs what is queued and stops the workers. Call it once the transports have stopped; pending
  // calls may still finish afterwards.
  void StopWorkers();

  int64_t open_streams() const;
  int64_t bytes_in_flight() const;

 private:
  class Tracked;
  struct Allowance {
    double bytes;
    absl::Time at;
  };

  absl::Status Handle(const Method& method, const Caller& caller, size_t bytes, Decoder decode,
                      const std::shared_ptr<Responder>& responder);
  absl::Status TakeAllowance(const std::string& tenant, size_t bytes);
  void Release(size_t bytes);

  const Api& api_;
  const TrafficLimits limits_;
  const CallObserver observer_;

  mutable absl::Mutex mutex_;
  int64_t streams_ ABSL_GUARDED_BY(mutex_) = 0;
  int64_t in_flight_ ABSL_GUARDED_BY(mutex_) = 0;
  std::vector<std::function<void()>> waiting_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<std::string, Allowance> allowances_ ABSL_GUARDED_BY(mutex_);

  // Last, so that they stop first.
  std::unique_ptr<WorkerPool> ingest_workers_;
  std::unique_ptr<WorkerPool> query_workers_;
};

}  // namespace errsift
