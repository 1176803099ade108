// Every feature of errsift over one journal, with no transport. errsiftd puts it behind its ports,
// and the CLI runs it in its own process. Thread-safe.
#pragma once

#include <cstddef>

#include "server/api/api.h"
#include "server/changes/watchers.h"
#include "server/tenant/tenants.h"

namespace errsift {

class Service {
 public:
  // The journal outlives it.
  Service(Journal& journal, Clock clock, SettingsBook book, size_t max_tenants);

  Api& api() { return api_; }
  Tenants& tenants() { return tenants_; }
  ChangeWatchers& watchers() { return watchers_; }

 private:
  Api api_;
  Tenants tenants_;
  ChangeWatchers watchers_;
};

int64_t SystemClockMs();

}  // namespace errsift
