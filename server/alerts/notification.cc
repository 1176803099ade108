#include "server/alerts/notification.h"

#include <glog/logging.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "errsift/alerts/v1/notification.pb.h"
#include "server/alerts/alerts_part.h"
#include "server/api/convert.h"

namespace errsift {
namespace {

// As Prometheus does: an alert outlives three lost re-sends.
constexpr int kResendsPerLifetime = 4;

alerts::v1::Alert PostedForm(const AlertConfig& config, const store::v1::Alert& alert) {
  alerts::v1::Alert posted;
  *posted.mutable_labels() = alert.labels();
  posted.mutable_labels()->insert(config.labels.begin(), config.labels.end());
  *posted.mutable_annotations() = alert.annotations();
  *posted.mutable_starts_at() = ToTimestamp(alert.opened_ms());
  if (!IsFiring(alert)) *posted.mutable_ends_at() = ToTimestamp(alert.closed_ms());
  posted.set_generator_url(absl::StrCat(config.portal_url, "/?", alert.portal_query()));
  return posted;
}

std::string PostedJson(const google::protobuf::Message& message) {
  std::string json;
  const auto status = google::protobuf::util::MessageToJsonString(message, &json);
  CHECK(status.ok()) << status.ToString();
  return json;
}

}  // namespace

std::string AlertmanagerJson(const AlertConfig& config, AlertList alerts, int64_t now_ms) {
  const int64_t lifetime_ms = absl::ToInt64Milliseconds(
      kResendsPerLifetime * std::max(config.resend_interval, config.interval));
  std::vector<std::string> items;
  for (const store::v1::Alert* alert : alerts) {
    alerts::v1::Alert posted = PostedForm(config, *alert);
    if (IsFiring(*alert)) {
      // Another node's clock may be ahead, and an end before the start is refused.
      *posted.mutable_ends_at() = ToTimestamp(std::max(now_ms, alert->opened_ms()) + lifetime_ms);
    }
    items.push_back(PostedJson(posted));
  }
  return absl::StrCat("[", absl::StrJoin(items, ","), "]");
}

std::string WebhookJson(const AlertConfig& config, const std::string& receiver, AlertList alerts) {
  alerts::v1::Notification notification;
  notification.set_receiver(receiver);
  notification.set_tenant(AlertLabel(*alerts.front(), "tenant"));
  notification.set_status("resolved");
  for (const store::v1::Alert* alert : alerts) {
    alerts::v1::Alert& posted = *notification.add_alerts() = PostedForm(config, *alert);
    posted.set_key(alert->key());
    posted.set_status(IsFiring(*alert) ? "firing" : "resolved");
    if (IsFiring(*alert)) notification.set_status("firing");
  }
  return PostedJson(notification);
}

}  // namespace errsift
