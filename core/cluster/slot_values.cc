#include <algorithm>

#include "core/base/text.h"
#include "core/cluster/slots.h"
#include "core/extract/characters.h"
#include "core/extract/escapes.h"
#include "core/extract/pieces.h"

namespace errsift {
namespace {

constexpr size_t kAbsent = std::string_view::npos;
constexpr size_t kLongestSlotValue = 200;

// The message as templates print it: decoded, and with each run of blanks as one space.
std::string Tidied(std::string_view message) {
  std::string text;
  DecodeEscapes(message, text);
  for (char& byte : text) byte = IsBlank(byte) && byte != '\n' ? ' ' : byte;
  text.erase(
      std::unique(text.begin(), text.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
      text.end());
  return RepairUtf8(TrimBlanks(text));
}

bool EndsWithKey(std::string_view literal) {
  return literal.ends_with('=') || literal.ends_with("='") || literal.ends_with("=\"");
}

// The literal's last word with the punctuation after it, such as "user=".
std::string_view LastWordOf(std::string_view literal) {
  size_t begin = literal.size();
  while (begin > 0 && IsAscii(literal[begin - 1]) && !IsAlnum(literal[begin - 1])) --begin;
  while (begin > 0 && !IsOneOf(literal[begin - 1], " ,|{")) --begin;
  return literal.substr(begin);
}

// Where the value after a literal starts. Fields may have moved, and a trace has lost lines, so
// the literal's last word will do.
size_t FindValueStart(std::string_view message, std::string_view literal, size_t from) {
  for (const std::string_view anchor : {literal, LastWordOf(literal)}) {
    size_t at = message.find(anchor, from);
    if (at == kAbsent && EndsWithKey(anchor)) at = message.find(anchor);
    if (at != kAbsent) return at + anchor.size();
  }
  return kAbsent;
}

// The start of the text, up to the literal that should follow it.
std::string_view ValueUpTo(std::string_view text, std::string_view literal, bool of_key) {
  text = text.substr(0, text.find('\n'));
  literal = literal.substr(0, literal.find(kLineBreak));

  if (of_key) {
    const bool closed = !literal.empty() && literal[0] != ' ';
    return text.substr(0, closed ? text.find(literal[0]) : text.find(' '));
  }
  if (literal.empty()) return text;
  const size_t end = text.find(literal, 1);
  return text.substr(
      0, end != kAbsent ? end : text.find(literal.substr(0, FirstCharacter(literal).size), 1));
}

}  // namespace

std::vector<std::string> SlotValues(std::string_view category_text, std::string_view message) {
  const std::string text = Tidied(message);
  category_text.remove_suffix(TagsOf(category_text).size());
  std::vector<std::string> values;
  size_t from = 0;
  for (size_t slot = category_text.find(kMask); slot != kAbsent; slot = category_text.find(kMask)) {
    const std::string_view before = category_text.substr(0, slot);
    category_text.remove_prefix(slot + kMask.size());
    const size_t start = FindValueStart(text, before, from);
    std::string& value = values.emplace_back();
    const bool rest_of_payload =
        category_text.starts_with('}') && (before.ends_with(',') || before.ends_with('{'));
    if (start == kAbsent || rest_of_payload) continue;

    const std::string_view found =
        ValueUpTo(std::string_view(text).substr(start),
                  category_text.substr(0, category_text.find(kMask)), EndsWithKey(before));
    value = CutUtf8(TrimBlanks(found), kLongestSlotValue);
    from = start + found.size();
  }
  return values;
}

}  // namespace errsift
