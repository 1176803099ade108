#include "server/alerts/senders.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "core/base/status.h"
#include "server/alerts/alerts_part.h"
#include "server/alerts/notification.h"

namespace errsift {
namespace {

// Keeps a notification below the 1 MiB at which many servers stop, unless its text needs escapes.
constexpr size_t kAlertsPerNotification = 200;

bool ReceiverTakes(const AlertReceiver& receiver, const store::v1::Alert& alert) {
  return absl::c_all_of(receiver.match, [&](const auto& rule) {
    return receiver.Takes(rule.first, AlertLabel(alert, rule.first));
  });
}

// Alertmanager keeps alerts only in memory and drops repeats itself. So it gets all of them after
// each change and at every resend interval.
class AlertmanagerSender final : public AlertSender {
 public:
  AlertmanagerSender(const AlertConfig& config, const AlertReceiver& receiver, Tenants& tenants)
      : config_(config), receiver_(receiver), tenants_(tenants) {}

  absl::Status Send(Tenant& tenant) override {
    const std::shared_ptr<const AlertBook> book = tenant.part<AlertsPart>().book();
    const auto now = std::chrono::steady_clock::now();
    Sent& sent = sent_[tenant.name()];
    if (sent.book.lock() == book && now < sent.again_at) return absl::OkStatus();

    std::vector<const store::v1::Alert*> alerts;
    for (const auto& [key, alert] : *book) {
      if (ReceiverTakes(receiver_, alert)) alerts.push_back(&alert);
    }
    if (!alerts.empty()) {
      if (!tenants_.journal().Lead(tenant.name())) return absl::OkStatus();
      RETURN_IF_ERROR(
          PostJson(receiver_.target, AlertmanagerJson(config_, alerts, tenants_.NowMs())));
    }
    sent = {book, now + absl::ToChronoMilliseconds(config_.resend_interval)};
    return absl::OkStatus();
  }

 private:
  struct Sent {
    std::weak_ptr<const AlertBook> book;
    std::chrono::steady_clock::time_point again_at;
  };

  const AlertConfig& config_;
  const AlertReceiver& receiver_;
  Tenants& tenants_;
  std::map<std::string, Sent> sent_;  // by tenant
};

// A webhook hears of each start and end once, so what it took is noted in the journal.
class WebhookSender final : public AlertSender {
 public:
  WebhookSender(const AlertConfig& config, const AlertReceiver& receiver, Tenants& tenants)
      : config_(config), receiver_(receiver), tenants_(tenants) {}

  absl::Status Send(Tenant& tenant) override {
    RETURN_IF_ERROR(NoteDelivery(tenant));
    const AlertsPart& part = tenant.part<AlertsPart>();
    if (News(*part.book()).empty() || !tenants_.journal().Lead(tenant.name())) {
      return absl::OkStatus();
    }
    // The last leader may have told it more than this node has seen. That wait eats into the lease.
    RETURN_IF_ERROR(tenant.CatchUp());
    const std::shared_ptr<const AlertBook> book = part.book();
    const std::vector<const store::v1::Alert*> news = News(*book);
    if (news.empty() || !tenants_.journal().Lead(tenant.name())) return absl::OkStatus();
    RETURN_IF_ERROR(PostJson(receiver_.target, WebhookJson(config_, receiver_.name, news)));

    store::v1::AlertUpdate& note = unnoted_[tenant.name()];
    note.set_webhook(receiver_.name);
    for (const store::v1::Alert* alert : news) {
      *(IsFiring(*alert) ? note.add_told_firing() : note.add_told_resolved()) = alert->key();
    }
    return NoteDelivery(tenant);
  }

 private:
  std::vector<const store::v1::Alert*> News(const AlertBook& book) const {
    std::vector<const store::v1::Alert*> news;
    for (const auto& [key, alert] : book) {
      const bool told = absl::c_linear_search(alert.told(), receiver_.name);
      if (IsFiring(alert) ? !told && ReceiverTakes(receiver_, alert) : told) news.push_back(&alert);
      if (news.size() == kAlertsPerNotification) break;
    }
    return news;
  }

  // Until this succeeds nothing more is posted, so a full disk causes no flood of repeats.
  absl::Status NoteDelivery(Tenant& tenant) {
    const auto note = unnoted_.find(tenant.name());
    if (note == unnoted_.end()) return absl::OkStatus();
    RETURN_IF_ERROR(CommitAlerts(tenant, note->second));
    unnoted_.erase(note);
    return absl::OkStatus();
  }

  const AlertConfig& config_;
  const AlertReceiver& receiver_;
  Tenants& tenants_;
  std::map<std::string, store::v1::AlertUpdate> unnoted_;  // by tenant
};

}  // namespace

std::unique_ptr<AlertSender> AlertSender::Create(const AlertConfig& config,
                                                 const AlertReceiver& receiver, Tenants& tenants) {
  if (receiver.protocol == AlertReceiver::Protocol::kWebhook) {
    return std::make_unique<WebhookSender>(config, receiver, tenants);
  }
  return std::make_unique<AlertmanagerSender>(config, receiver, tenants);
}

}  // namespace errsift
