#include "core/layout/json_array.h"

#include "core/layout/lines.h"
#include "core/layout/scan.h"

namespace errsift {

bool StartsJsonArray(std::string_view head) {
  if (head.starts_with(kUtf8Bom)) head.remove_prefix(kUtf8Bom.size());
  for (const char expected : {'[', '{', '"'}) {
    head = scan::TrimLeft(head);
    if (expected == '{' && scan::TrimRight(head) == "]") return true;
    if (!head.starts_with(expected)) return false;
    head.remove_prefix(1);
  }
  return true;
}

void JsonArrayFlattener::Rewrite(std::span<char> text) {
  for (char& c : text) {
    if (done_) return;
    if (in_string_) {
      in_string_ = escaped_ || c != '"';
      escaped_ = !escaped_ && c == '\\';
      done_ = c == '\n';  // not JSON after all: keep the remaining lines apart
    } else if (depth_ == 0) {
      if (c == '[') {
        depth_ = 1;
        c = '\n';
      } else {
        done_ = !scan::IsSpace(c) && !kUtf8Bom.contains(c);
      }
    } else if (scan::IsSpace(c) || (c == ',' && depth_ == 1)) {
      c = depth_ == 1 ? '\n' : ' ';
    } else if (c == '[' || c == '{') {
      ++depth_;
    } else if (c == ']' || c == '}') {
      if (--depth_ == 0) c = '\n';
    } else {
      in_string_ = c == '"';
    }
  }
}

}  // namespace errsift
