// Protobuf 3.21 checks a string's UTF-8 byte by byte, which costs more than extracting its
// template. Where protobuf is linked statically, the linker's --wrap sends those checks here.
#include <simdjson.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace errsift {
namespace {

bool IsAllAscii(std::string_view text) {
  uint64_t bits = 0;
  if (text.size() < sizeof bits) {
    return std::ranges::all_of(text, [](uint8_t byte) { return byte < 0x80; });
  }
  // The last word overlaps the one before it.
  for (size_t at = 0; at < text.size(); at += sizeof bits) {
    uint64_t word = 0;
    std::memcpy(&word, &text[std::min(at, text.size() - sizeof word)], sizeof word);
    bits |= word;
  }
  return (bits & 0x8080808080808080) == 0;
}

}  // namespace

bool IsValidUtf8ForProtobuf(const char* text, int size) asm("__wrap_" ERRSIFT_PROTOBUF_UTF8_CHECK);

bool IsValidUtf8ForProtobuf(const char* text, int size) {
  // For a shorter string, simdjson's set-up is most of its time.
  constexpr int kLongBytes = 512;
  return (size < kLongBytes && IsAllAscii({text, text + size})) ||
         simdjson::validate_utf8(text, size);
}

}  // namespace errsift
