// Tells a value from a word by its looks alone.
#pragma once

#include <string_view>

namespace errsift {

// What makes the word a value, such as "path", or nothing. A word is a value if it
// - holds a digit, unless it names an exception;
// - is a URL, a path, an e-mail address, or a host or file name with a listed ending;
// - is true or false, or the long name of a day or a month;
// - is random letters: seven or more of a-f, or a string that no one could pronounce.
std::string_view WhyValue(std::string_view word);

}  // namespace errsift
