// Questions about single characters, with a quick answer for ASCII.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace errsift {

constexpr bool IsAscii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }
constexpr bool IsDigit(char byte) { return byte >= '0' && byte <= '9'; }
constexpr bool IsLower(char byte) { return byte >= 'a' && byte <= 'z'; }
constexpr bool IsUpper(char byte) { return byte >= 'A' && byte <= 'Z'; }
constexpr bool IsLetter(char byte) { return IsLower(byte) || IsUpper(byte); }
constexpr bool IsAlnum(char byte) { return IsLetter(byte) || IsDigit(byte); }
constexpr bool IsBlank(char byte) {
  return static_cast<unsigned char>(byte) <= ' ' || byte == 0x7F;
}

// Unrolled, a literal list of bytes compiles to a bit test.
template <size_t kSize>
[[gnu::always_inline]] constexpr bool IsOneOf(char byte, const char (&bytes)[kSize]) {
  return [&]<size_t... kAt>(std::index_sequence<kAt...>) __attribute__((always_inline)) {
    return ((byte == bytes[kAt]) || ...);
  }(std::make_index_sequence<kSize - 1>());
}

inline bool HasDigit(std::string_view text) { return std::ranges::any_of(text, IsDigit); }

// The byte at `at`, or NUL outside the text. An index that went below zero is outside too.
constexpr char ByteAt(std::string_view text, size_t at) {
  return at < text.size() ? text[at] : '\0';
}

std::string_view TrimBlanks(std::string_view text);

enum class Script {
  kNone,      // punctuation, a symbol or a faulty byte
  kSpaced,    // a letter, mark or digit of a script that puts spaces between words
  kUnspaced,  // Chinese, Japanese or Thai
};

struct Character {
  char32_t code;
  size_t size;  // in bytes, at least 1
};

// The text must not be empty. A faulty sequence reads as U+FFFD.
Character FirstCharacter(std::string_view text);
Script ScriptOf(char32_t code);
bool StartsWithCapital(std::string_view text);
void AppendCharacter(char32_t code, std::string& out);
std::string LowerCase(std::string_view text);

}  // namespace errsift
