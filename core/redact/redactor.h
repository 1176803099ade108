// Replaces passwords, tokens, keys, card numbers and e-mail addresses by "<redacted>".
// docs/redaction.md says what counts as one. A Redactor is immutable and threads may share it.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/config_node.h"
#include "core/redact/span.h"

namespace errsift {

class Redactor {
 public:
  // `section` is the config's `redaction:` node. An absent one gives the defaults.
  static absl::StatusOr<std::shared_ptr<const Redactor>> Create(const ConfigNode& section);
  ~Redactor();

  // Takes any bytes: a raw record, or a template whose values read "<*>". Valid UTF-8 stays valid,
  // and Redact(Redact(t)) == Redact(t). Redact first and cut to size afterwards, since half a card
  // number or address is not recognised.
  std::string Redact(std::string_view text) const;

  // The operator's patterns. They may need a value's digits, which a template has lost, so whoever
  // makes templates applies them to the message first.
  const std::vector<std::string>& patterns() const;

 private:
  struct Settings;
  explicit Redactor(std::unique_ptr<const Settings> settings);

  std::vector<SecretSpan> FindSecrets(std::string_view text, int decodings) const;

  std::unique_ptr<const Settings> settings_;
};

}  // namespace errsift
