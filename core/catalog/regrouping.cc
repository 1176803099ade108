#include "core/catalog/regrouping.h"

#include <algorithm>

#include "core/base/record.h"
#include "core/extract/extractor.h"

namespace errsift {

store::v1::Regrouping PlanFold(const TableSnapshot& table, const Catalog& catalog) {
  store::v1::Regrouping plan;
  plan.set_rules(table.rules);
  for (uint32_t category = 0; category < catalog.size(); ++category) {
    if (catalog.Members(category).size() < 2) continue;
    auto& group = *plan.add_groups();
    group.set_id(catalog.Oldest(table, category).id);
    group.set_text(catalog.texts()[category]);
    for (const uint32_t templ : catalog.Members(category)) {
      group.add_members(table.templates[templ]->id);
    }
  }
  return plan;
}

store::v1::Regrouping PlanRelink(const TableSnapshot& table,
                                 const std::shared_ptr<const Rules>& rules) {
  store::v1::Regrouping plan;
  plan.set_rules(rules->fingerprint());
  Extractor extractor(rules);
  std::string padded;
  for (size_t i = kFirstRealTemplate; i < table.templates.size(); ++i) {
    const TemplateRow& row = *table.templates[i];
    // The start of a message does not tell what the whole of it gives.
    const auto whole = std::find_if(row.samples.begin(), row.samples.end(),
                                    [](const auto& sample) { return !sample->cut(); });
    if (whole == row.samples.end()) continue;
    const std::string& message = (*whole)->text();
    padded.assign(message).append(kPadding, ' ');
    const Extraction extraction = extractor.Extract({padded.data(), message.size()});
    if (extraction.id == row.id) continue;
    auto& group = *plan.add_groups();
    group.set_id(extraction.id);
    group.set_text(extraction.text.data(), extraction.text.size());
    group.add_members(row.id);
  }
  return plan;
}

}  // namespace errsift
