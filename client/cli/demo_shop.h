// An hour of a simulated shop. Near its end a release of the payments service runs out of database
// connections, which fails checkouts, and the mailer stops. The same end gives the same data.
#pragma once

#include <cstdint>

#include "errsift/v1/logs.pb.h"
#include "errsift/v1/rootcause.pb.h"

namespace errsift {

inline constexpr int kShopMinutes = 60;
inline constexpr int kShopIncidentMinutes = 8;
inline constexpr const char* kShopEntry = "gateway";

v1::IngestLogsRequest ShopLogs(int64_t end_ms);
v1::IngestCallsRequest ShopCalls(int64_t end_ms);

}  // namespace errsift
