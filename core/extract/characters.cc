#include "core/extract/characters.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <cstdint>

namespace errsift {

std::string_view TrimBlanks(std::string_view text) {
  while (!text.empty() && IsBlank(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsBlank(text.back())) text.remove_suffix(1);
  return text;
}

Character FirstCharacter(std::string_view text) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  const auto available = static_cast<int32_t>(std::min<size_t>(text.size(), U8_MAX_LENGTH));
  int32_t size = 0;
  UChar32 code = 0;
  U8_NEXT_OR_FFFD(bytes, size, available, code);
  return {static_cast<char32_t>(code), static_cast<size_t>(size)};
}

Script ScriptOf(char32_t code) {
  if (code >= 0x4E00 && code <= 0x9FFF) return Script::kUnspaced;
  if ((U_GET_GC_MASK(code) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_ND_MASK)) == 0) return Script::kNone;
  const bool unspaced = (code >= 0x0E00 && code <= 0x0EFF) || (code >= 0x3000 && code <= 0x30FF) ||
                        (code >= 0x3400 && code <= 0x4DBF) || (code >= 0xF900 && code <= 0xFAFF) ||
                        (code >= 0x20000 && code <= 0x3FFFF);
  return unspaced ? Script::kUnspaced : Script::kSpaced;
}

bool StartsWithCapital(std::string_view text) {
  if (text.empty() || IsAscii(text[0])) return IsUpper(ByteAt(text, 0));
  return u_isupper(static_cast<UChar32>(FirstCharacter(text).code)) != 0;
}

void AppendCharacter(char32_t code, std::string& out) {
  uint8_t bytes[U8_MAX_LENGTH];
  size_t size = 0;
  U8_APPEND_UNSAFE(bytes, size, code);
  out.append(reinterpret_cast<const char*>(bytes), size);
}

std::string LowerCase(std::string_view text) {
  std::string lower;
  while (!text.empty()) {
    const Character character = FirstCharacter(text);
    AppendCharacter(u_tolower(static_cast<UChar32>(character.code)), lower);
    text.remove_prefix(character.size);
  }
  return lower;
}

}  // namespace errsift
