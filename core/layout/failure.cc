#include "core/layout/failure.h"

#include "core/layout/lines.h"

namespace errsift {
namespace {

// Looks only near the start, where a logger repeats an error, so that the cost stays linear.
bool Repeats(std::string_view text, std::string_view part) {
  constexpr size_t kReach = 256;
  return text.substr(0, part.size() + kReach).contains(part);
}

}  // namespace

void ComposeMessage(std::string_view message, const Failure& failure, std::string& out) {
  out.clear();
  AppendWithoutColours(message, out);
  const auto append = [&out](std::string_view separator, std::string_view part) {
    if (Repeats(out, part)) return;
    if (!out.empty()) out += separator;
    AppendWithoutColours(part, out);
  };
  for (const std::string_view part : {failure.type, failure.error, failure.cause}) {
    if (!part.empty() && !Repeats(failure.stack, part)) append(": ", part);
  }
  if (!failure.stack.empty()) append(failure.stack.contains('\n') ? "\n" : ": ", failure.stack);
}

}  // namespace errsift
