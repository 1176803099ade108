// Protobuf 3.21 checks a string's UTF-8 byte by byte, which costs more than extracting its
// template. Where protobuf is linked statically, the linker's --wrap sends those checks here.
#include <simdjson.h>

#include <cstdint>
#include <cstring>

namespace errsift {

bool IsValidUtf8ForProtobuf(const char* text, int size) asm("__wrap_" ERRSIFT_PROTOBUF_UTF8_CHECK);

bool IsValidUtf8ForProtobuf(const char* text, int size) {
  // Most strings are short and ASCII, for which simdjson's set-up is most of its time.
  constexpr int kWordBytes = sizeof(uint64_t);
  uint64_t bits = 0;
  const auto add = [&](int at) {
    uint64_t word = 0;
    std::memcpy(&word, text + at, kWordBytes);
    bits |= word;
  };
  if (size < kWordBytes) {
    for (int at = 0; at < size; ++at) bits |= static_cast<uint8_t>(text[at]);
  } else if (size <= 512) {
    for (int at = 0; at < size - kWordBytes; at += kWordBytes) add(at);
    add(size - kWordBytes);
  } else {
    bits = ~bits;
  }
  return (bits & 0x8080808080808080) == 0 || simdjson::validate_utf8(text, size);
}

}  // namespace errsift
