// The RPCs that report and triage categories.
#pragma once

#include "server/api/api.h"
#include "server/tenant/tenants.h"

namespace errsift {

void AddClusterWindow(Api& api, Tenants& tenants);
void AddShowCategory(Api& api, Tenants& tenants);
void AddMatchLogs(Api& api, Tenants& tenants);
void AddTriageCategory(Api& api, Tenants& tenants);

}  // namespace errsift
