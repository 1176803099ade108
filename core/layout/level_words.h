// Reads levels as loggers abbreviate and number them.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/base/level.h"
#include "core/layout/scan.h"

namespace errsift {

// The level of a syslog severity, 0 to 7.
Level SyslogLevel(int severity);

// For one thread. It remembers the words it has seen.
class LevelReader {
 public:
  // Reads the word at `p`, in a line that ends with a newline and padding. Returns its end, or
  // null if it is no level.
  const char* Read(const char* p, Level& level) {
    const uint64_t bytes = scan::Load8(p);
    const int size = scan::CountLeading(scan::Letters(bytes));
    const uint64_t word = bytes & scan::FirstBytes(size);
    const uint64_t known = known_[Slot(word)];
    if ((known & scan::FirstBytes(7)) != word) return ReadNew(p, word, size, level);
    if (known >> 56 == 0 || scan::IsDigit(p[size]) || p[size] == '_') return nullptr;
    level = static_cast<Level>(known >> 56);
    return p + size;
  }

  // Reads a field that is meant to be a level: a word, an initial or a number.
  Level ReadValue(std::string_view value);

 private:
  static size_t Slot(uint64_t word) { return word * 0x9E3779B97F4A7C15 >> 56; }
  const char* ReadNew(const char* p, uint64_t word, int size, Level& level);

  std::array<uint64_t, 256> known_{};  // up to seven letters, then the level
};

}  // namespace errsift
