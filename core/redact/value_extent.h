// Where the value after a key ends, in text of no known format.
#pragma once

#include <string_view>

#include "core/redact/span.h"

namespace errsift {

struct ValueExtent {
  SecretSpan span;  // without the quotes or brackets; may be empty
  bool enclosed = false;
};

// The value that starts at `at`. It is quoted, at any depth of escaping, or bracketed, or bare. One
// that is never closed runs to the end of the line. A bare one ends at a space, a closing quote or
// the next key, or with `spaces` only at a closing quote or the end of the line.
ValueExtent FindValueExtent(std::string_view text, size_t at, bool spaces);

}  // namespace errsift
