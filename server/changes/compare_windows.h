// The RPC that tells what differs between a window and a baseline.
#pragma once

#include "errsift/v1/changes.pb.h"
#include "server/api/api.h"
#include "server/tenant/tenants.h"

namespace errsift {

// If not, the baseline is the tenant's history.
inline bool NamesBaseline(const v1::CompareWindowsRequest& request) {
  return request.has_baseline() || !request.baseline_tenant().empty() ||
         request.baseline_releases_size() > 0;
}

void AddCompareWindows(Api& api, Tenants& tenants);

}  // namespace errsift
