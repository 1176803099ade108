// Reads the ways in which loggers write a time. docs/layouts.md lists them.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "absl/time/time.h"
#include "core/base/record.h"

namespace errsift {

struct Stamp {
  int64_t ms = kNoTime;
  bool has_date = false;
  bool exact = false;        // it names its year and zone
  bool like_syslog = false;  // "Mar  1 10:00:00", or RFC 3339 as rsyslog and journalctl write it
};

// For one thread. It remembers the last time, which changes no result.
class TimeReader {
 public:
  // `day_first` decides whether 01/02/2026 is in February.
  explicit TimeReader(bool day_first) : day_first_(day_first) {}

  void SetContext(absl::TimeZone zone, int64_t now_ms);

  // Reads a calendar time at `p`, in a line that ends with a newline and padding. Returns its end,
  // or null and leaves `stamp` alone.
  const char* Read(const char* p, Stamp& stamp);

  // The same for seconds to nanoseconds since the epoch, in the years 2001 to 2096.
  static const char* ReadEpoch(const char* p, Stamp& stamp);

  // Reads a field that is meant to be a time, in either form. Needs no padding.
  Stamp ReadValue(std::string_view value);

  static bool CanStartWith(char c);

  // What the dates read so far say about their order.
  bool saw_day_first() const { return saw_day_first_; }
  bool saw_month_first() const { return saw_month_first_; }
  bool saw_either_order() const { return saw_either_order_; }

 private:
  struct Date {
    int year = 0;  // 0: not given
    int month = 0;
    int day = 0;  // 0: there is no date
    bool compact = false;
    bool named_month = false;
    bool weekday = false;
  };

  // The last date with what separates it from the clock, if that is at most 16 bytes.
  struct KnownDate {
    uint64_t bytes[2] = {1, 0};
    uint64_t masks[2] = {0, 0};
    size_t size = 0;
    Date date;
  };

  // The last time with the byte after it, if that is at most 32 bytes. Another that differs only
  // in the digits of its clock needs no parsing.
  struct KnownTime {
    std::array<char, 32> bytes{};
    uint32_t fixed = 0;   // the bytes that must be equal; none if no time is known
    uint32_t digits = 0;  // those that must be digits
    uint8_t size = 0;
    uint8_t clock = 0;
    uint8_t fraction = 0;  // 0: there is none
    bool compact = false;
    bool may_go_on = false;  // a space follows, and so might a zone or a year
    bool weekday = false;
    Stamp midnight;
  };

  struct KnownDay {
    int key = -1;
    bool valid = false;
    bool zone_changes = false;
    int64_t utc_ms = 0;  // of midnight, were the zone UTC
    int64_t offset_ms = 0;
  };

  [[gnu::noinline]] const char* ReadNew(const char* p, Stamp& stamp);
  const char* ReadDate(const char* p, Date& date);
  const char* ReadNumericDate(const char* p, Date& date);
  const char* ReadClock(const char* start, const char* p, const Date& date, Stamp& stamp);
  void RememberTime(std::string_view text, std::string_view clock, int64_t clock_ms,
                    const Date& date, const Stamp& stamp);
  [[gnu::noinline]] void PlaceDay(int year, int month, int day);

  bool day_first_;
  bool saw_day_first_ = false;
  bool saw_month_first_ = false;
  bool saw_either_order_ = false;
  absl::TimeZone zone_;
  int64_t now_ms_ = 0;
  KnownTime time_;
  KnownDate last_;
  KnownDay day_;
};

}  // namespace errsift
