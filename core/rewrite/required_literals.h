// The literals without which a regex cannot match, from RE2's own analysis of the pattern.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace errsift {

// Any text that the valid UTF-8 `pattern` matches holds, ignoring ASCII case, at least one literal
// of every set returned, or else one of kAsciiLookalikes. The set of longest literals comes first.
std::vector<std::vector<std::string>> RequiredLiterals(std::string_view pattern);

// The Kelvin sign and the long s, which RE2 folds to "k" and "s".
inline constexpr std::string_view kAsciiLookalikes[] = {"\u212A", "\u017F"};

}  // namespace errsift
