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
  if (!text.starts_with('[')) return;
  size_t size = 1;
  while (ByteAt(text, size) >= '0' && ByteAt(text, size) <= '?') ++size;
  text.remove_prefix(size + (IsLetter(ByteAt(text, size)) ? 1 : 0));
}

// Takes "u00e9" off the text.
std::optional<char32_t> TakeCodeUnit(std::string_view& text) {
  constexpr size_t kSize = 5;
  uint32_t unit = 0;
  if (text.size() < kSize || text[0] != 'u' ||
      std::from_chars(text.data() + 1, text.data() + kSize, unit, 16).ptr != text.data() + kSize) {
    return std::nullopt;
  }
  text.remove_prefix(kSize);
  return unit;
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

bool HasEscapes(std::string_view text) {
  return text.find('\\') != std::string_view::npos || text.find(kEsc) != std::string_view::npos;
}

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
    }
  }
}

}  // namespace errsift
