#include "core/layout/level_words.h"

#include <algorithm>
#include <charconv>

#include "absl/strings/match.h"
#include "core/base/text.h"

namespace errsift {
namespace {

Level LevelOfWord(std::string_view word) {
  static constexpr std::pair<std::string_view, Level> kShortened[] = {
      {"trac", Level::kTrace}, {"trce", Level::kTrace}, {"vrb", Level::kTrace},
      {"debu", Level::kDebug}, {"dbug", Level::kDebug}, {"erro", Level::kError},
      {"eror", Level::kError}, {"fata", Level::kFatal}, {"pani", Level::kFatal}};
  const Level level = ParseLevel(word);
  if (level != Level::kNone || word.size() > 4) return level;
  for (const auto& [name, meaning] : kShortened) {
    if (absl::EqualsIgnoreCase(ToAbsl(word), ToAbsl(name))) return meaning;
  }
  return Level::kNone;
}

Level LevelOfNumber(int number) {
  if (number < 0) return Level::kNone;
  if (number <= 7) return SyslogLevel(number);
  if (number < 100) {  // pino and bunyan count in tens from trace
    return static_cast<Level>(std::clamp(number / 10, 1, 6));
  }
  // Monolog counts in hundreds from debug.
  return number < 1000 ? static_cast<Level>(std::min(number / 100 + 1, 6)) : Level::kNone;
}

}  // namespace

Level SyslogLevel(int severity) {
  static constexpr std::array kLevels = {Level::kFatal, Level::kFatal,   Level::kFatal,
                                         Level::kError, Level::kWarning, Level::kInfo,
                                         Level::kInfo,  Level::kDebug};
  return kLevels.at(severity);
}

const char* LevelReader::ReadNew(const char* p, uint64_t word, int size, Level& level) {
  const char* end = scan::SkipAll<scan::IsLetter>(p);
  const Level found = LevelOfWord({p, end});
  if (size < 8) known_[Slot(word)] = word | static_cast<uint64_t>(found) << 56;
  if (found == Level::kNone || scan::IsDigit(*end) || *end == '_') return nullptr;
  level = found;
  return end;
}

Level LevelReader::ReadValue(std::string_view value) {
  value = scan::Trim(value);
  if (value.empty()) return Level::kNone;
  const char* const end = value.data() + value.size();
  if (int number = 0; std::from_chars(value.data(), end, number).ptr == end) {
    return LevelOfNumber(number);
  }
  if (value.size() == 1) {
    const size_t initial = std::string_view("TDIWEF").find(value[0]);
    return initial == std::string_view::npos ? Level::kNone : static_cast<Level>(initial + 1);
  }
  std::array<char, 32> line;
  line.fill('\n');
  value.copy(line.data(), 16);
  Level level = Level::kNone;
  if (Read(line.data(), level) != nullptr) return level;
  // Words that are levels only where a level is certain to stand.
  for (const char* word : {"informational", "success", "log", "note", "http", "config", "silly"}) {
    if (absl::EqualsIgnoreCase(ToAbsl(value), word)) return Level::kInfo;
  }
  return level;
}

}  // namespace errsift
