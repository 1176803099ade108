// Frees an outcome that is written in one run with a digit, and so would be masked with it:
// "task-7-timeout" becomes "task-7:timeout", and "Base64DecodeError" becomes "Base64:DecodeError".
// The joint is no blank, so that redaction still takes the whole for one value.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace errsift {

// `ends` are the ShapeScanner's wordy_ends of the message. Returns false, and leaves `out`
// undefined, if none of them ends an outcome.
bool FreeGluedOutcomes(std::string_view message, std::span<const uint32_t> ends, std::string& out);

}  // namespace errsift
