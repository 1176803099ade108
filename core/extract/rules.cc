#include "core/extract/rules.h"

#include <utility>

#include "core/base/status.h"

namespace errsift {

absl::StatusOr<std::shared_ptr<const Rules>> Rules::Create(
    Profile profile, std::span<const ConfigNode> sections,
    std::function<std::string(std::string_view)> redact) {
  for (const ConfigNode& section : sections) RETURN_IF_ERROR(section.CheckKeys({}));
  Rules rules;
  rules.profile_ = profile;
  rules.fingerprint_ = static_cast<uint64_t>(profile) + 1;
  rules.redact_ = std::move(redact);
  return std::make_shared<const Rules>(std::move(rules));
}

std::string Rules::Redact(std::string_view text) const {
  return redact_ ? redact_(text) : std::string(text);
}

}  // namespace errsift
