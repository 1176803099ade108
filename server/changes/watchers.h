// Serves WatchChanges. One thread, which starts with the first call, looks at each watched tenant
// however many watch it. Thread-safe.
#pragma once

#include <list>
#include <memory>
#include <string>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "server/api/api.h"
#include "server/changes/holding.h"
#include "server/tenant/tenants.h"

namespace errsift {

class ChangeWatchers {
 public:
  // Adds the method. Both outlive it.
  ChangeWatchers(Api& api, Tenants& tenants);
  ~ChangeWatchers() { Stop(); }

  // Ends every call with UNAVAILABLE, so that each comes again and has its token checked anew.
  void EndCalls(const std::string& reason);

  // Ends the calls and the thread. No call may follow.
  void Stop();

 private:
  struct Watcher {
    Call call;
    HeldChanges held;
    absl::Time sent = absl::InfinitePast();

    // An error ends the call.
    absl::Status Tell(const absl::StatusOr<HeldChanges>& all);
  };

  absl::StatusOr<HeldChanges> Look(const std::string& tenant_name) const;
  void Begin(const Call& call);
  void Run();
  void LookAtAll();

  Tenants& tenants_;

  absl::Mutex mutex_;
  std::list<Watcher> watchers_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread thread_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace errsift
