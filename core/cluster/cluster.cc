#include "core/cluster/cluster.h"

#include <map>
#include <utility>

#include "core/cluster/default_profile.h"
#include "core/cluster/paper_profile.h"
#include "core/extract/pieces.h"

namespace errsift {

Grouping ClusterTemplates(std::span<const ClusterInput> templates, const Rules& rules) {
  const auto cluster = rules.profile() == Profile::kPaper ? ClusterAsPublished : ClusterByProse;
  std::map<std::string, std::vector<uint32_t>> forced;
  std::vector<bool> is_forced(templates.size());
  for (uint32_t input = 0; input < templates.size(); ++input) {
    if (const auto name = rules.ForcedCategory(templates[input].text)) {
      forced[std::string(*name).append(TagsOf(templates[input].text))].push_back(input);
      is_forced[input] = true;
    }
  }
  if (forced.empty()) return cluster(templates, rules);

  std::vector<ClusterInput> others;
  for (uint32_t input = 0; input < templates.size(); ++input) {
    if (!is_forced[input]) others.push_back(templates[input]);
  }
  Grouping found = cluster(others, rules);
  Grouping grouping{std::vector<uint32_t>(templates.size()), std::move(found.texts)};
  for (uint32_t input = 0, other = 0; input < templates.size(); ++input) {
    if (!is_forced[input]) grouping.category_of[input] = found.category_of[other++];
  }
  for (const auto& [name, members] : forced) {
    for (const uint32_t input : members) grouping.category_of[input] = grouping.texts.size();
    grouping.texts.push_back(name);
  }
  return grouping;
}

std::vector<FeatureWord> FeatureWords(std::string_view template_text, const Rules& rules) {
  if (rules.profile() == Profile::kDefault) return DefaultFeatureWords(template_text, rules);
  std::vector<FeatureWord> words;
  for (const std::string_view word : PaperWords(template_text, rules))
    words.push_back({std::string(word), 1});
  return words;
}

}  // namespace errsift
