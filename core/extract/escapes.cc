#include "core/extract/escapes.h"

#include <unicode/utf16.h>

#include <charconv>
#include <cstdint>
#include <optional>

#include "core/extract/characters.h"

namespace errsift {
namespace {

constexpr char kEsc = '\x1B';

std::string_view WithoutBackslashes(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of('\\'), text.size()));
}

// Takes "[1;33m" or the like off the text that follows an ESC.
void SkipControlSequence(std::string_view& text) {
  if (text.starts_with("(B")) return text.remove_prefix(2);  // tput sgr0
  if (text.starts_with(']')) {                               // a hyperlink or a title
    const size_t end = text.find_first_of("\a\x1B\n");
    if (end == std::string_view::npos) return;
    return text.remove_prefix(end + (text.substr(end).starts_with("\x1B\\") ? 2 : 1));
  }
  if (!text.starts_with('[')) return;
  size_t size = 1;
  while (ByteAt(text, size) >= '0' && ByteAt(text, size) <= '?') ++size;
  text.remove_prefix(size + (IsLetter(ByteAt(text, size)) ? 1 : 0));
}

// Takes "u00e9" or the like off the text.
std::optional<char32_t> TakeHex(std::string_view& text, char letter, size_t digits) {
  uint32_t number = 0;
  const size_t size = 1 + digits;
  if (text.size() < size || text[0] != letter ||
      std::from_chars(text.data() + 1, text.data() + size, number, 16).ptr != text.data() + size) {
    return std::nullopt;
  }
  text.remove_prefix(size);
  return number;
}

std::optional<char32_t> TakeCodeUnit(std::string_view& text) { return TakeHex(text, 'u', 4); }

// Takes a letter that is spelled in UTF-8 bytes, as in "xc3\xa9". Other bytes are binary data.
std::optional<char32_t> TakeByteLetter(std::string_view& text) {
  std::string bytes;
  std::string_view rest = text;
  while (const std::optional<char32_t> byte =
             bytes.size() < 3 ? TakeHex(rest, 'x', 2) : std::nullopt) {
    bytes += static_cast<char>(*byte);
    const char32_t code = FirstCharacter(bytes).code;
    if (code < 0x80) break;
    if (ScriptOf(code) != Script::kNone) {
      text = rest;
      return code;
    }
    if (!rest.starts_with('\\')) break;
    rest = WithoutBackslashes(rest);
  }
  return std::nullopt;
}

// Takes an escaped character off the text that follows a backslash.
std::optional<char32_t> TakeEscaped(std::string_view& text) {
  if (const std::optional<char32_t> unit = TakeCodeUnit(text)) {
    if (!U16_IS_SURROGATE(*unit)) return *unit == '"' ? U'\'' : *unit;
    std::string_view rest = WithoutBackslashes(text);
    const std::optional<char32_t> trail = TakeCodeUnit(rest);
    if (!trail || !U16_IS_LEAD(*unit) || !U16_IS_TRAIL(*trail)) return U'\uFFFD';
    text = rest;
    return U16_GET_SUPPLEMENTARY(*unit, *trail);
  }
  if (const std::optional<char32_t> code =
          text.starts_with("U0001") ? TakeHex(text, 'U', 8) : TakeByteLetter(text)) {
    return code;
  }
  for (const std::string_view spelling : {"033[", "x1b[", "x1B[", "e["}) {
    if (!text.starts_with(spelling)) continue;
    text.remove_prefix(spelling.size() - 1);
    return kEsc;
  }
  constexpr std::string_view kWritten = "nrt/\"'";
  constexpr std::string_view kMeant = "\n\r\t/''";
  const size_t which = kWritten.find(ByteAt(text, 0));
  if (which == std::string_view::npos) return std::nullopt;
  text.remove_prefix(1);
  return kMeant[which];
}

bool EndsWithDrive(std::string_view text) {
  return text.ends_with(':') && IsLetter(ByteAt(text, text.size() - 2)) &&
         !IsAlnum(ByteAt(text, text.size() - 3));
}

bool StartsSharePath(std::string_view before, std::string_view text) {
  return text.starts_with("\\\\") && IsAlnum(ByteAt(text, 2)) && IsLetter(ByteAt(text, 3)) &&
         IsBlank(ByteAt(before, before.size() - 1)) &&
         !(text[2] == 'u' && HasDigit(text.substr(2, 5)));
}

}  // namespace

bool HasEscapes(std::string_view text) { return text.contains('\\') || text.contains(kEsc); }

void DecodeEscapes(std::string_view text, std::string& out) {
  out.clear();
  bool in_escaped_lines = false;
  const auto copy_while = [&](auto wanted) {
    const size_t size = std::find_if_not(text.begin() + 1, text.end(), wanted) - text.begin();
    out.append(text.substr(0, size));
    text.remove_prefix(size);
  };
  while (!text.empty()) {
    if (text[0] == kEsc) {
      text.remove_prefix(1);
      SkipControlSequence(text);
    } else if (text[0] != '\\') {
      // What follows a quoted stack trace is not part of its last frame.
      if (text[0] == '"' && in_escaped_lines) out += '\n';
      if (text[0] == '"') in_escaped_lines = false;
      copy_while([&](char byte) {
        return byte != '\\' && byte != kEsc && (byte != '"' || !in_escaped_lines);
      });
    } else if (EndsWithDrive(out) || StartsSharePath(out, text)) {
      copy_while([](char byte) { return !IsBlank(byte) && !IsOneOf(byte, "\"':)"); });
    } else if (std::string_view rest = WithoutBackslashes(text);
               const auto code = TakeEscaped(rest)) {
      text = rest;
      in_escaped_lines |= *code == '\n';
      *code == kEsc ? SkipControlSequence(text) : AppendCharacter(*code, out);
    } else {
      copy_while([](char byte) { return byte == '\\'; });
      // The "\t" in "HKLM\System\tcp" is no tab.
      while (IsLetter(ByteAt(text, 0))) {
        copy_while([](char byte) { return IsAlnum(byte) || IsOneOf(byte, "_-."); });
        if (!text.starts_with('\\') || !IsLetter(ByteAt(text, 1)) || !IsLower(ByteAt(text, 2)) ||
            text[1] == 'u')
          break;
        copy_while([](char) { return false; });
      }
    }
  }
}

}  // namespace errsift
