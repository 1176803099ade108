#include "core/base/config_node.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <array>
#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "core/base/status.h"
#include "core/base/text.h"

namespace errsift {

struct ConfigNode::Place {
  YAML::Node node;
  std::string file;
  std::string path;

  Place Below(const YAML::Node& child, const std::string& key) const {
    return {child, file, path.empty() ? key : absl::StrCat(path, ".", key)};
  }
};

ConfigNode::ConfigNode(Place place)
    : place_(place.node.IsNull() ? nullptr : std::make_shared<const Place>(std::move(place))) {}

absl::StatusOr<ConfigNode> ConfigNode::Parse(std::string_view yaml, std::string_view file) {
  try {
    return ConfigNode(Place{YAML::Load(std::string(yaml)), std::string(file), ""});
  } catch (const YAML::Exception& error) {
    return absl::InvalidArgumentError(
        absl::StrCat(ToAbsl(file), ":", error.mark.line + 1, ": not valid YAML: ", error.msg));
  }
}

bool ConfigNode::is_scalar() const { return present() && place_->node.IsScalar(); }

std::string ConfigNode::Dump() const { return present() ? YAML::Dump(place_->node) : ""; }

ConfigNode ConfigNode::operator[](std::string_view key) const {
  if (!present() || !place_->node.IsMap()) return {};
  const std::string name(key);
  const YAML::Node child = place_->node[name];
  return child.IsDefined() ? ConfigNode(place_->Below(child, name)) : ConfigNode();
}

absl::Status ConfigNode::CheckKeys(std::initializer_list<std::string_view> known) const {
  RETURN_IF_ERROR(Entries().status());
  if (!present()) return absl::OkStatus();
  for (const auto& entry : place_->node) {
    const std::string key = entry.first.Scalar();
    if (std::ranges::contains(known, key)) continue;
    std::string problem = "unknown key; the keys here are";
    for (const std::string_view name : known) absl::StrAppend(&problem, " ", ToAbsl(name));
    return ConfigNode(place_->Below(entry.first, key)).Error(problem);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<ConfigNode>> ConfigNode::Items() const {
  std::vector<ConfigNode> items;
  if (!present()) return items;
  if (!place_->node.IsSequence()) return Error("expected a list");
  for (const YAML::Node& item : place_->node) {
    if (item.IsNull()) return Error("the list has an empty item");
    items.push_back(ConfigNode(Place{item, place_->file, place_->path}));
  }
  return items;
}

absl::StatusOr<std::vector<std::pair<std::string, ConfigNode>>> ConfigNode::Entries() const {
  std::vector<std::pair<std::string, ConfigNode>> entries;
  if (!present()) return entries;
  if (!place_->node.IsMap()) return Error("expected keys with values");
  std::set<std::string> seen;
  for (const auto& entry : place_->node) {
    if (!entry.first.IsScalar()) return Error("a key must be plain text");
    const std::string key = entry.first.Scalar();
    if (!seen.insert(key).second) {
      return ConfigNode(place_->Below(entry.first, key)).Error("the key is given twice");
    }
    entries.emplace_back(key, ConfigNode(place_->Below(entry.second, key)));
  }
  return entries;
}

absl::Status ConfigNode::Read(std::string& value) const {
  if (!present()) return absl::OkStatus();
  if (!is_scalar()) return Error("expected text");
  value = place_->node.Scalar();
  return absl::OkStatus();
}

absl::Status ConfigNode::Read(bool& value) const {
  if (!present() || YAML::convert<bool>::decode(place_->node, value)) return absl::OkStatus();
  return Error("expected true or false");
}

absl::Status ConfigNode::Read(double& value) const {
  if (!present() || YAML::convert<double>::decode(place_->node, value)) return absl::OkStatus();
  return Error("expected a number");
}

absl::Status ConfigNode::Read(int64_t& value, int64_t least, int64_t most) const {
  if (!present()) return absl::OkStatus();
  if (is_scalar() && absl::SimpleAtoi(place_->node.Scalar(), &value) && value >= least &&
      value <= most) {
    return absl::OkStatus();
  }
  return Error(absl::StrCat("expected a whole number from ", least, " to ", most));
}

absl::Status ConfigNode::Read(absl::Duration& value) const {
  if (!present()) return absl::OkStatus();
  const auto parsed = ParsePositiveDuration(place_->node.Scalar());
  if (!parsed.ok()) return Error(ToStd(parsed.status().message()));
  value = *parsed;
  return absl::OkStatus();
}

absl::Status ConfigNode::Read(std::vector<std::string>& values) const {
  if (!present()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<ConfigNode> items, Items());
  values.clear();
  for (const ConfigNode& item : items) RETURN_IF_ERROR(item.Read(values.emplace_back()));
  return absl::OkStatus();
}

absl::Status ConfigNode::ReadBytes(int64_t& value) const {
  if (!present()) return absl::OkStatus();
  static constexpr std::array<std::pair<const char*, int>, 3> kUnits = {
      {{"KiB", 10}, {"MiB", 20}, {"GiB", 30}}};
  absl::string_view text = place_->node.Scalar();
  int shift = 0;
  for (const auto& [suffix, bits] : kUnits) {
    if (shift == 0 && absl::ConsumeSuffix(&text, suffix)) shift = bits;
  }
  uint32_t number = 0;
  if (!absl::SimpleAtoi(text, &number) || number == 0) {
    return Error("expected a size such as 4096, 64KiB, 128MiB or 2GiB");
  }
  value = int64_t{number} << shift;
  return absl::OkStatus();
}

absl::Status ConfigNode::Error(std::string_view problem) const {
  if (!present()) return absl::InvalidArgumentError(ToAbsl(problem));
  return absl::InvalidArgumentError(
      absl::StrCat(place_->file, ":", place_->node.Mark().line + 1, ": ", place_->path,
                   place_->path.empty() ? "" : ": ", ToAbsl(problem)));
}

absl::StatusOr<absl::Duration> ParsePositiveDuration(std::string_view text) {
  std::string in_hours(text);
  const bool days = text.ends_with('d') && text.find_first_not_of("0123456789.") == text.size() - 1;
  if (days) in_hours.back() = 'h';
  absl::Duration duration;
  constexpr absl::Duration kLongest = absl::Hours(24 * 365 * 1000);
  if (absl::ParseDuration(in_hours, &duration)) {
    if (days) duration *= 24;
    if (duration > absl::ZeroDuration() && duration <= kLongest) return duration;
  }
  return absl::InvalidArgumentError(
      absl::StrCat("'", ToAbsl(text), "' is not a length of time such as 90s, 30m, 48h or 14d"));
}

}  // namespace errsift
