// What a tenant's rules and table make of given records, without counting them.
#pragma once

#include "server/api/api.h"
#include "server/tenant/tenants.h"

namespace errsift {

// Adds MatchLogs and ExplainMessage.
void AddLookup(Api& api, Tenants& tenants);

}  // namespace errsift
