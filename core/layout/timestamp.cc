#include "core/layout/timestamp.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "core/layout/scan.h"

namespace errsift {
namespace {

using scan::IsDigit;

constexpr int64_t kMinuteMs = 60'000;
constexpr int64_t kDayMs = 24 * 60 * kMinuteMs;

// How far a date with no year, and a time with no date, may lie after now: clocks and zones differ.
constexpr int kDaysAhead = 2;
constexpr int64_t kClockAheadMs = 60 * kMinuteMs;

constexpr std::array<std::string_view, 12> kMonths = {
    "January", "February", "March",     "April",   "May",      "June",
    "July",    "August",   "September", "October", "November", "December"};
constexpr std::array<std::string_view, 7> kWeekdays = {
    "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};

// Web consoles put the first between date and clock, and newer locales the second before AM or PM.
constexpr const char* kNoBreakSpace = "\xC2\xA0";
constexpr std::string_view kNarrowSpace = "\xE2\x80\xAF";

// An optional<int> would do, but returning one stalls the processor for 5 ns a line.
constexpr int kNoOffset = std::numeric_limits<int>::min();

struct ZoneName {
  std::string_view name;
  int minutes;  // kNoOffset: the name stands for several zones
};
constexpr ZoneName kZoneNames[] = {
    {"UTC", 0},         {"GMT", 0},        {"WET", 0},    {"WEST", 60},  {"BST", 60},
    {"CET", 60},        {"CEST", 120},     {"EET", 120},  {"EEST", 180}, {"MSK", 180},
    {"HKT", 480},       {"SGT", 480},      {"JST", 540},  {"KST", 540},  {"AEST", 600},
    {"AEDT", 660},      {"NZST", 720},     {"NZDT", 780}, {"EST", -300}, {"EDT", -240},
    {"CDT", -300},      {"MST", -420},     {"MDT", -360}, {"PST", -480}, {"PDT", -420},
    {"CST", kNoOffset}, {"IST", kNoOffset}};

// The 1-based place in `names` of the word at `p`, which may be cut to three letters; else 0.
template <size_t size>
int TakeCalendarName(const char*& p, const std::array<std::string_view, size>& names) {
  if (!scan::IsUpper(*p)) return 0;
  const uint64_t first = (scan::Load8(p) | 0x202000) & scan::FirstBytes(3);
  for (size_t i = 0; i < size; ++i) {
    const std::string_view name = names[i];
    if (first != static_cast<uint64_t>(name[0] | name[1] << 8 | name[2] << 16)) continue;
    const size_t length = scan::StartsWith(p, name) ? name.size() : 3;
    if (scan::IsLetter(p[length])) return 0;
    p += length;
    return static_cast<int>(i) + 1;
  }
  return 0;
}

struct Digits {
  int value = 0;
  int count = 0;
};

Digits TakeDigits(const char*& p, int most = 9) {
  Digits digits;
  for (; digits.count < most && IsDigit(*p); ++digits.count) {
    digits.value = digits.value * 10 + (*p++ - '0');
  }
  return digits;
}

int TwoDigits(const char* p) { return (p[0] - '0') * 10 + (p[1] - '0'); }

bool TakeByte(const char*& p, char c) {
  if (*p != c) return false;
  ++p;
  return true;
}

int FullYear(Digits year) {
  if (year.count == 4) return year.value >= 1970 ? year.value : -1;
  return year.count == 2 ? year.value + (year.value < 70 ? 2000 : 1900) : -1;
}

// The milliseconds of the fraction whose digits start at `p`.
inline int TakeFraction(const char*& p) {
  if (IsDigit(p[0]) && IsDigit(p[1]) && IsDigit(p[2])) {
    const int ms = TwoDigits(p) * 10 + (p[2] - '0');
    p += 3;
    if (IsDigit(*p)) p = scan::SkipDigits(p);
    return ms;
  }
  const Digits digits = TakeDigits(p);
  return digits.value * (digits.count == 1 ? 100 : 10);
}

// "+08:00", "-0500" or "+03", in minutes.
int TakeOffset(const char*& p, bool after_space) {
  if ((*p != '+' && *p != '-') || !IsDigit(p[1]) || !IsDigit(p[2])) return kNoOffset;
  const char* end = p + 3;
  const char* minutes = end + (*end == ':');
  int offset = TwoDigits(p + 1) * 60;
  if (IsDigit(minutes[0]) && IsDigit(minutes[1])) {
    if (TwoDigits(minutes) % 15 != 0) return kNoOffset;
    offset += TwoDigits(minutes);
    end = minutes + 2;
  } else if (after_space && scan::IsLetter(*scan::SkipSpaces(end))) {
    return kNoOffset;  // a message that starts with a signed number
  }
  if (offset > 14 * 60 || scan::IsAlnum(*end)) return kNoOffset;
  return *std::exchange(p, end) == '-' ? -offset : offset;
}

int TakeZone(const char*& p) {
  if (*p == 'Z' && !scan::IsAlnum(p[1])) {
    ++p;
    return 0;
  }
  if (*p != ' ') return TakeOffset(p, false);
  const char* word = p + 1;
  if (const int offset = TakeOffset(word, true); offset != kNoOffset) {
    p = word;
    return offset;
  }
  const std::string_view name(word, scan::SkipAll<scan::IsAlnum>(word));
  for (const ZoneName& zone : kZoneNames) {
    if (zone.name != name) continue;
    p = word + name.size();
    const int offset = TakeOffset(p, false);  // "GMT+0100"
    return offset != kNoOffset ? offset : zone.minutes;
  }
  return kNoOffset;
}

// Whether a zone, AM or PM may follow. It has no branch on the next word, which is mostly a level.
inline bool MayHaveSuffix(const char* p) {
  if (*p != ' ') return *p == 'Z' || *p == '+' || *p == '-' || *p == kNarrowSpace[0];
  const int letters = scan::CountLeading(scan::InRange(scan::Load8(p + 1), 'A', 'Z'));
  const char last = p[letters];
  const int named = (last == 'T') | (last == 'C') | (last == 'K') | (last == 'M');
  return (named | (((p[1] == '+') | (p[1] == '-')) & IsDigit(p[2]))) != 0;
}

// The seconds of the day in the bytes "HH:MM:SS", or -1.
inline int UsualClock(uint64_t bytes) {
  constexpr uint64_t kZeros = 0x30303A30303A3030;       // "00:00:00"
  constexpr uint64_t kToOverflow = 0x767A7F767A7F767D;  // sets bit 7 of a byte above "29:59:59"
  const uint64_t digits = bytes ^ kZeros;
  if (((digits + kToOverflow) | digits) & 0x8080808080808080) return -1;
  const uint64_t pairs = digits * 10 + (digits >> 8);
  const auto pair = [&](int at) { return static_cast<int>(pairs >> (8 * at) & 0xFF); };
  return pair(0) < 24 ? pair(0) * 3600 + pair(3) * 60 + pair(6) : -1;
}

inline uint64_t WithColons(uint64_t compact) {
  return (compact & 0xFFFF) | (compact & 0xFFFF0000) << 8 | (compact & 0xFFFF00000000) << 16 |
         0x3A00003A0000;
}

// The forms that are only safe to take for a clock after a date: "9:05:07", "09.05.07", "090507",
// and after a year, "09:05".
int TakeOtherClock(const char*& p, bool compact, bool has_year) {
  Digits hour;
  Digits minute;
  Digits second;
  if (compact && scan::SkipDigits(p) == p + 6) {
    hour.value = TwoDigits(p);
    minute.value = TwoDigits(p + 2);
    second.value = TwoDigits(p + 4);
    p += 6;
  } else {
    hour = TakeDigits(p);
    const char separator = *p;
    const bool colon = separator == ':';
    if (!colon && (!has_year || (separator != '.' && separator != '-'))) return -1;
    minute = TakeDigits(++p);
    if (hour.count == 0 || hour.count > 2 || minute.count == 0 || minute.count > 2) return -1;
    if (*p == separator && IsDigit(p[1])) {
      second = TakeDigits(++p);
    } else if (!colon || !has_year) {
      return -1;
    }
  }
  if (hour.value > 23 || minute.value > 59 || second.value > 60) return -1;
  return hour.value * 3600 + minute.value * 60 + second.value;
}

// zap's console encoder and older JSON encoders write 1.772359311e+09.
const char* ReadScientificEpoch(const char* p, Stamp& stamp) {
  constexpr std::string_view kExponent = "e+09";
  constexpr ptrdiff_t kDecimalsOfMs = 12;
  const char* const decimals = p + 2;
  const char* const end = scan::SkipDigits(decimals);
  if (*p < '1' || *p > '3' || !scan::StartsWith(end, kExponent)) return nullptr;
  int64_t ms = *p - '0';
  for (ptrdiff_t i = 0; i < kDecimalsOfMs; ++i) {
    ms = ms * 10 + (i < end - decimals ? decimals[i] - '0' : 0);
  }
  stamp = {.ms = ms, .has_date = true, .exact = true};
  return end + kExponent.size();
}

}  // namespace

void TimeReader::SetContext(absl::TimeZone zone, int64_t now_ms) {
  if (zone == zone_ && now_ms == now_ms_) return;
  zone_ = zone;
  now_ms_ = now_ms;
  day_ = {};
  time_ = {};
}

bool TimeReader::CanStartWith(char c) {
  return IsDigit(c) || std::string_view("ADFJMNOSTW").contains(c);
}

const char* TimeReader::Read(const char* p, Stamp& stamp) {
  const scan::Bytes16 low = scan::Load16(p);
  const scan::Bytes16 high = scan::Load16(p + 16);
  const uint32_t equal = scan::Bits(low == scan::Load16(time_.bytes.data())) |
                         scan::Bits(high == scan::Load16(time_.bytes.data() + 16)) << 16;
  const uint32_t digits = scan::Bits(scan::DigitBytes(low)) | scan::Bits(scan::DigitBytes(high))
                                                                  << 16;
  if (((time_.fixed & ~equal) | (time_.digits & ~digits)) != 0 || time_.fixed == 0)
    return ReadNew(p, stamp);

  const uint64_t clock = scan::Load8(p + time_.clock);
  const int seconds = UsualClock(time_.compact ? WithColons(clock) : clock);
  const char* const end = p + time_.size;
  if (seconds < 0 ||
      (time_.may_go_on && (MayHaveSuffix(end) || (time_.weekday && IsDigit(end[1]))))) {
    return ReadNew(p, stamp);
  }
  const char* fraction = p + time_.fraction;
  const int ms = time_.fraction == 0 ? 0 : TwoDigits(fraction) * 10 + (fraction[2] - '0');
  stamp = {time_.midnight.ms + seconds * 1000 + ms, true, time_.midnight.exact,
           time_.midnight.like_syslog};
  return end;
}

void TimeReader::RememberTime(std::string_view text, std::string_view clock, int64_t clock_ms,
                              const Date& date, const Stamp& stamp) {
  const char after = *(text.data() + text.size());
  const bool compact = clock.size() == 6 && scan::SkipDigits(clock.data()) == clock.data() + 6;
  const bool has_fraction = clock.size() >= 12 && (clock[8] == '.' || clock[8] == ',');
  const bool is_usual =
      (clock.size() == 8 || has_fraction) && UsualClock(scan::Load8(clock.data())) >= 0;
  // Only after these bytes does nothing further decide where the time ends.
  const bool ends = after == ' ' || after == ']' || after == '"' || after == '\t' || after == '|' ||
                    after == '\n' || (after == ',' && text.back() == 'Z');
  const bool has_bare_hours = text.size() > 4 && text[text.size() - 4] == ' ' &&
                              !IsDigit(text[text.size() - 3]) && IsDigit(text.back());
  if (has_bare_hours || text.size() >= time_.bytes.size() || !(compact || is_usual) || !ends ||
      date.day == 0 || day_.zone_changes ||
      text.find('M', clock.data() - text.data()) != std::string_view::npos) {
    return;
  }
  std::memcpy(time_.bytes.data(), text.data(), time_.bytes.size());
  time_.size = text.size();
  time_.clock = clock.data() - text.data();
  time_.fraction = has_fraction ? time_.clock + 9 : 0;
  time_.compact = compact;
  time_.may_go_on = after == ' ';
  time_.weekday = date.weekday;
  constexpr uint32_t kSeparators = 0b100100100;
  time_.digits = (((1U << clock.size()) - 1) & ~(compact ? 0 : kSeparators)) << time_.clock;
  time_.fixed = static_cast<uint32_t>((uint64_t{2} << text.size()) - 1) & ~time_.digits;
  time_.midnight = stamp;
  time_.midnight.ms -= clock_ms;
}

const char* TimeReader::ReadNew(const char* p, Stamp& stamp) {
  if ((scan::Load8(p) & last_.masks[0]) == last_.bytes[0] &&
      (scan::Load8(p + 8) & last_.masks[1]) == last_.bytes[1]) {
    if (const char* end = ReadClock(p, p + last_.size, last_.date, stamp)) return end;
  }
  Date date;
  if (p[2] == ':') return ReadClock(p, p, date, stamp);
  const char* clock = ReadDate(p, date);
  if (clock == nullptr) return nullptr;
  const char* end = ReadClock(p, clock, date, stamp);
  if (const size_t size = clock - p; end != nullptr && size <= 16) {
    last_.masks[0] = scan::FirstBytes(size);
    last_.masks[1] = size > 8 ? scan::FirstBytes(size - 8) : 0;
    last_.bytes[0] = scan::Load8(p) & last_.masks[0];
    last_.bytes[1] = scan::Load8(p + 8) & last_.masks[1];
    last_.size = size;
    last_.date = date;
  }
  return end;
}

// Returns where the clock would start.
const char* TimeReader::ReadDate(const char* p, Date& date) {
  if (TakeCalendarName(p, kWeekdays) != 0) {
    date.weekday = true;
    TakeByte(p, ',');
    if (!TakeByte(p, ' ')) return nullptr;
  }
  if (IsDigit(*p)) {
    p = ReadNumericDate(p, date);
    if (p == nullptr) return nullptr;
  } else {
    date.month = TakeCalendarName(p, kMonths);
    date.named_month = true;
    if (date.month == 0 || !TakeByte(p, ' ')) return nullptr;
    TakeByte(p, ' ');
    date.day = TakeDigits(p).value;
    const char* year = p + (*p == ',');
    if (TakeByte(year, ' ')) {
      if (const Digits digits = TakeDigits(year); digits.count == 4) {
        date.year = FullYear(digits);
        p = year;
      }
    }
  }
  if (date.year < 0 || date.month < 1 || date.month > 12 || date.day < 1 || date.day > 31) {
    return nullptr;
  }
  for (const std::string_view gap :
       {" @ ", " - ", ", ", "  ", " ", "T", "_", "-", ":", "\t", kNoBreakSpace}) {
    if (scan::StartsWith(p, gap)) return p + gap.size();
  }
  return nullptr;
}

const char* TimeReader::ReadNumericDate(const char* p, Date& date) {
  const Digits first = TakeDigits(p);
  const char separator = *p;
  if (first.count == 8 || first.count == 6 ||
      (first.count == 4 && separator == ' ' && IsDigit(p[1]))) {
    date.compact = first.count > 4;
    date.year = date.compact ? FullYear({first.value / 10000, first.count - 4}) : 0;
    date.month = first.value / 100 % 100;
    date.day = first.value % 100;
    return p;
  }
  if (separator != '-' && separator != '/' && separator != '.' && separator != ' ') return nullptr;
  Digits second{.value = TakeCalendarName(++p, kMonths)};
  date.named_month = second.value != 0;
  if (!date.named_month) {
    second = TakeDigits(p);
    if (separator == ' ' || second.count > 2) return nullptr;
  }
  Digits third;
  // In "01 Mar 10:00:00" the clock follows where a year might.
  if (*p == separator && (separator != ' ' || p[3] != ':')) third = TakeDigits(++p);

  const bool year_first =
      first.count == 4 || (first.count == 2 && third.count == 2 && first.value > 12 &&
                           separator != '.' && !date.named_month && !day_first_);
  if (year_first) {
    date.year = FullYear(first);
    date.month = second.value;
    date.day = third.value;
    return p;
  }
  if (first.count > 2) return nullptr;
  date.year = third.count == 0 ? 0 : FullYear(third);
  bool day_first = date.named_month || (separator == '.' && third.count > 0);
  if (!day_first) {
    day_first = first.value > 12 || (day_first_ && second.value <= 12);
    if (date.year > 0) {
      (first.value > 12    ? saw_day_first_
       : second.value > 12 ? saw_month_first_
                           : saw_either_order_) = true;
    }
  }
  date.month = day_first ? second.value : first.value;
  date.day = day_first ? first.value : second.value;
  return p;
}

const char* TimeReader::ReadClock(const char* start, const char* p, const Date& date,
                                  Stamp& stamp) {
  const char* const clock = p;
  int seconds = UsualClock(scan::Load8(p));
  if (seconds >= 0) {
    p += 8;
  } else {
    const char* end = p;
    if (date.day != 0) seconds = TakeOtherClock(end, date.compact, date.year != 0);
    if (seconds < 0) return nullptr;
    p = end;
  }
  int64_t ms = seconds * int64_t{1000};
  if (IsDigit(p[1])) {
    if (*p == '.' || *p == ',') {
      ms += TakeFraction(++p);
    } else if (*p == ':' && date.day != 0) {
      ms += TakeDigits(++p, 3).value;
    }
  }
  if (IsDigit(*p) || (date.day == 0 && *p == ':' && scan::IsAlnum(p[1]))) return nullptr;

  const char* const zone = p;
  const int64_t clock_ms = ms;
  int offset = kNoOffset;
  if (*p == 'Z' && !scan::IsAlnum(p[1])) {
    offset = 0;
    ++p;
  } else if (MayHaveSuffix(p)) {
    const char* end = p;
    const char* half = end + (scan::StartsWith(end, kNarrowSpace) ? kNarrowSpace.size() : 1);
    if ((scan::StartsWith(half, "AM") || scan::StartsWith(half, "PM")) && !scan::IsAlnum(half[2])) {
      ms = ms % (kDayMs / 2) + (*half == 'P' ? kDayMs / 2 : 0);
      end = half + 2;
    }
    offset = TakeZone(end);
    p = end;
  }
  int year = date.year;
  if (date.weekday && year == 0 && *p == ' ' && scan::SkipDigits(p + 1) == p + 5) {  // as in ctime
    const char* end = p + 5;
    year = TwoDigits(p + 1) * 100 + TwoDigits(p + 3);
    if (year < 1970) return nullptr;
    if (offset == kNoOffset && MayHaveSuffix(end)) offset = TakeZone(end);
    p = end;
  }
  const bool has_offset = offset != kNoOffset;

  if (const int key = (year * 16 + date.month) * 32 + date.day; key != day_.key) {
    PlaceDay(year, date.month, date.day);
    day_.key = key;
  }
  if (!day_.valid) return nullptr;
  ms += day_.utc_ms;
  if (has_offset) {
    ms -= offset * kMinuteMs;
  } else if (day_.zone_changes) {
    const absl::Time time = zone_.At(absl::CivilSecond(1970) + ms / 1000).pre;
    ms = absl::ToUnixMillis(time) + ms % 1000;
  } else {
    ms -= day_.offset_ms;
  }
  if (date.day == 0 && ms > now_ms_ + kClockAheadMs) ms -= kDayMs;

  stamp.ms = ms;
  stamp.has_date = date.day != 0;
  stamp.exact = has_offset && year != 0;
  // rsyslog writes microseconds and +01:00, and journalctl seconds and +0100.
  stamp.like_syslog = year == 0 ? date.named_month
                                : p - zone == (zone - clock == 15  ? 6
                                               : zone - clock == 8 ? 5
                                                                   : -1) &&
                                      has_offset && clock[-1] == 'T';
  RememberTime({start, p}, {clock, zone}, clock_ms, date, stamp);
  return p;
}

void TimeReader::PlaceDay(int year, int month, int day) {
  absl::CivilDay civil(year, month, day);
  if (year == 0) {
    const absl::CivilDay today = absl::ToCivilDay(absl::FromUnixMillis(now_ms_), zone_);
    civil = today;
    // Eight years always hold a leap day.
    for (int back = -1; day != 0 && back <= 8; ++back) {
      civil = absl::CivilDay(today.year() - back, month, day);
      if (civil.day() == day && civil <= today + kDaysAhead) break;
    }
  }
  day_.valid = day == 0 || civil.day() == day;
  day_.utc_ms = (civil - absl::CivilDay(1970)) * kDayMs;
  const auto offset_at = [&](absl::CivilDay midnight) {
    return (midnight - absl::CivilDay(1970)) * kDayMs - absl::ToUnixMillis(zone_.At(midnight).pre);
  };
  day_.offset_ms = offset_at(civil);
  day_.zone_changes = day_.offset_ms != offset_at(civil + 1);
}

const char* TimeReader::ReadEpoch(const char* p, Stamp& stamp) {
  const char* end = scan::SkipDigits(p);
  const ptrdiff_t count = end - p;
  if (count == 1 && *end == '.') return ReadScientificEpoch(p, stamp);
  if (count < 10 || count > 19 || count % 3 != 1 || *p < '1' || *p > '3') return nullptr;
  int64_t ms = 0;
  for (const char c : std::string_view(p, std::min<size_t>(count, 13))) ms = ms * 10 + (c - '0');
  if (count == 10) ms *= 1000;
  if (*end == '.' && IsDigit(end[1])) {
    const int fraction = TakeFraction(++end);
    if (count == 10) ms += fraction;
  }
  stamp = {.ms = ms, .has_date = true, .exact = true};
  return end;
}

Stamp TimeReader::ReadValue(std::string_view value) {
  constexpr size_t kLongest = 64;
  constexpr std::string_view kMidnight = " 00:00:00";
  value = scan::Trim(value).substr(0, kLongest);
  std::array<char, kLongest + 48> line;
  line.fill('\n');
  char* const end = std::copy(value.begin(), value.end(), line.data());
  Stamp stamp;
  if (Read(line.data(), stamp) != nullptr || ReadEpoch(line.data(), stamp) != nullptr) return stamp;
  if (value.size() >= 8 && !value.contains(':')) {
    std::copy(kMidnight.begin(), kMidnight.end(), end);
    Read(line.data(), stamp);
  }
  return stamp;
}

}  // namespace errsift
