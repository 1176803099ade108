// The RPCs that manage tenants and the store.
#pragma once

#include "server/api/api.h"
#include "server/tenant/tenants.h"

namespace errsift {

// Adds ListTenants, DeleteTenant and BackUp.
void AddAdmin(Api& api, Tenants& tenants);

}  // namespace errsift
