// Raises and resolves the loaded tenants' alerts, and sends them. One thread looks for changes, and
// each receiver has another, so a dead one holds up neither ingest nor the others. In a cluster,
// the node that holds a tenant's lease does both. For one thread.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "absl/synchronization/notification.h"
#include "core/base/worker_pool.h"
#include "server/alerts/alert_config.h"
#include "server/tenant/tenants.h"

namespace errsift {

class Alerter {
 public:
  // Told after each of a receiver's rounds, on its thread, whether any alerts are held back.
  using Observer = std::function<void(const std::string& receiver, bool failed)>;

  // Make it before any tenant loads, and destroy it before they close.
  Alerter(Tenants& tenants, Observer observer);

  // Lets a post that is under way finish, so that it need not be repeated.
  ~Alerter();

  // Starts work, or replaces the config, without waiting. `own_portal_url` is the default link.
  void Configure(AlertConfig config, const std::string& own_portal_url);

 private:
  // The time that one config is in force.
  struct Shift {
    AlertConfig config;
    absl::Notification over;
  };

  void Work(const Shift& shift);
  void Deliver(const Shift& shift, const AlertReceiver& receiver);
  absl::Status Review(Tenant& tenant);

  Tenants& tenants_;
  const Observer observer_;
  std::shared_ptr<Shift> shift_ = std::make_shared<Shift>();
  WorkerPool shifts_{1, /*niceness=*/0};
};

}  // namespace errsift
