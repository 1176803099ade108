// Shows how a message becomes its template, step by step.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/extract/rules.h"

namespace errsift {

struct ExplainStep {
  std::string name;  // the step
  std::string rule;  // what fired
  std::string text;  // the message after the step: valid UTF-8, redacted
};

// The last step's text is the template. The message needs no padding.
std::vector<ExplainStep> ExplainExtraction(const std::shared_ptr<const Rules>& rules,
                                           std::string_view message);

}  // namespace errsift
