#include "core/base/level.h"

#include <array>

namespace errsift {
namespace {

// The first eight letters in lower case, as a number that a switch can compare at once.
constexpr uint64_t LevelKey(std::string_view word) {
  uint64_t key = 0;
  for (const char c : word.substr(0, 8)) key = key << 8 | (static_cast<uint8_t>(c) | 0x20U);
  return key + (word.size() > 8 ? word.size() : 0);
}

}  // namespace

Level ParseLevel(std::string_view word) {
  switch (LevelKey(word)) {
    case LevelKey("trace"):
    case LevelKey("trc"):
    case LevelKey("verbose"):
    case LevelKey("finer"):
    case LevelKey("finest"):
      return Level::kTrace;
    case LevelKey("debug"):
    case LevelKey("dbg"):
    case LevelKey("fine"):
      return Level::kDebug;
    case LevelKey("info"):
    case LevelKey("inf"):
    case LevelKey("information"):
    case LevelKey("notice"):
      return Level::kInfo;
    case LevelKey("warn"):
    case LevelKey("warning"):
    case LevelKey("wrn"):
      return Level::kWarning;
    case LevelKey("error"):
    case LevelKey("err"):
    case LevelKey("severe"):
      return Level::kError;
    case LevelKey("fatal"):
    case LevelKey("ftl"):
    case LevelKey("critical"):
    case LevelKey("crit"):
    case LevelKey("alert"):
    case LevelKey("emerg"):
    case LevelKey("emergency"):
    case LevelKey("panic"):
    case LevelKey("dpanic"):
      return Level::kFatal;
    default:
      return Level::kNone;
  }
}

std::string_view LevelName(Level level) {
  static constexpr std::array<std::string_view, 7> kNames = {"-",       "TRACE", "DEBUG", "INFO",
                                                             "WARNING", "ERROR", "FATAL"};
  return kNames.at(static_cast<size_t>(level));
}

}  // namespace errsift
