// Turns a top-level JSON array of records into JSON lines, as it streams by.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace errsift {

// Whether `head` starts an array of objects.
bool StartsJsonArray(std::string_view head);

// Rewrites in place, so no array is too large. Text after the leading arrays is left as it is.
class JsonArrayFlattener {
 public:
  void Rewrite(std::span<char> text);

 private:
  size_t depth_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
  bool done_ = false;
};

}  // namespace errsift
