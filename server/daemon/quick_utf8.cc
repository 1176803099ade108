// Protobuf 3.21 checks a string's UTF-8 byte by byte, which costs more than extracting its
// template. Where protobuf is linked statically, the linker's --wrap sends those checks here.
#include <simdjson.h>

namespace errsift {

bool IsValidUtf8ForProtobuf(const char* text, int size) asm("__wrap_" ERRSIFT_PROTOBUF_UTF8_CHECK);

bool IsValidUtf8ForProtobuf(const char* text, int size) {
  return simdjson::validate_utf8(text, size);
}

}  // namespace errsift
