// What the tests behind JudgeWindow share.
#pragma once

#include <cstdint>
#include <vector>

#include "core/change/judge.h"
#include "core/change/observed_time.h"
#include "core/change/subjects.h"

namespace errsift {

// Nothing is judged against fewer observed minutes than this.
inline constexpr int64_t kWarmUpMinutes = 10;

struct Inquiry {
  const TableSnapshot& table;
  const Catalog& catalog;
  const WindowQuestion& question;
  const ObservedTime& time;
  MinuteSpan focus;                // the part of the window that is judged
  int64_t end;                     // the position of its end
  std::span<const Tally> focused;  // by series, over the focus
  std::span<const Tally> so_far;   // by series, over all that precedes the focus's end
  const PlaceGroups& series;       // by category: those that pass the filter
};

void FindNew(const Inquiry& inquiry, std::vector<Finding>& found);
// Rises of a minute or more that start in the focus's last hour. Returns whether that was all of
// the focus.
bool FindSpikes(const Inquiry& inquiry, std::vector<Finding>& found);
// Steady categories and services that have had no record for the last minutes.
void FindStops(const Inquiry& inquiry, Findings& found);

// Whether records of this minute are arriving now, and those of the minutes before it did earlier:
// the sign of a live sender, where a replayed file comes all at once.
bool IsLiveMinute(const TableSnapshot& table, int64_t minute, int64_t now_ms);

}  // namespace errsift
