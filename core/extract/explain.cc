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
  const auto run = [](ExtractionSteps& through, std::string padded) {
    const size_t size = padded.size();
    padded.append(kPadding, '\0');
    return std::string(through.Template(through.Shape({padded.data(), size}).text));
  };
  // A step can mask the part of a secret that gives the rest away, so those shown start redacted.
  const std::string redacted = rules->Redact(message);
  if (redacted != message) explained.push_back({"redact", "secrets", RepairUtf8(redacted)});
  run(steps, redacted);
  ExtractionSteps unwatched(*rules, nullptr);
  const std::string text = run(unwatched, std::string(message));
  explained.push_back({"template", unwatched.tags().empty() ? "" : "split", text});
  return explained;
}

}  // namespace errsift
