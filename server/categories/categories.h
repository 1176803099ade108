// The RPCs that report categories.
#pragma once

#include "server/api/api.h"
#include "server/tenant/tenants.h"

namespace errsift {

void AddClusterWindow(Api& api, Tenants& tenants);
void AddShowCategory(Api& api, Tenants& tenants);

}  // namespace errsift
