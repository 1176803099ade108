// Finds a message's status or error code.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace errsift {

// Whether a value that stands where codes do looks like one: "503", "-9", "0x80070005", "E11000".
bool IsCode(std::string_view value);

// Which of a shape's values, counting from 0, is its error code, or else its status.
std::optional<size_t> FindCodeOrdinal(std::string_view shape);

}  // namespace errsift
