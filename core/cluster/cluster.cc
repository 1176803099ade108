#include "core/cluster/cluster.h"

#include "absl/strings/str_split.h"
#include "core/base/text.h"

namespace errsift {

Grouping ClusterTemplates(std::span<const ClusterInput> templates, const Rules& /*rules*/) {
  Grouping grouping;
  for (const ClusterInput& input : templates) {
    grouping.category_of.push_back(grouping.texts.size());
    grouping.texts.emplace_back(input.text);
  }
  return grouping;
}

std::vector<FeatureWord> FeatureWords(std::string_view template_text, const Rules& /*rules*/) {
  std::vector<FeatureWord> words;
  for (absl::string_view word : absl::StrSplit(ToAbsl(template_text), ' ', absl::SkipEmpty())) {
    if (word != "<*>") words.push_back({std::string(word), 1});
  }
  return words;
}

}  // namespace errsift
