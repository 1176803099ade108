// What a tenant's rules make of one message, step by step.
#pragma once

#include "server/api/api.h"
#include "server/tenant/tenants.h"

namespace errsift {

void AddExplainMessage(Api& api, Tenants& tenants);

}  // namespace errsift
