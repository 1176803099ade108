#include "core/redact/value_extent.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace errsift {
namespace {

bool IsOneOf(char c, std::string_view set) { return set.contains(c); }
bool IsQuoteMark(char c) { return c == '"' || c == '\'' || c == '`'; }
bool EndsLine(char c) { return c == '\n' || c == '\r'; }

size_t SkipBackslashes(std::string_view text, size_t at) {
  return std::min(text.find_first_not_of('\\', at), text.size());
}

// Each level of escaping turns n backslashes before a quote into 2n + 1. So a quote opened after
// `depth` of them is closed after as many, plus 2 * (depth + 1) for each backslash in the value.
size_t QuotedEnd(std::string_view text, size_t at, char quote, size_t depth) {
  for (; at < text.size() && !EndsLine(text[at]); ++at) {
    const size_t mark = SkipBackslashes(text, at);
    if (mark == text.size()) return mark;
    const size_t backslashes = mark - at;
    at = mark;
    if (text[mark] != quote) continue;
    if (backslashes < depth) return mark - backslashes;  // the outer string ends first
    if (backslashes % (2 * depth + 2) != depth) continue;
    const bool doubled = depth == 0 && mark + 1 < text.size() && text[mark + 1] == quote;
    if (!doubled) return mark - depth;
    ++at;  // SQL and CSV write a quote twice
  }
  return at;
}

size_t BracketedEnd(std::string_view text, size_t at) {
  for (size_t depth = 1; at < text.size() && !EndsLine(text[at]); ++at) {
    if (IsOneOf(text[at], "[{")) ++depth;
    if (IsOneOf(text[at], "]}") && --depth == 0) break;
  }
  return at;
}

bool StartsWithKey(std::string_view text) {
  constexpr size_t kLongestKey = 40;
  text = text.substr(0, kLongestKey);
  const auto end = std::find_if(text.begin(), text.end(), [](char c) {
    return !absl::ascii_isalnum(c) && !IsOneOf(c, "_.-[]");
  });
  return end != text.begin() && end != text.end() && IsOneOf(*end, "=:");
}

size_t BareEnd(std::string_view text, size_t begin, bool spaces) {
  size_t at = begin;
  for (; at < text.size() && !EndsLine(text[at]); ++at) {
    const size_t mark = SkipBackslashes(text, at);
    if (mark == text.size()) return mark;
    const char c = text[mark];
    const std::string_view after = text.substr(mark + 1);
    if (mark > at && IsOneOf(c, "rn") &&
        (after.empty() || after[0] == '\\' || StartsWithKey(after))) {
      break;  // an escaped line end
    }
    const bool closes = after.empty() || IsOneOf(after[0], " \t\r\n,;:)]}>\\\"'");
    const bool opens = at > begin && IsOneOf(text[at - 1], ",{[");
    const bool ends_inner = spaces && !after.empty() && after[0] == ';';
    if (IsQuoteMark(c) && (closes || opens) && !ends_inner) break;
    at = mark;
    if (spaces) continue;
    if (absl::ascii_isspace(c) || (IsOneOf(c, "&;,|") && StartsWithKey(after))) break;
    if (c == '<' && after.starts_with('/')) break;
  }
  while (at > begin && IsOneOf(text[at - 1], " ,;.)]}|")) --at;
  return at;
}

}  // namespace

ValueExtent FindValueExtent(std::string_view text, size_t at, bool spaces) {
  // Python writes bytes as b'value'.
  if (text.substr(at).starts_with("b'") || text.substr(at).starts_with("u'")) ++at;
  const size_t mark = SkipBackslashes(text, at);
  if (mark < text.size() && IsQuoteMark(text[mark])) {
    // In CSV, the quotes of a quoted field come in pairs: ""password"":""value"".
    const std::string_view rest = text.substr(mark);
    if (rest.size() > 2 && rest.starts_with("\"\"") && absl::ascii_isalnum(rest[2])) {
      return {{mark + 2, std::min(text.find("\"\"", mark + 2), text.size())}, true};
    }
    return {{mark + 1, QuotedEnd(text, mark + 1, text[mark], mark - at)}, true};
  }
  if (at < text.size() && IsOneOf(text[at], "[{")) {
    const size_t end = BracketedEnd(text, at + 1);
    // "{bcrypt}hash" only starts with a bracket.
    const bool goes_on =
        end + 1 < text.size() && (absl::ascii_isalnum(text[end + 1]) || text[end + 1] == '$');
    return {goes_on ? SecretSpan{at, BareEnd(text, end + 1, spaces)} : SecretSpan{at + 1, end},
            true};
  }
  return {{at, BareEnd(text, at, spaces)}, false};
}

}  // namespace errsift
