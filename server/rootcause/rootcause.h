// The RPCs IngestCalls and LocateRootCause.
#pragma once

#include "server/api/api.h"
#include "server/tenant/tenants.h"

namespace errsift {

// Also gives every tenant its CallsPart.
void AddIngestCalls(Api& api, Tenants& tenants);

void AddLocateRootCause(Api& api, Tenants& tenants);

}  // namespace errsift
