// Compares one window, as a whole, with another. Pure functions.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/change/finding.h"

namespace errsift {

// The two sides' tables have the same templates, series and names in the same places.
struct ComparedSide {
  const TableSnapshot& table;
  MinuteSpan span;
  std::span<const Tally> tallies;    // of the span, by series
  const std::vector<bool>& passing;  // by series
};

// The minutes that a side was watched for. Of a window that was `asked` with both ends, that is
// its part since the table began; otherwise from the first record to the last, less outlying gaps.
double WatchedMinutes(const ComparedSide& side, MinuteSpan asked, int64_t now_ms);

// How much larger `after` is, by the categories that both sides have, so that one flood does not
// make all the others fall.
double VolumeRatio(const Catalog& catalog, const ComparedSide& before, const ComparedSide& after);

struct ComparisonRules {
  double least_ratio;
  double least_score;
  // Whether to be absent from one side is enough to be new or gone.
  bool by_absence;
};

// For two sides that a person chose: one look, so it takes less to be believed.
inline constexpr ComparisonRules kChosenSides = {2, 4, true};

// With nothing changed, `after` would hold `size_ratio` times the records of `before`.
Findings CompareSides(const Catalog& catalog, const ComparedSide& before, const ComparedSide& after,
                      double size_ratio, const ComparisonRules& rules);

}  // namespace errsift
