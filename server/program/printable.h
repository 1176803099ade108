// Makes any bytes safe to show on a terminal.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace errsift {

// Valid UTF-8 on one line, with control characters and direction overrides written as escapes.
std::string Printable(std::string_view text);

// The same, but keeps tabs and newlines, and puts `indent` after each newline.
std::string PrintableLines(std::string_view text, std::string_view indent);

// Printable text, cut with "…" if it would take more than `columns`.
std::string FitToColumns(std::string_view printable, size_t columns);

}  // namespace errsift
