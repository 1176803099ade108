// The JSON that receivers get. proto/errsift/alerts/v1 describes it.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "errsift/store/v1/alerts.pb.h"
#include "server/alerts/alert_config.h"

namespace errsift {

using AlertList = std::span<const store::v1::Alert* const>;

std::string AlertmanagerJson(const AlertConfig& config, AlertList alerts, int64_t now_ms);

// The alerts are of one tenant, and at least one.
std::string WebhookJson(const AlertConfig& config, const std::string& receiver, AlertList alerts);

}  // namespace errsift
