#include "core/extract/glued_outcomes.h"

#include "core/extract/characters.h"
#include "core/extract/lexicon.h"

namespace errsift {
namespace {

// Where the outcome that ends the text starts, or 0 if there is none.
size_t GluedOutcomeStart(std::string_view text) {
  size_t begin = text.size();
  while (IsLetter(ByteAt(text, begin - 1)) || IsOneOf(ByteAt(text, begin - 1), "_-")) --begin;
  const char before = ByteAt(text, begin - 1);
  while (IsOneOf(ByteAt(text, begin), "_-")) ++begin;
  const std::string_view word = text.substr(begin);
  if (before == '/' && !IsUpper(ByteAt(word, 0)) && !word.contains('_')) return 0;
  if (!SpellsOutcome(word)) return 0;
  // In a path or a URL it is only a name.
  size_t run = begin;
  while (IsAlnum(ByteAt(text, run - 1)) || IsOneOf(ByteAt(text, run - 1), "_-+/")) --run;
  const bool path =
      text[run] == '/' || (ByteAt(text, run - 1) == '.' && text.substr(run).contains('/'));
  return path ? 0 : begin;
}

}  // namespace

bool FreeGluedOutcomes(std::string_view message, std::span<const uint32_t> ends, std::string& out) {
  size_t copied = 0;
  for (const size_t end : ends) {
    const size_t begin = GluedOutcomeStart(message.substr(0, end));
    if (begin == 0) continue;
    if (copied == 0) out.clear();
    out.append(message.substr(copied, begin - copied - (IsDigit(message[begin - 1]) ? 0 : 1)));
    out += ':';
    copied = begin;
  }
  if (copied > 0) out.append(message.substr(copied));
  return copied > 0;
}

}  // namespace errsift
