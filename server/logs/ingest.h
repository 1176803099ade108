// The IngestLogs RPC.
#pragma once

#include "server/api/api.h"
#include "server/tenant/tenants.h"

namespace errsift {

// Adds IngestLogs, and gives tenants their LogsPart.
void AddIngest(Api& api, Tenants& tenants);

}  // namespace errsift
