// Small byte scanners for log headers. Each stops at the newline that ends the line, and may load
// from the padding after it.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace errsift::scan {

static_assert(std::endian::native == std::endian::little);

constexpr bool IsDigit(char c) { return static_cast<unsigned char>(c - '0') < 10; }
constexpr bool IsUpper(char c) { return static_cast<unsigned char>(c - 'A') < 26; }
constexpr bool IsLower(char c) { return static_cast<unsigned char>(c - 'a') < 26; }
constexpr bool IsLetter(char c) { return IsLower(static_cast<char>(c | 0x20)); }
constexpr bool IsAlnum(char c) { return IsLetter(c) || IsDigit(c); }
constexpr bool IsBlank(char c) { return c == ' ' || c == '\t'; }
constexpr bool IsSpace(char c) {
  return static_cast<unsigned char>(c) <= ' ' && (IsBlank(c) || c == '\n' || c == '\r');
}
constexpr bool IsNameByte(char c) { return IsAlnum(c) || c == '_' || c == '-' || c == '.'; }

template <auto predicate>
const char* SkipAll(const char* p) {
  while (predicate(*p)) ++p;
  return p;
}

inline const char* SkipSpaces(const char* p) {
  while (*p == ' ') ++p;
  return p;
}

inline uint64_t Load8(const char* p) {
  uint64_t bytes = 0;
  std::memcpy(&bytes, p, sizeof bytes);
  return bytes;
}

// Selects the first `count` bytes of a Load8.
constexpr uint64_t FirstBytes(size_t count) {
  return count >= 8 ? ~uint64_t{0} : (uint64_t{1} << (8 * count)) - 1;
}

// Bit 7 of each byte of a Load8 that lies between the ASCII characters `least` and `most`.
constexpr uint64_t kHighBits = 0x8080808080808080;
constexpr uint64_t InRange(uint64_t bytes, char least, char most) {
  constexpr uint64_t kOnes = kHighBits >> 7;
  const uint64_t low = bytes & ~kHighBits;
  return (low + kOnes * (0x80 - least)) & ~(low + kOnes * (0x7F - most)) & ~bytes & kHighBits;
}
constexpr uint64_t Digits(uint64_t bytes) { return InRange(bytes, '0', '9'); }
constexpr uint64_t Letters(uint64_t bytes) { return InRange(bytes | kHighBits >> 2, 'a', 'z'); }

// How many of the first bytes are marked.
constexpr int CountLeading(uint64_t marks) { return std::countr_zero(~marks & kHighBits) / 8; }

inline const char* SkipDigits(const char* p) {
  const int count = CountLeading(Digits(Load8(p)));
  return count < 8 ? p + count : SkipAll<IsDigit>(p + 8);
}

// Headers are too short to repay a call to a Highway kernel, so they are scanned inline,
// with the 16-byte vectors that every processor has.
using Bytes16 = signed char __attribute__((vector_size(16)));

inline Bytes16 Load16(const char* p) {
  Bytes16 bytes;
  std::memcpy(&bytes, p, sizeof bytes);
  return bytes;
}

inline Bytes16 DigitBytes(Bytes16 bytes) { return (bytes > '/') & (bytes < ':'); }

// One bit for each byte of a comparison.
inline uint32_t Bits(Bytes16 matches) {
#ifdef __SSE2__
  return _mm_movemask_epi8(std::bit_cast<__m128i>(matches));
#else
  uint32_t bits = 0;
  for (int i = 0; i < 16; ++i) bits |= static_cast<uint32_t>(matches[i] & 1) << i;
  return bits;
#endif
}

// Bit i says whether p[i] is one of `bytes`, for 32 bytes.
template <typename... Bytes>
[[gnu::always_inline]] inline uint32_t Mask32(const char* p, Bytes... bytes) {
  const Bytes16 low = Load16(p);
  const Bytes16 high = Load16(p + 16);
  return Bits(((low == static_cast<signed char>(bytes)) | ...)) |
         Bits(((high == static_cast<signed char>(bytes)) | ...)) << 16;
}

// The first of `bytes`, or the line's end.
template <typename... Bytes>
[[gnu::always_inline]] inline const char* FindAny(const char* p, Bytes... bytes) {
  for (;; p += 32) {
    if (const uint32_t mask = Mask32(p, '\n', bytes...)) return p + std::countr_zero(mask);
  }
}

// The `close` that ends a bracket whose content starts at `p`, or the line's end.
inline const char* FindClose(const char* p, char open, char close) {
  for (int depth = 0;; ++p) {
    p = FindAny(p, open, close);
    if (*p == open) {
      ++depth;
    } else if (*p == '\n' || depth-- == 0) {
      return p;
    }
  }
}

// `prefix` has no newline and at most 32 bytes.
inline bool StartsWith(const char* p, std::string_view prefix) {
  return std::memcmp(p, prefix.data(), prefix.size()) == 0;
}

inline std::string_view TrimLeft(std::string_view text) {
  while (!text.empty() && IsSpace(text.front())) text.remove_prefix(1);
  return text;
}

inline std::string_view TrimRight(std::string_view text) {
  while (!text.empty() && IsSpace(text.back())) text.remove_suffix(1);
  return text;
}

inline std::string_view Trim(std::string_view text) { return TrimLeft(TrimRight(text)); }

inline bool LiesWithin(std::string_view part, std::string_view text) {
  const std::less_equal<const char*> ordered;
  return ordered(text.data(), part.data()) && ordered(part.data(), text.data() + text.size());
}

}  // namespace errsift::scan
