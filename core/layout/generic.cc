#include "core/layout/generic.h"

#include <algorithm>

namespace errsift {
namespace {

constexpr int kMostHeaderFields = 12;
constexpr int kMostPrefixFields = 3;
constexpr ptrdiff_t kLongestHeader = 320;

char CloserOf(char c) { return c == '[' ? ']' : c == '(' ? ')' : c == '<' ? '>' : '\0'; }

// Whether a word at the start of a message is plainly its first: no dot or colon marks it as a
// logger, and no separator follows.
bool StartsProse(const char* p) {
  const char* end = scan::FindAny(p, ' ', '.', ':');
  return scan::IsLetter(*p) && (*end == '\n' || (*end == ' ' && scan::IsAlnum(end[1])));
}

bool IsSeparatorWord(std::string_view word) {
  return word == "-" || word == ":" || word == "--" || word == "---" || word == "::" || word == ">";
}

// A word of a sentence, unlike a pid, a host with a number, a dotted name or a TAG.
bool IsProse(std::string_view word) {
  while (word.ends_with(':') || word.ends_with(',') || word.ends_with('.')) word.remove_suffix(1);
  if (word.starts_with('"') || word.starts_with('{')) return true;
  const auto is_letter = [](char c) {
    return scan::IsLetter(c) || static_cast<uint8_t>(c) >= 0x80;
  };
  return std::ranges::all_of(word, is_letter) && !std::ranges::all_of(word, scan::IsUpper);
}

// Whether two colons stand three bytes apart in the first hundred bytes or so. It spares most
// plain lines the search for a time.
bool MayHoldClock(std::string_view line) {
  for (size_t at = 0; at < std::min<size_t>(line.size(), 112); at += 28) {
    uint32_t colons = scan::Mask32(line.data() + at, ':');
    if (line.size() - at < 32) colons &= (1U << (line.size() - at)) - 1;
    if ((colons & colons >> 3) != 0) return true;
  }
  return false;
}

// Walks the fields at the start of a line until it has a time and a level, or meets prose.
class HeaderSearch {
 public:
  HeaderSearch(const char* line, HeaderTools& tools) : line_(line), p_(line), tools_(tools) {}

  bool Run(const PatternTree& patterns, Head& head) {
    for (; field_ < kMostHeaderFields && *p_ != '\n' && p_ - line_ < kLongestHeader; ++field_) {
      if (field_ > 0 && field_ <= kMostPrefixFields && end_ == nullptr &&
          patterns.Match(p_, tools_, head) && head.stamp.has_date &&
          (prose_ == 0 || head.record.level != Level::kNone || AfterGoPrefix())) {
        return true;
      }
      if (TakeTime() || TakeLevel()) {
        if (stamp_.ms != kNoTime && level_ != Level::kNone) break;
      } else if (!SkipField()) {
        break;
      }
    }
    const bool has_time = stamp_.ms != kNoTime;
    const bool has_level = level_ != Level::kNone;
    if (!(has_time && has_level) && !(has_time ? time_stands_alone_ : level_stands_alone_)) {
      return false;
    }
    head.Reset();
    head.layout = nullptr;
    head.stamp = stamp_;
    head.record.level = level_;
    if (closer_ != 0) {  // the rest of "[10:00:00 ERROR cart]"
      if (const char* close = scan::FindAny(end_, closer_); *close != '\n')
        end_ = SkipGap(close + 1);
    }
    head.body = has_time ? SkipHeaderFields(end_, delimiter_) : end_;
    return true;
  }

 private:
  const char* Inside() const { return CloserOf(*p_) != 0 ? scan::SkipSpaces(p_ + 1) : p_; }

  // Go's log puts a program's prefix before its own form of date: "cart: 2026/03/01 10:00:00".
  bool AfterGoPrefix() const { return field_ == 1 && p_[4] == '/' && p_[-2] == ':'; }

  const char* SkipGap(const char* p) {
    if (*p == ':' || *p == ',' || *p == ';') ++p;
    p = scan::SkipSpaces(p);
    if (*p == '|' || *p == '\t') {
      delimiter_ = *p++;
    } else if (*p == '-' && p[1] == ' ') {
      ++p;
    }
    return scan::SkipAll<scan::IsBlank>(p);
  }

