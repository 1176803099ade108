#include "core/catalog/catalog.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/base/text.h"

namespace errsift {

std::string FormatId(uint64_t id) { return absl::StrCat(absl::Hex(id, absl::kZeroPad16)); }

Catalog Catalog::OfAll(const TableSnapshot& table, const Rules& rules) {
  return OfCounted(table, rules, std::vector<uint64_t>(table.templates.size(), 1));
}

Catalog Catalog::OfCounted(const TableSnapshot& table, const Rules& rules,
                           std::span<const uint64_t> counts) {
  // A folded template can have the text of another, and clustering wants each text once.
  std::vector<ClusterInput> inputs;
  std::vector<uint32_t> input_of(counts.size(), kNoCategory);
  {
    absl::flat_hash_map<std::string_view, uint32_t> seen;
    for (size_t i = kFirstRealTemplate; i < counts.size(); ++i) {
      if (counts[i] == 0) continue;
      const std::string& text = table.templates[i]->text;
      const auto [entry, added] = seen.try_emplace(text, inputs.size());
      if (added) inputs.push_back({text, 0});
      inputs[input_of[i] = entry->second].count += counts[i];
    }
  }
  Grouping grouping = ClusterTemplates(inputs, rules);
  for (uint32_t& place : input_of) {
    if (place != kNoCategory) place = grouping.category_of[place];
  }
  input_of[kOverflowTemplate] = grouping.texts.size();
  grouping.texts.push_back(table.templates[kOverflowTemplate]->text);
  grouping.category_of = std::move(input_of);
  return {table, std::move(grouping)};
}

Catalog::Catalog(const TableSnapshot& table, Grouping grouping)
    : texts_(std::move(grouping.texts)),
      category_of_(std::move(grouping.category_of)),
      members_(category_of_.size(), texts_.size(),
               [this](uint32_t templ) { return category_of_[templ]; }) {
  template_of_id_.reserve(category_of_.size());
  for (uint32_t templ = 0; templ < category_of_.size(); ++templ) {
    if (category_of_[templ] != kNoCategory) template_of_id_[table.templates[templ]->id] = templ;
  }
}

const TemplateRow& Catalog::Oldest(const TableSnapshot& table, uint32_t category) const {
  const TemplateRow* oldest = nullptr;
  for (const uint32_t templ : Members(category)) {
    const TemplateRow& row = *table.templates[templ];
    if (oldest == nullptr ||
        std::pair(row.first_ms, row.id) < std::pair(oldest->first_ms, oldest->id)) {
      oldest = &row;
    }
  }
  return *oldest;
}

std::optional<uint32_t> Catalog::FindTemplate(const TableSnapshot& table, uint64_t id) const {
  auto found = template_of_id_.find(id);
  if (found == template_of_id_.end()) {
    if (const std::optional<uint64_t> target = AliasTarget(*table.aliases, id)) {
      found = template_of_id_.find(*target);
    }
  }
  return found == template_of_id_.end() ? std::nullopt : std::optional(found->second);
}

absl::StatusOr<uint32_t> Catalog::Resolve(const TableSnapshot& table, std::string_view id) const {
  uint64_t prefix = 0;
  const char* const end = id.data() + id.size();
  if (id.size() < 4 || id.size() > 16 || std::from_chars(id.data(), end, prefix, 16).ptr != end) {
    return absl::InvalidArgumentError(
        absl::StrCat("\"", absl::CHexEscape(ToAbsl(id.substr(0, 40))),
                     "\" is not a category id, which is 4 to 16 hex digits"));
  }
  const int shift = 4 * (16 - static_cast<int>(id.size()));
  uint32_t category = kNoCategory;
  bool ambiguous = false;
  const auto consider = [&](uint64_t candidate) {
    if (candidate >> shift != prefix) return;
    const uint32_t found = CategoryOfId(table, candidate);
    if (found == kNoCategory) return;
    ambiguous |= category != kNoCategory && category != found;
    category = found;
  };
  if (shift == 0) {
    consider(prefix);
  } else {
    for (const auto& [candidate, templ] : template_of_id_) consider(candidate);
    for (const Alias& alias : *table.aliases) consider(alias.id);
  }
  if (ambiguous) {
    return absl::InvalidArgumentError(
        absl::StrCat("more than one category has an id that starts with ", ToAbsl(id)));
  }
  if (category == kNoCategory) {
    return absl::NotFoundError(absl::StrCat("no category has the id ", ToAbsl(id)));
  }
  return category;
}

}  // namespace errsift
