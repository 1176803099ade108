#include "core/cluster/slots.h"

#include <map>

namespace errsift {

std::vector<std::string> SlotValues(std::string_view category_text, std::string_view message) {
  std::vector<std::string> values;
  size_t slot = category_text.find("<*>");
  size_t at = slot;
  while (slot != std::string_view::npos) {
    const size_t next = category_text.find("<*>", slot + 3);
    const std::string_view literal = category_text.substr(slot + 3, next - slot - 3);
    const size_t end = literal.empty() ? message.size() : message.find(literal, at);
    const bool found = end != std::string_view::npos && at <= end;
    values.emplace_back(found ? message.substr(at, end - at) : "");
    if (found) at = end + literal.size();
    slot = next;
  }
  return values;
}

struct CategoryMatcher::Index {
  std::map<std::string, size_t, std::less<>> by_text;
};

CategoryMatcher::CategoryMatcher(std::span<const std::string> category_texts) {
  auto index = std::make_shared<Index>();
  for (size_t i = 0; i < category_texts.size(); ++i) index->by_text.emplace(category_texts[i], i);
  index_ = std::move(index);
}

std::optional<size_t> CategoryMatcher::Find(std::string_view template_text) const {
  const auto found = index_->by_text.find(template_text);
  if (found == index_->by_text.end()) return std::nullopt;
  return found->second;
}

}  // namespace errsift