  // Moves past a time or level that ends at `end`.
  void Advance(const char* end) {
    if (CloserOf(*p_) != 0) closer_ = CloserOf(*p_);
    if (const char* close = scan::SkipSpaces(end); closer_ != 0 && *close == closer_) {
      end = close + 1;
      closer_ = 0;
    }
    end_ = p_ = SkipGap(end);
  }

  static bool EndsField(char c) {
    return scan::IsSpace(c) || std::string_view("])>|,;:[").contains(c);
  }

  bool TakeTime() {
    if (stamp_.ms != kNoTime && stamp_.has_date && calendar_) return false;
    Stamp stamp;
    const char* start = Inside();
    const char* end = TimeReader::CanStartWith(*start) ? tools_.times.Read(start, stamp) : nullptr;
    const bool calendar = end != nullptr;
    // Long ids look like epochs, so only the years up to 2033 pass.
    if (!calendar && stamp_.ms == kNoTime && *start == '1')
      end = TimeReader::ReadEpoch(start, stamp);
    if (end == nullptr || !EndsField(*end)) return false;
    if (!calendar && level_ != Level::kNone && field_ > level_field_ + 1) return false;
    if (stamp_.ms == kNoTime) {
      time_stands_alone_ = field_ == 0 || ((prose_ == 0 || AfterGoPrefix()) && stamp.has_date);
      stamp_ = stamp;
    } else if (prose_ > 0) {
      return false;
    }
    calendar_ = calendar;
    time_field_ = field_;
    Advance(end);
    return true;
  }

  bool TakeLevel() {
    if (level_ != Level::kNone) return false;
    Level level = Level::kNone;
    const char* start = Inside();
    const char* end = tools_.levels.Read(start, level);
    const bool bracketed = start != p_;
    if (end == nullptr && bracketed && start[1] == CloserOf(*p_) && stamp_.ms != kNoTime) {
      level = tools_.levels.ReadValue({start, 1});
      if (level != Level::kNone && scan::IsUpper(*start)) end = start + 1;
    }
    if (end == nullptr || !EndsField(*end)) return false;
    const bool upper = scan::IsUpper(start[1]);
    const bool closed = bracketed && *scan::SkipSpaces(end) == CloserOf(*p_);
    const bool delimited = *end == '\t' || *scan::SkipSpaces(end) == '|' ||
                           scan::StartsWith(end, "  ") || scan::StartsWith(end, " - ");
    // A word in lower case may start the message: "trace id is missing".
    const std::string_view word(start, end);
    const bool after_time =
        stamp_.ms != kNoTime && prose_ == 0 &&
        (*end == ':' || (field_ == time_field_ + 1 && level >= Level::kDebug && word != "notice"));
    if (!upper && !closed && !delimited && !after_time && field_ > 0) return false;
    level_ = level;
    level_field_ = field_;
    level_stands_alone_ = (upper || closed) && field_ == brackets_;
    Advance(end);
    return true;
  }

  bool SkipField() {
    // After a level, the time must come at once or behind brackets.
    const char closer = CloserOf(*p_);
    if (level_ != Level::kNone && closer == 0) return false;
    const char* end = closer != 0 ? scan::FindClose(p_ + 1, *p_, closer) : nullptr;
    if (end != nullptr && *end != '\n') {
      ++brackets_;
      marked_ = true;
      ++end;
    } else {
      end = scan::FindAny(p_ + 1, ' ', '\t', '|');
      const std::string_view word(p_, end);
      const bool delimited =
          *end == '\t' || *scan::SkipSpaces(end) == '|' || scan::StartsWith(end, " - ");
      marked_ |= std::ranges::all_of(word, scan::IsDigit);
      // One word may be a host or a program. Two need a pid or a thread beside them, or a time
      // before them and no "is" or "to".
      const bool may_be_two = marked_ || (stamp_.ms != kNoTime && word.size() > 2);
      if (!(delimited && end_ != nullptr) && IsProse(word) && ++prose_ > (may_be_two ? 2 : 1))
        return false;
    }
    p_ = SkipGap(end);
    return true;
  }

