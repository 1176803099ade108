// Joins a structured record's error fields to its message, alike for every format. Without them, a
// constant message would hide every cause.
#pragma once

#include <string>
#include <string_view>

namespace errsift {

struct Failure {
  std::string_view type, error, cause, stack;
};

// Replaces `out` by the message and the parts that it does not repeat, with no colour codes.
void ComposeMessage(std::string_view message, const Failure& failure, std::string& out);

}  // namespace errsift
