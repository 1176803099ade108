// Which tenants' alerts this node sends, on a shared store. Thread-safe.
#pragma once

#include <chrono>
#include <map>
#include <string>

#include "absl/synchronization/mutex.h"
#include "server/journal/schema.h"
#include "server/journal/store.h"

namespace errsift {

class AlertLeases {
 public:
  explicit AlertLeases(LogStore& store) : store_(store) {}

  // Gives the leases up, so that another node need not wait for them to run out.
  ~AlertLeases();

  // After a true answer, no other node gets one for at least ten seconds, unless this one stops.
  bool Hold(const std::string& tenant);

 private:
  LogStore& store_;
  const int64_t holder_ = NewJournalId();

  absl::Mutex mutex_;
  std::map<std::string, std::chrono::steady_clock::time_point> renew_at_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace errsift
