// Judges a window against a table's own history. Marks and alerts both come from here, and
// docs/changes.md states the rules. Pure, and linear in the table's cells.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "core/change/finding.h"

namespace errsift {

struct WindowQuestion {
  MinuteSpan window;  // it cuts through no bucket
  int64_t now_ms = 0;
  // A category that first reached the journal since then is new too, if its records are late or
  // early by less than a day.
  int64_t arrived_since_ms = std::numeric_limits<int64_t>::max();
  // What began in this minute or later is still new, while the window has records of it.
  int64_t new_since_minute = std::numeric_limits<int64_t>::max();
  // TallySeries of the window, if the caller has it. It can spare a pass over the whole table.
  std::span<const Tally> tallies;
};

// `passing` has one entry per series.
Findings JudgeWindow(const TableSnapshot& table, const Catalog& catalog,
                     const std::vector<bool>& passing, const WindowQuestion& question);

// The question that alerts ask: about the last 15 minutes of what live senders call now. That is
// `now_ms` unless all their clocks are off, as a wrong time zone makes them.
WindowQuestion AlertQuestion(const TableSnapshot& table, int64_t now_ms);

}  // namespace errsift