  const char* const line_;
  const char* p_;
  const char* end_ = nullptr;  // of the last time or level, with the gap after it
  HeaderTools& tools_;
  Stamp stamp_;
  Level level_ = Level::kNone;
  int field_ = 0;
  int time_field_ = 0;
  int level_field_ = 0;
  int prose_ = 0;
  int brackets_ = 0;
  bool marked_ = false;
  bool calendar_ = false;
  bool time_stands_alone_ = false;
  bool level_stands_alone_ = false;
  char closer_ = 0;  // of a bracket that a time or level has left open
  char delimiter_ = 0;
};

// "cart.go:41", "shop::cart" or "com.example.Cart": a place in the source even with no colon after.
bool IsSourcePlace(std::string_view word) {
  if (!scan::IsLetter(word[0])) return false;
  const size_t colon = scan::FindAny(word.data(), ':', ' ') - word.data();
  if (colon >= word.size()) {
    return IsLoggerName(word) && std::ranges::count(word, '.') >= 2;
  }
  const char next = word.data()[colon + 1];
  return next == ':' || (scan::IsDigit(next) && IsLoggerName(word.substr(0, colon)));
}

}  // namespace

bool IsLoggerName(std::string_view word) {
  if (word.empty() || !scan::IsLetter(word[0]) || word.ends_with('.')) return false;
  if (word.ends_with("Exception") || word.ends_with("Error")) return false;
  const uint32_t inside = word.size() >= 32 ? ~0U : (1U << word.size()) - 1;
  return (scan::Mask32(word.data(), '.') & inside) != 0 &&
         (scan::Mask32(word.data(), '=', '(', '"') & inside) == 0;
}

const char* SkipHeaderFields(const char* p, char delimiter) {
  if (delimiter == 0 && StartsProse(p)) return p;
  const char* message = p;
  bool after_word = false;    // which only a separator can show to be a field
  bool after_number = false;  // which a separator or a bracket can
  for (int field = 0; field < kMostHeaderFields && *p != '\n'; ++field) {
    bool is_field = false;
    bool is_last = false;
    const char* end = nullptr;
    if (*p == '[' || (*p == '(' && (field > 0 || scan::StartsWith(scan::FindAny(p, ')'), ") [")))) {
      end = scan::FindClose(p + 1, *p, CloserOf(*p));
      if (after_word || *end == '\n' || p[1] == '{' || p[1] == '"') break;
      end += end[1] == ':' ? 2 : 1;
      if (!scan::IsBlank(*end) && *end != '[' && *end != '|') break;
      is_field = true;
    } else {
      end = scan::FindAny(p + 1, ' ', '\t', delimiter == '|' ? '|' : ' ');
      std::string_view word(p, end);
      if (IsSeparatorWord(word)) {
        is_field = true;
        is_last = field > 0 && word != "---";
      } else if (after_word) {
        break;
      } else if (delimiter != 0 && *scan::SkipSpaces(end) == delimiter) {
        // Before a payload, a lone word is the message.
        const char* next = scan::SkipSpaces(scan::SkipSpaces(end) + 1);
        if (*next == '{' || *scan::FindAny(next, '=', ' ', delimiter) == '=') break;
        is_field = true;
      } else if (std::ranges::all_of(word, scan::IsDigit)) {
        after_number = true;
      } else {
        is_last = word.size() > 1 && word.ends_with(':');
        if (is_last) word.remove_suffix(1);
        const bool padded = scan::StartsWith(end, "   ") && !is_last;
        is_field =
            !after_number && (padded || IsSourcePlace(word) || (is_last && IsLoggerName(word)));
        after_word = !is_field;
      }
    }
    p = scan::SkipSpaces(end);
    if (delimiter != 0 && *p == delimiter) ++p;
    p = scan::SkipAll<scan::IsBlank>(p);
    if (is_field && *p != '\n') {
      message = p;
      after_word = after_number = false;
    }
    if (is_last) break;
  }
  return message;
}

const char* SkipSourceNames(const char* p) {
  for (int word = 0; word < 2; ++word) {
    const char* const end = scan::FindAny(p, ' ', '\t', '{');
    if (*end == '\n' || (word == 0 && IsProse({p, end}))) return nullptr;
    if (*end == '{') return end > p && end[-1] == ':' ? end : nullptr;
    p = scan::SkipAll<scan::IsBlank>(end);
    if (*p == '{') return p;
  }
  return nullptr;
}

bool ReadGenericHeader(std::string_view line, const PatternTree& patterns, HeaderTools& tools,
                       Head& head) {
  const char* p = line.data();
  const bool starts_like_header = scan::IsDigit(p[0]) || CloserOf(p[0]) != 0 || p[0] == '-' ||
                                  (scan::IsUpper(p[0]) && scan::IsUpper(p[1]));
  return (starts_like_header || MayHoldClock(line)) && HeaderSearch(p, tools).Run(patterns, head);
}

}  // namespace errsift
