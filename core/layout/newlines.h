// Finds newlines with the widest SIMD that the processor has.
#pragma once

#include <cstddef>
#include <cstdint>

namespace errsift {

struct NewlineCount {
  size_t count = 0;
  bool control = false;  // the text holds an escape, a carriage return or a NUL
};

// Writes to `out` the offset after each newline of text[from, to). `from` is a multiple of 64, 63
// readable bytes follow `to`, and `out` has room for to - from + 2 offsets.
NewlineCount FindNewlines(const char* text, size_t from, size_t to, uint32_t* out);

}  // namespace errsift
