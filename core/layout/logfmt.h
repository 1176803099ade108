// Reads the fields of a line of key=value pairs.
#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "core/layout/fields.h"

namespace errsift {

// For one thread. What is read stays valid until the next call.
class LogfmtFields {
 public:
  // `line` is followed by a newline and padding. False unless it starts with a pair.
  bool Collect(std::string_view line, FieldCollector& collector);

  // The last line without its time and level, for when no field holds a message.
  std::string_view Rest(std::string_view line, FieldCollector& collector);

  // The last line's first text that is no pair, up to its end.
  std::string_view prose() const { return prose_; }

 private:
  std::deque<std::string> unescaped_;
  std::string rest_;
  std::string_view prose_;
};

}  // namespace errsift
