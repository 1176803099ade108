// Where a secret lies, and what replaces it.
#pragma once

#include <compare>
#include <cstddef>
#include <string_view>

namespace errsift {

inline constexpr std::string_view kRedacted = "<redacted>";

// The bytes [begin, end) of a text.
struct SecretSpan {
  size_t begin = 0;
  size_t end = 0;

  std::string_view In(std::string_view text) const { return text.substr(begin, end - begin); }
  auto operator<=>(const SecretSpan&) const = default;
};

}  // namespace errsift
