#include "core/extract/code.h"

#include "core/extract/characters.h"
#include "core/extract/lexicon.h"

namespace errsift {
namespace {

bool InKey(char byte) { return IsAlnum(byte) || byte == '_' || byte == '-'; }

// Takes the last word, and the few separators after it, off the text.
std::string_view TakeLastWord(std::string_view& text) {
  constexpr size_t kMostSeparators = 4;
  if (text.ends_with("：")) text.remove_suffix(std::string_view("：").size());
  for (size_t i = 0; i < kMostSeparators && IsOneOf(ByteAt(text, text.size() - 1), " =:\"'([#");
       ++i) {
    text.remove_suffix(1);
  }
  size_t begin = text.size();
  while (InKey(ByteAt(text, begin - 1))) --begin;
  const std::string_view word = text.substr(begin);
  text.remove_suffix(word.size());
  return word;
}

// kCodeKey, kStatusKey or neither, for a value that follows this text.
WordRoles CodeRoleAfter(std::string_view before) {
  if (before.ends_with(" 0.0\" ")) return kStatusKey;  // an access log's "GET / HTTP/1.1" 404
  const bool after_colon = before.ends_with(": ");
  const std::string_view key = TakeLastWord(before);
  if (key.empty()) {
    constexpr size_t kCharacterBytes = 3;
    for (size_t size = 3 * kCharacterBytes; size <= 6 * kCharacterBytes && size <= before.size();
         size += kCharacterBytes) {
      if (const WordRoles roles = ListedRoles(before.substr(before.size() - size))) {
        return roles & (kCodeKey | kStatusKey);
      }
    }
    return 0;
  }
  const WordRoles roles = RolesOfKey(key);
  if ((roles & (kCodeKey | kStatusKey)) == 0) return 0;
  if ((roles & kOutcomeWord) && after_colon) return 0;  // "error: 3 of 5 failed"
  if (IsOneOf(ByteAt(before, before.size() - 1), "?&")) return 0;
  if (before.ends_with(' ') && (ListedRoles(TakeLastWord(before)) & kOtherCodeWord)) return 0;
  return roles & (kCodeKey | kStatusKey);
}

}  // namespace

bool IsCode(std::string_view value) {
  constexpr size_t kLongestCode = 11;  // "-2147024891"; anything longer is an id
  return value.size() <= kLongestCode && HasDigit(value) && std::ranges::all_of(value, InKey) &&
         (!IsLower(value.back()) || value.starts_with("0x"));
}

std::optional<size_t> FindCodeOrdinal(std::string_view shape) {
  std::optional<size_t> status;
  size_t ordinal = 0;
  for (size_t at = shape.find('0'); at != std::string_view::npos; at = shape.find('0', at + 1)) {
    if (InKey(ByteAt(shape, at - 1))) continue;  // the one digit of a name
    const std::string_view after = shape.substr(at + 1);
    if (!after.starts_with(".0") && !after.starts_with(":0")) {
      const WordRoles role = CodeRoleAfter(shape.substr(0, at));
      if (role & kCodeKey) return ordinal;
      if (role != 0 && !status) status = ordinal;
    }
    ++ordinal;
  }
  return status;
}

}  // namespace errsift
