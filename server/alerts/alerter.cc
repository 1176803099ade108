#include "server/alerts/alerter.h"

#include <glog/logging.h>

#include <algorithm>
#include <thread>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "core/base/status.h"
#include "server/alerts/alert_plan.h"
#include "server/alerts/senders.h"

namespace errsift {
namespace {

// Looking for something to send costs a sender next to nothing.
constexpr absl::Duration kSenderPause = absl::Seconds(1);

}  // namespace

Alerter::Alerter(Tenants& tenants, Observer observer)
    : tenants_(tenants), observer_(std::move(observer)) {
  tenants.AddPart<AlertsPart>();
}

Alerter::~Alerter() { shift_->over.Notify(); }

void Alerter::Configure(AlertConfig config, const std::string& own_portal_url) {
  if (config.portal_url.empty()) config.portal_url = own_portal_url;
  shift_->over.Notify();
  shift_ = std::make_shared<Shift>();
  shift_->config = std::move(config);
  if (!shift_->config.receivers.empty()) shifts_.Run([this, shift = shift_] { Work(*shift); });
}

void Alerter::Work(const Shift& shift) {
  const std::vector<AlertReceiver>& receivers = shift.config.receivers;
  std::vector<std::jthread> senders;
  do {
    for (const std::shared_ptr<Tenant>& tenant : tenants_.Loaded()) {
      if (shift.over.HasBeenNotified()) return;
      const auto takes = [&](const auto& one) { return one.Takes("tenant", tenant->name()); };
      if (absl::c_none_of(receivers, takes)) continue;
      if (const absl::Status status = Review(*tenant); !status.ok()) {
        LOG_EVERY_T(WARNING, 60) << "the alerts of tenant " << tenant->name()
                                 << " wait for the journal: " << status.message();
      }
    }
    // Only after the first review, since stored alerts may have ended while the server was down.
    for (size_t i = senders.size(); i < receivers.size(); ++i) {
      senders.emplace_back([&, i] { Deliver(shift, receivers[i]); });
    }
  } while (!shift.over.WaitForNotificationWithTimeout(shift.config.interval));
}

absl::Status Alerter::Review(Tenant& tenant) {
  if (!tenants_.journal().Lead(tenant.name())) return absl::OkStatus();
  RETURN_IF_ERROR(tenant.CatchUp());
  const int64_t now_ms = tenants_.NowMs();
  const HeldChanges held = FindHeldChanges(tenant, now_ms);
  const store::v1::AlertUpdate update =
      PlanAlerts(tenant.name(), *tenant.part<AlertsPart>().book(), held, now_ms);
  return update.ByteSizeLong() == 0 ? absl::OkStatus() : CommitAlerts(tenant, update);
}

void Alerter::Deliver(const Shift& shift, const AlertReceiver& receiver) {
  const std::unique_ptr<AlertSender> sender = AlertSender::Create(shift.config, receiver, tenants_);
  const absl::Duration interval = shift.config.interval;
  absl::Status trouble;
  do {
    absl::Status outcome;
    for (const std::shared_ptr<Tenant>& tenant : tenants_.Loaded()) {
      if (shift.over.HasBeenNotified()) return;
      if (receiver.Takes("tenant", tenant->name())) outcome.Update(sender->Send(*tenant));
    }
    LOG_IF(WARNING, trouble.ok() && !outcome.ok())
        << "alerts for " << receiver.name << " are held back: " << outcome.message();
    LOG_IF(INFO, !trouble.ok() && outcome.ok()) << "no alerts for " << receiver.name << " wait now";
    trouble = outcome;
    observer_(receiver.name, !outcome.ok());
  } while (!shift.over.WaitForNotificationWithTimeout(
      trouble.ok() ? std::min(interval, kSenderPause) : interval));
}

}  // namespace errsift
