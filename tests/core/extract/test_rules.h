// Rules and extraction for tests.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/base/record.h"
#include "core/base/status.h"
#include "core/extract/extractor.h"
#include "core/redact/redactor.h"

namespace errsift {

// `yaml` is the content of a `grouping:` section. Redaction is on.
inline absl::StatusOr<std::shared_ptr<const Rules>> TryRules(std::string_view yaml,
                                                             Profile profile = Profile::kDefault) {
  ASSIGN_OR_RETURN(const ConfigNode section, ConfigNode::Parse(yaml, "test.yaml"));
  ASSIGN_OR_RETURN(const auto redactor, Redactor::Create({}));
  return Rules::Create(profile, {&section, 1},
                       [redactor](std::string_view text) { return redactor->Redact(text); });
}

inline std::shared_ptr<const Rules> TestRules(std::string_view yaml = "{}",
                                              Profile profile = Profile::kDefault) {
  return TryRules(yaml, profile).value();
}

struct Extracted {
  std::string text;
  std::string code;
};

// The padding looks like more of the message, so that reading it would show.
inline Extracted ExtractCopy(Extractor& extractor, std::string_view message) {
  const std::string padded = std::string(message) + std::string(kPadding, '7');
  const Extraction extraction = extractor.Extract({padded.data(), message.size()});
  return {std::string(extraction.text), std::string(extraction.code)};
}

inline std::string TemplateOf(std::string_view message,
                              const std::shared_ptr<const Rules>& rules = TestRules()) {
  Extractor extractor(rules);
  return ExtractCopy(extractor, message).text;
}

}  // namespace errsift
