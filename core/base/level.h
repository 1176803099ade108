// Log levels and their usual spellings.
#pragma once

#include <cstdint>
#include <string_view>

namespace errsift {

// In rising severity. The numbers are stored, and equal those of errsift.v1.Level.
enum class Level : uint8_t { kNone, kTrace, kDebug, kInfo, kWarning, kError, kFatal };

// Reads a level word in any case ("warn", "SEVERE", "crit"). Any other word gives kNone.
Level ParseLevel(std::string_view word);

// "ERROR", "WARNING" and so on; "-" for kNone.
std::string_view LevelName(Level level);

}  // namespace errsift
