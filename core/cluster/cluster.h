// Groups templates into categories. Safe on any thread.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/extract/rules.h"

namespace errsift {

struct ClusterInput {
  std::string_view text;
  uint64_t count;  // only the paper profile uses it
};

struct Grouping {
  std::vector<uint32_t> category_of;  // per input, an index into `texts`
  std::vector<std::string> texts;     // per category, its readable template
};

// The templates must be distinct. Neither the groups nor their texts depend on the inputs' order.
// A category's text is itself a valid input, which groups with later variants of its members.
Grouping ClusterTemplates(std::span<const ClusterInput> templates, const Rules& rules);

struct FeatureWord {
  std::string word;
  double weight;
};

// The words by which a template is compared with others, each once, in the text's order.
std::vector<FeatureWord> FeatureWords(std::string_view template_text, const Rules& rules);

}  // namespace errsift
