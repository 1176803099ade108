// Small text tools that every part shares. All are safe on any thread.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/string_view.h"

namespace errsift {

// Debian's Abseil has a string_view of its own.
inline absl::string_view ToAbsl(std::string_view text) { return {text.data(), text.size()}; }
inline std::string_view ToStd(absl::string_view text) { return {text.data(), text.size()}; }

// The text as valid UTF-8, with U+FFFD for each faulty sequence.
std::string RepairUtf8(std::string_view text);

// At most `max_bytes` of the text, not ending inside a UTF-8 character.
std::string_view CutUtf8(std::string_view text, size_t max_bytes);

// XXH3-64. Stored ids depend on it, so it never changes.
uint64_t StableHash(std::string_view text);

}  // namespace errsift
