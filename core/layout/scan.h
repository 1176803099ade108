// Small byte scanners for log headers. Each stops at the newline that ends the line, and may load
// up to 32 bytes past it.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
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
constexpr bool IsSpace(char c) { return IsBlank(c) || c == '\n' || c == '\r'; }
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

// Bit i says whether p[i] is one of `bytes`, for 32 bytes. Headers are too short to repay a call
// through Highway's dispatch, so this is inline, with the instructions that every x86-64 has.
template <typename... Bytes>
uint32_t Mask32(const char* p, Bytes... bytes) {
#ifdef __SSE2__
  const auto half = [&](const char* at) {
    const __m128i text = _mm_loadu_si128(reinterpret_cast<const __m128i*>(at));
    return static_cast<uint32_t>(
        _mm_movemask_epi8((_mm_cmpeq_epi8(text, _mm_set1_epi8(bytes)) | ...)));
  };
  return half(p) | half(p + 16) << 16;
#else
  uint32_t mask = 0;
  for (int i = 0; i < 32; ++i) mask |= static_cast<uint32_t>(((p[i] == bytes) || ...)) << i;
  return mask;
#endif
}

// The first of `bytes`, or the line's end.
template <typename... Bytes>
const char* FindAny(const char* p, Bytes... bytes) {
  for (;; p += 32) {
    if (const uint32_t mask = Mask32(p, '\n', bytes...)) return p + std::countr_zero(mask);
  }
}

// The `close` that ends a bracket whose content starts at `p`, or the line's end.
inline const char* FindClose(const char* p, char open, char close) {
  for (int depth = 0;; ++p) {
    p = FindAny(p, open, close);
    if (*p == '\n') return p;
    depth += *p == open ? 1 : -1;
    if (depth < 0) return p;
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

inline bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace errsift::scan
