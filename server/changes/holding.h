// The changes that hold now in a tenant: the one source of WatchChanges and of alerts.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "errsift/v1/changes.pb.h"
#include "server/tenant/tenant.h"

namespace errsift {

// By key. No event in it has `ended` set.
using HeldChanges = std::map<std::string, v1::ChangeEvent>;

// How often a watcher should look.
inline constexpr int64_t kChangePollMs = 2000;

// The new, regressed and spiking categories that are not muted, and the silent services. It depends
// only on the tenant's journal and the time, so nodes and restarts agree. It works on a snapshot
// and never holds up ingest, but it may cluster, so call it on a thread that can wait.
HeldChanges FindHeldChanges(Tenant& tenant, int64_t now_ms);

// Replaces `held` by `fresh`, and returns the events that have started or ended. An event that
// goes on takes the fresh figures and keeps its `start_time`.
std::vector<v1::ChangeEvent> AdvanceChanges(HeldChanges& held, HeldChanges fresh);

}  // namespace errsift
