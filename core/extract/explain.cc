#include "core/extract/explain.h"

#include "core/base/record.h"
#include "core/base/text.h"
#include "core/extract/steps.h"

namespace errsift {

std::vector<ExplainStep> ExplainExtraction(const std::shared_ptr<const Rules>& rules,
                                           std::string_view message) {
  std::vector<ExplainStep> explained;
  ExtractionSteps steps(*rules, [&](std::string_view step, std::string_view rule,
                                    std::string_view text) {
    explained.push_back({std::string(step), std::string(rule), RepairUtf8(rules->Redact(text))});
  });
  std::string padded(message);
  padded.append(kPadding, '\0');
  const MessageShape shape = steps.Shape({padded.data(), message.size()});
  const std::string_view text = steps.Template(shape.text);
  explained.push_back({"template", steps.tags().empty() ? "" : "split", std::string(text)});
  return explained;
}

}  // namespace errsift
