// Brings one receiver up to date with the tenants' alerts. Nothing is queued: each try starts from
// the alerts as they are then, so a receiver that was away gets those that still hold. For one
// thread.
#pragma once

#include <memory>

#include "absl/status/status.h"
#include "server/alerts/alert_config.h"
#include "server/tenant/tenants.h"

namespace errsift {

class AlertSender {
 public:
  // The arguments outlive it.
  static std::unique_ptr<AlertSender> Create(const AlertConfig& config,
                                             const AlertReceiver& receiver, Tenants& tenants);
  virtual ~AlertSender() = default;

  // Posts what is due, if this node leads the tenant. It may block for seconds.
  virtual absl::Status Send(Tenant& tenant) = 0;
};

}  // namespace errsift
