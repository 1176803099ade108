// Reads messages and templates against the `<*>` slots of a category's text.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace errsift {

// What the message holds at each `<*>` of the text, in order; empty where nothing was found.
std::vector<std::string> SlotValues(std::string_view category_text, std::string_view message);

// Places a template that the table has not seen. Immutable, so threads may share it.
class CategoryMatcher {
 public:
  // Keeps no reference to the texts.
  explicit CategoryMatcher(std::span<const std::string> category_texts);

  // The index of the category whose text, with its learned slots, covers the template.
  std::optional<size_t> Find(std::string_view template_text) const;

 private:
  struct Index;
  std::shared_ptr<const Index> index_;
};

}  // namespace errsift
