// Reads quoted text, 64 bytes at a time. The escape is a backslash in JSON and logfmt, and a quote
// in CSV. A message that holds JSON has one every few bytes, which is slow for a parser that stops
// at each. All text is followed by kPadding readable bytes.
#pragma once

#include <string_view>

namespace errsift {

// The place of the first quote that is not escaped, or npos.
size_t FindClosingQuote(std::string_view text, char escape);

// Undoes the escapes of a quote, a slash, a backslash, n, r and t, and returns the end of the
// result; null if there is any other. `out` has room for the text and 2 * kPadding more.
char* UnescapeSimply(std::string_view text, char escape, char* out);

}  // namespace errsift
