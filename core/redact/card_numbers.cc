#include "core/redact/card_numbers.h"

#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "core/rewrite/lazy_regex.h"

namespace errsift {
namespace {

constexpr size_t kFewestCardDigits = 13;
constexpr size_t kMostCardDigits = 19;
constexpr size_t kCardLabelBytes = 32;

bool PassesLuhn(std::string_view digits) {
  int sum = 0;
  for (size_t i = 0; i < digits.size(); ++i) {
    const int value = (digits[digits.size() - 1 - i] - '0') << (i % 2);
    sum += value / 10 + value % 10;
  }
  return sum % 10 == 0;
}

// Visa, Mastercard, Mir, Discover, UnionPay, RuPay and JCB; American Express; Diners Club.
bool HasIssuerPrefix(std::string_view digits, bool grouped) {
  const std::string_view two = digits.substr(0, 2);
  switch (digits.size()) {
    case 14:
      return grouped && (two == "30" || two == "36" || two == "38");
    case 15:
      return two == "34" || two == "37";
    case 16:
      return (two >= "22" && two <= "27") || two == "35" || (two >= "40" && two <= "55") ||
             (two >= "60" && two <= "65");
    default:
      return grouped && two >= "40" && two <= "69";
  }
}

bool IsCard(std::string_view digits, bool grouped, std::string_view before) {
  if (digits.size() < kFewestCardDigits || digits[0] < '2' || digits[0] > '6' ||
      !PassesLuhn(digits)) {
    return false;
  }
  static const auto& card_label = *new LazyRegex(
      R"((?i)(?:card|\bpan|\bcc|visa|amex)[ _-]?(?:n[a-z]*)?\W*(?:is )?$|\xe5\x8d\xa1[^0-9]{0,9}$)",
      RegexUnit::kByte);
  static const auto& id_label = *new LazyRegex(
      R"((?:(?:\b[a-z]?|_)(?i:ids?|ts|no|seq)|Ids?|ID|No|(?i:time|stamp|offset|order|trace|span))\W*$)",
      RegexUnit::kByte);
  if (RE2::PartialMatch(before, *card_label)) return true;
  return HasIssuerPrefix(digits, grouped) &&
         (grouped || !(before.ends_with('-') || RE2::PartialMatch(before, *id_label)));
}

// The end of the card number that starts at `begin`, or 0. Groups of digits have one separator.
size_t CardEnd(std::string_view text, size_t begin) {
  const auto byte = [&](size_t at) { return at < text.size() ? text[at] : '\0'; };
  const auto joins = [&](size_t at, size_t beyond) {
    return absl::ascii_isalnum(byte(at)) || byte(at) == '_' ||
           (byte(at) == '.' && absl::ascii_isdigit(byte(beyond)));
  };
  const bool after_escape = byte(begin - 2) == '\\';
  if (joins(begin - 1, begin - 2) && !after_escape) return 0;
  const size_t label = std::min(begin, kCardLabelBytes);
  char digits[kMostCardDigits];
  size_t count = 0;
  size_t end = 0;
  char separator = 0;
  for (size_t at = begin;; ++at) {
    const size_t group_begin = at;
    for (; absl::ascii_isdigit(byte(at)); ++at) {
      if (count == kMostCardDigits) return end;
      digits[count++] = text[at];
    }
    const size_t group = at - group_begin;
    if (group == 0 || (separator != 0 && group > 6) || joins(at, at + 1)) return end;
    if (IsCard({digits, count}, separator != 0, text.substr(begin - label, label))) end = at;
    if (separator == 0 && group == 4 && (byte(at) == ' ' || byte(at) == '-')) separator = byte(at);
    if (separator == 0 || byte(at) != separator || group < 4) return end;
  }
}

}  // namespace

void FindCardNumbers(std::string_view text, std::vector<SecretSpan>& spans) {
  const auto in_number = [&](size_t at) {
    return absl::ascii_isdigit(text[at]) || text[at] == ' ' || text[at] == '-';
  };
  // No card number fits between two bytes this far apart.
  for (size_t end = kFewestCardDigits - 1; end < text.size(); end += kFewestCardDigits) {
    if (!in_number(end)) continue;
    size_t begin = end;
    while (begin > 0 && in_number(begin - 1)) --begin;
    while (end < text.size() && in_number(end)) ++end;
    for (; begin + kFewestCardDigits <= end; ++begin) {
      if (const size_t card_end = CardEnd(text, begin); card_end > 0) {
        spans.push_back({begin, card_end});
        begin = card_end;
      }
    }
  }
}

}  // namespace errsift
