// A place in a YAML config. Every error names the file, the line and the key.
// Nodes are cheap to copy. Those of one file must stay on one thread at a time.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace errsift {

class ConfigNode {
 public:
  // An absent node: every Read leaves its default, and it has no items.
  ConfigNode() = default;

  // `file` only labels errors.
  static absl::StatusOr<ConfigNode> Parse(std::string_view yaml, std::string_view file);

  bool present() const { return place_ != nullptr; }
  bool is_scalar() const;

  // The value under `key`, absent if there is none or it is null.
  ConfigNode operator[](std::string_view key) const;

  // Fails unless this is absent, or a map whose keys are distinct and all among `known`.
  absl::Status CheckKeys(std::initializer_list<std::string_view> known) const;

  absl::StatusOr<std::vector<ConfigNode>> Items() const;
  absl::StatusOr<std::vector<std::pair<std::string, ConfigNode>>> Entries() const;

  // Each leaves `value` as it is when the node is absent.
  absl::Status Read(std::string& value) const;
  absl::Status Read(bool& value) const;
  absl::Status Read(double& value) const;
  absl::Status Read(int64_t& value, int64_t least, int64_t most) const;
  absl::Status Read(absl::Duration& value) const;  // positive: "90s", "48h", "14d"
  absl::Status Read(std::vector<std::string>& values) const;
  absl::Status ReadBytes(int64_t& value) const;  // positive: "4096", "64KiB", "128MiB", "2GiB"

  // This node and all below it as YAML text; empty if it is absent.
  std::string Dump() const;

  // INVALID_ARGUMENT: "FILE:LINE: KEY: problem".
  absl::Status Error(std::string_view problem) const;

 private:
  struct Place;
  explicit ConfigNode(Place place);

  std::shared_ptr<const Place> place_;
};

// Reads "30m", "1h30m" or "14d". Days cannot be mixed with other units.
absl::StatusOr<absl::Duration> ParsePositiveDuration(std::string_view text);

}  // namespace errsift
