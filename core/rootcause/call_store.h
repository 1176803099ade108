// A tenant's calls, by edge and minute. Threads may share it: each read locks it only for one
// edge or one service, so a long query never holds up ingest. The same writes in the same order
// give the same state.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "core/rootcause/calls.h"
#include "core/rootcause/series.h"

namespace errsift {

struct CallLimits {
  size_t services = 100'000;
  size_t edges = 200'000;
  // Past this, the hours that received calls longest ago are dropped before their time. Refusing
  // instead would lose the newest calls, which are those that an incident needs.
  size_t bytes = size_t{160} << 20;
};

class CallStore {
 public:
  // When each hour since the Unix epoch last received a call, in milliseconds.
  using Hours = std::map<int32_t, int64_t>;

  struct Contents {
    std::vector<CallTrack> tracks;  // by callee, then caller
    Hours hours;

    bool operator==(const Contents&) const = default;
  };

  // RESOURCE_EXHAUSTED, naming the limit, if the tracks bring too many services or edges.
  absl::Status Admit(std::span<const CallTrack> tracks, const CallLimits& limits = {}) const;
  // Adds all of the tracks or, if Admit refuses them, none.
  absl::Status Add(std::span<const CallTrack> tracks, int64_t now_ms,
                   const CallLimits& limits = {});
  // Drops the hours that last received a call before the given time.
  void Expire(int64_t received_before_ms);
  // The least such time of any hour, if there is one.
  std::optional<int64_t> OldestReceivedMs() const;

  Contents Export() const;
  void Restore(const Contents& contents);  // in place of all that it holds

  size_t bytes() const;
  bool Has(const std::string& service) const;
  std::vector<std::string> Services() const;  // sorted

  // Those with a row in the frame, sorted. The empty name stands for calls from outside.
  std::vector<std::string> Callers(const std::string& callee, const StepFrame& frame) const;
  std::vector<std::string> Callees(const std::string& caller, const StepFrame& frame) const;

  CallSeries Read(const std::string& caller, const std::string& callee,
                  const StepFrame& frame) const;
  MetricSeries ReadBusiness(const std::string& service, const StepFrame& frame) const;

  // The newest `most` minutes before the given one in which the service made or took calls,
  // oldest first.
  std::vector<int32_t> ActiveMinutes(const std::string& service, int64_t before_minute,
                                     size_t most) const;

  // The service that has taken most calls from outside or, if there are none, made most calls
  // without being called. Empty if there is neither.
  std::string LikelyEntry() const;

 private:
  using Cells = std::vector<CallCell>;
  struct Service {
    std::map<std::string, Cells> callers;
    std::map<std::string, const Cells*> callees;  // points into the callee's `callers`
    Cells business;
  };

  const Service& Find(const std::string& name) const ABSL_SHARED_LOCKS_REQUIRED(mutex_);
  Service& FindOrAdd(const std::string& name) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status CheckLimits(std::span<const CallTrack> tracks, const CallLimits& limits) const
      ABSL_SHARED_LOCKS_REQUIRED(mutex_);
  void Insert(const CallTrack& track, int64_t now_ms) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void FitBudget(size_t budget) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Sweep() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  struct Hour {
    int64_t received_ms = 0;
    size_t cells = 0;
  };

  mutable absl::Mutex mutex_;
  absl::node_hash_map<std::string, Service> services_ ABSL_GUARDED_BY(mutex_);
  std::map<int32_t, Hour> hours_ ABSL_GUARDED_BY(mutex_);
  size_t edges_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace errsift
