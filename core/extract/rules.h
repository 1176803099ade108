// What decides a tenant's grouping: the profile and the operator's `grouping:` config, whose keys
// docs/grouping.md explains. Immutable, and shared between threads.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/base/config_node.h"

namespace errsift {

class Rewriter;
struct FrameRules;

enum class Profile : uint8_t { kDefault, kPaper };

class Rules {
 public:
  // `sections` are the `grouping:` nodes that apply, the one for all tenants first. Any may be
  // absent. `redact` replaces secrets by "<redacted>" and must be safe on any thread. A message
  // that one of `secret_patterns` matches is redacted before all else, while it still has its
  // digits.
  static absl::StatusOr<std::shared_ptr<const Rules>> Create(
      Profile profile, std::span<const ConfigNode> sections,
      std::function<std::string(std::string_view)> redact,
      std::span<const std::string> secret_patterns = {});
  ~Rules();

  Profile profile() const { return profile_; }

  // Changes whenever the same message could give another template.
  uint64_t fingerprint() const { return fingerprint_; }

  std::string Redact(std::string_view text) const;
  // For a service or a release, where "orders@db.example.com" is no e-mail address.
  std::string RedactName(std::string_view name) const;
  bool has_secret_patterns() const;
  bool MatchesSecretPattern(std::string_view text) const;

  // The operator's replacements, or null if there are none.
  const Rewriter* rewriter() const;
  const FrameRules& frame_rules() const;

  // What the operator's `split` rules capture in the message, to be appended to its template.
  bool has_splits() const;
  std::string SplitTags(std::string_view message) const;

  // The name of the category that the operator's `merge` rules put the template in.
  std::optional<std::string_view> ForcedCategory(std::string_view template_text) const;

  bool IsStopWord(std::string_view word) const;
  bool IsKeptWord(std::string_view word) const;

 private:
  struct Settings;
  Rules(Profile profile, std::unique_ptr<const Settings> settings);

  Profile profile_;
  std::unique_ptr<const Settings> settings_;
  uint64_t fingerprint_;
};

}  // namespace errsift
