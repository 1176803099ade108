// The reading of a header that no pattern describes: a time or a level near the start of the line,
// among fields that do not read as prose. Every line ends with a newline and padding.
#pragma once

#include <string_view>

#include "core/layout/pattern.h"

namespace errsift {

// Sets all of `head` but its layout, and that too where one of `patterns` matches after a prefix
// such as a file name. On failure `head` holds rubbish.
bool ReadGenericHeader(std::string_view line, const PatternTree& patterns, HeaderTools& tools,
                       Head& head);

// Skips the threads, loggers and source lines that follow a time and level, and never the whole
// message. `delimiter` is the tab or bar that has parted the header's fields so far, or 0.
const char* SkipHeaderFields(const char* p, char delimiter);

// The brace after one or two names such as "cart-5f7 cart" or "app.log:", or null. Shippers, stern
// and grep put them before a line of JSON.
const char* SkipSourceNames(const char* p);

// "com.example.Cart" or "cart.go", but not "java.io.IOException", which belongs to the message.
bool IsLoggerName(std::string_view word);

}  // namespace errsift
