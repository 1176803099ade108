// Undoes the escapes that make one message look like another.
#pragma once

#include <string>
#include <string_view>

namespace errsift {

// Whether the text has a backslash or an ESC. If not, DecodeEscapes would change nothing.
bool HasEscapes(std::string_view text);

// Replaces `out` by the text without ANSI colours and with \uXXXX, \n, \r, \t and \/ decoded,
// however often their backslash was doubled. An escaped quote becomes "'", so that it ends no
// string. Windows paths stay as they are.
void DecodeEscapes(std::string_view text, std::string& out);

}  // namespace errsift
