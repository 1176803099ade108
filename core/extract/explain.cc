#include "core/extract/explain.h"

#include "core/extract/extractor.h"

namespace errsift {

std::vector<ExplainStep> ExplainExtraction(const std::shared_ptr<const Rules>& rules,
                                           std::string_view message) {
  Extractor extractor(rules);
  return {{"template", "chunks with a digit", std::string(extractor.Extract(message).text)}};
}

}  // namespace errsift
