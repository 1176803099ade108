// Turns the changes that hold into alerts.
#pragma once

#include <cstdint>
#include <string>

#include "server/alerts/alerts_part.h"
#include "server/changes/holding.h"

namespace errsift {

// The update after which the book's open alerts are the changes that hold. Past kMaxOpenAlerts, the
// least urgent changes wait for room.
store::v1::AlertUpdate PlanAlerts(const std::string& tenant, const AlertBook& book,
                                  const HeldChanges& held, int64_t now_ms);

}  // namespace errsift
