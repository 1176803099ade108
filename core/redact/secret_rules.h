// The built-in rules of config/redaction-rules.yaml. They are read on first use, and a regex is
// compiled only once a text holds one of its keywords. Safe on any thread.
#pragma once

#include <bitset>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/config_node.h"
#include "core/redact/span.h"

namespace errsift {

enum SecretKind { kCredentialSecret, kEmailSecret, kCardSecret };
using SecretKinds = std::bitset<3>;

// Reads "credentials", "emails" or "cards".
absl::StatusOr<SecretKind> ReadSecretKind(const ConfigNode& node);

// Appends spans that are not empty, in no order. They may overlap.
void FindSecretsByRule(std::string_view text, SecretKinds kinds, std::vector<SecretSpan>& spans);

// Compiles every rule, so that a test can show that all are valid. Returns how many there are.
size_t CompileSecretRules();

}  // namespace errsift
