// The config's `alerts` section. docs/alerts.md describes each key.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "core/base/config_node.h"
#include "server/alerts/http_post.h"

namespace errsift {

struct AlertReceiver {
  enum class Protocol { kAlertmanager, kWebhook };

  // Whether it takes alerts with this value of the label. An absent label has the empty value.
  bool Takes(const std::string& label, const std::string& value) const;

  std::string name;
  Protocol protocol = Protocol::kWebhook;
  PostTarget target;
  std::map<std::string, std::vector<std::string>> match;  // the values allowed, by label
};

struct AlertConfig {
  static absl::StatusOr<AlertConfig> Read(const ConfigNode& section);

  std::vector<AlertReceiver> receivers;
  std::string portal_url;  // with no slash at the end; empty for the server's own
  std::map<std::string, std::string> labels;
  absl::Duration interval = absl::Seconds(10);
  absl::Duration resend_interval = absl::Minutes(1);
};

}  // namespace errsift
