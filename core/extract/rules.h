// What decides a tenant's grouping: the profile and the operator's `grouping:` config.
// Immutable, and shared between threads.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/base/config_node.h"

namespace errsift {

enum class Profile : uint8_t { kDefault, kPaper };

class Rules {
 public:
  // `sections` are the `grouping:` nodes that apply, the one for all tenants first. Any may be
  // absent. `redact` replaces secrets by "<redacted>" and must be safe on any thread.
  static absl::StatusOr<std::shared_ptr<const Rules>> Create(
      Profile profile, std::span<const ConfigNode> sections,
      std::function<std::string(std::string_view)> redact);

  Profile profile() const { return profile_; }

  // Changes whenever the same message could give another template.
  uint64_t fingerprint() const { return fingerprint_; }

  std::string Redact(std::string_view text) const;

 private:
  Rules() = default;

  Profile profile_ = Profile::kDefault;
  uint64_t fingerprint_ = 0;
  std::function<std::string(std::string_view)> redact_;
};

}  // namespace errsift
