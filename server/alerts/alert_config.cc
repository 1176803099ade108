#include "server/alerts/alert_config.h"

#include <re2/re2.h>
#include <unistd.h>

#include <set>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "core/base/status.h"
#include "core/base/text.h"

namespace errsift {
namespace {

// Each has a thread.
constexpr size_t kMaxReceivers = 100;

// The labels that errsift sets, with their values where those are few.
const std::map<std::string, std::vector<std::string>>& OwnLabels() {
  static const std::map<std::string, std::vector<std::string>> labels = {
      {"alertname", {}},
      {"category", {}},
      {"code", {}},
      {"incident", {}},
      {"kind", {"new", "regressed", "spiking", "silent"}},
      {"owner", {}},
      {"service", {}},
      {"severity", {"warning", "error", "critical"}},
      {"tenant", {}}};
  return labels;
}

absl::Status ReadUrl(const ConfigNode& node, std::string& url) {
  RETURN_IF_ERROR(node.Read(url));
  if (!node.present() || IsHttpUrl(url)) return absl::OkStatus();
  return node.Error("is not a URL that starts with http:// or https://");
}

// One that a path can be added to.
absl::Status ReadBaseUrl(const ConfigNode& node, std::string& url) {
  RETURN_IF_ERROR(ReadUrl(node, url));
  if (url.find_first_of("?#") != std::string::npos) return node.Error("must end before any ? or #");
  url = std::string(absl::StripSuffix(url, "/"));
  return absl::OkStatus();
}

absl::Status ReadPostOptions(const ConfigNode& receiver, PostTarget& target) {
  ASSIGN_OR_RETURN(const auto headers, receiver["headers"].Entries());
  for (const auto& [name, node] : headers) {
    std::string value;
    RETURN_IF_ERROR(node.Read(value));
    if (!RE2::FullMatch(name, "[A-Za-z0-9_-]+") || !RE2::FullMatch(value, "[ -~]+")) {
      return receiver["headers"].Error("each needs a plain name and one line of ASCII");
    }
    target.headers.push_back(absl::StrCat(name, ": ", value));
  }
  RETURN_IF_ERROR(receiver["ca_file"].Read(target.ca_file));
  if (target.ca_file.empty() || access(target.ca_file.c_str(), R_OK) == 0) return absl::OkStatus();
  return receiver["ca_file"].Error("cannot read " + target.ca_file);
}

absl::Status ReadMatch(const ConfigNode& match, AlertReceiver& receiver) {
  receiver.match["kind"] = {"new", "regressed", "spiking"};
  RETURN_IF_ERROR(match.CheckKeys({"tenant", "kind", "severity", "service", "code", "owner"}));
  ASSIGN_OR_RETURN(const auto entries, match.Entries());
  for (const auto& [label, node] : entries) {
    std::vector<std::string> values;
    RETURN_IF_ERROR(node.Read(values));
    if (values.empty()) return match.Error(label + " needs at least one value");
    const std::vector<std::string>& known = OwnLabels().at(label);
    for (const std::string& value : values) {
      if (known.empty() || absl::c_linear_search(known, value)) continue;
      return node.Error(absl::StrCat("takes only ", absl::StrJoin(known, ", ")));
    }
    receiver.match[label] = std::move(values);
  }
  return absl::OkStatus();
}

absl::StatusOr<AlertReceiver> ReadReceiver(const ConfigNode& node) {
  RETURN_IF_ERROR(
      node.CheckKeys({"name", "alertmanager", "webhook", "headers", "ca_file", "match"}));
  AlertReceiver receiver;
  RETURN_IF_ERROR(node["name"].Read(receiver.name));
  if (!RE2::FullMatch(receiver.name, "[A-Za-z0-9_.-]{1,64}")) {
    return node.Error("needs a name of 1 to 64 letters, digits and -_.");
  }
  if (node["alertmanager"].present() == node["webhook"].present()) {
    return node.Error("needs a URL under either alertmanager or webhook");
  }
  std::string& url = receiver.target.url;
  RETURN_IF_ERROR(ReadUrl(node["webhook"], url));
  if (node["alertmanager"].present()) {
    constexpr absl::string_view kPath = "/api/v2/alerts";
    receiver.protocol = AlertReceiver::Protocol::kAlertmanager;
    RETURN_IF_ERROR(ReadBaseUrl(node["alertmanager"], url));
    url = absl::StrCat(absl::StripSuffix(url, kPath), kPath);
  }
  RETURN_IF_ERROR(ReadPostOptions(node, receiver.target));
  RETURN_IF_ERROR(ReadMatch(node["match"], receiver));
  return receiver;
}

absl::Status ReadExtraLabels(const ConfigNode& map, std::map<std::string, std::string>& labels) {
  ASSIGN_OR_RETURN(const auto entries, map.Entries());
  for (const auto& [name, node] : entries) {
    if (!RE2::FullMatch(name, "[A-Za-z_][A-Za-z0-9_]*")) {
      return map.Error("a label's name is letters, digits and _, and starts with no digit");
    }
    if (OwnLabels().contains(name)) return map.Error("errsift sets the label " + name + " itself");
    std::string value;
    RETURN_IF_ERROR(node.Read(value));
    labels[name] = RepairUtf8(value);
  }
  return absl::OkStatus();
}

absl::Status ReadInterval(const ConfigNode& node, absl::Duration& interval) {
  RETURN_IF_ERROR(node.Read(interval));
  if (interval >= absl::Milliseconds(100) && interval <= absl::Hours(1)) return absl::OkStatus();
  return node.Error("must be from 100ms to 1h");
}

}  // namespace

bool AlertReceiver::Takes(const std::string& label, const std::string& value) const {
  const auto allowed = match.find(label);
  return allowed == match.end() || absl::c_linear_search(allowed->second, value);
}

absl::StatusOr<AlertConfig> AlertConfig::Read(const ConfigNode& section) {
  RETURN_IF_ERROR(
      section.CheckKeys({"receivers", "portal_url", "labels", "interval", "resend_interval"}));
  AlertConfig config;
  RETURN_IF_ERROR(ReadBaseUrl(section["portal_url"], config.portal_url));
  config.portal_url = RepairUtf8(config.portal_url);
  RETURN_IF_ERROR(ReadExtraLabels(section["labels"], config.labels));
  RETURN_IF_ERROR(ReadInterval(section["interval"], config.interval));
  RETURN_IF_ERROR(ReadInterval(section["resend_interval"], config.resend_interval));
  ASSIGN_OR_RETURN(const std::vector<ConfigNode> receivers, section["receivers"].Items());
  if (receivers.size() > kMaxReceivers) {
    return section["receivers"].Error(absl::StrCat("is over the limit of ", kMaxReceivers));
  }
  std::set<std::string> names;
  for (const ConfigNode& node : receivers) {
    ASSIGN_OR_RETURN(AlertReceiver receiver, ReadReceiver(node));
    if (!names.insert(receiver.name).second) return node["name"].Error("is used twice");
    config.receivers.push_back(std::move(receiver));
  }
  return config;
}

}  // namespace errsift
