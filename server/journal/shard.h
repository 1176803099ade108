// The tenants that live in one database, and the threads that serve them. A database that is down
// ties up only its own shard. Thread-safe.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "absl/synchronization/notification.h"
#include "core/base/worker_pool.h"
#include "server/journal/leases.h"
#include "server/journal/tenant_log.h"

namespace errsift {

class JournalShard {
 public:
  // `options` must outlive it.
  JournalShard(std::unique_ptr<Database> database, const JournalOptions& options);
  ~JournalShard();

  LogStore& store() { return store_; }

  // As Journal's.
  absl::StatusOr<std::unique_ptr<Ledger>> Open(const std::string& tenant, StateMachine& machine);
  absl::Status Delete(const std::string& tenant);
  bool Lead(const std::string& tenant) { return !store_.shared() || leases_.Hold(tenant); }

 private:
  class OpenLedger;

  std::shared_ptr<TenantLog> Find(const std::string& tenant);
  void WatchOtherNodes();

  LogStore store_;
  AlertLeases leases_;

  absl::Mutex mutex_;
  std::map<std::string, std::shared_ptr<TenantLog>> logs_ ABSL_GUARDED_BY(mutex_);

  WorkerPool compactions_;
  WorkerPool rounds_;
  const TenantLog::Home home_;
  absl::Notification stopping_;
  std::jthread watcher_;
};

}  // namespace errsift
