// A change at one service that the services it calls do not explain.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/rootcause/shift.h"
#include "core/rootcause/verdict.h"

namespace errsift {

enum class SymptomKind : uint8_t {
  kSlow,          // it takes longer than its callees account for
  kFailing,       // it fails more than its callees account for
  kLogging,       // an error category is new or growing
  kSkippedCalls,  // it makes fewer calls per request, as when it throws or returns early
  kExtraCalls,    // it makes more, as in a retry storm
  kSurge,         // it sends the entry more traffic
  kLull,          // it sends the entry less
};

inline bool IsMeasuredHarm(SymptomKind kind) {
  return kind == SymptomKind::kSlow || kind == SymptomKind::kFailing;
}

inline bool IsEntryTraffic(SymptomKind kind) {
  return kind == SymptomKind::kSurge || kind == SymptomKind::kLull;
}

// Below this surprise a symptom is not worth showing, though it may still tip a ranking.
inline constexpr double kClearSurprise = 4;

inline bool IsWorthKeeping(const std::optional<Shift>& shift) {
  return shift && shift->surprise >= 1;
}

struct Symptom {
  int service = 0;
  SymptomKind kind = SymptomKind::kSlow;
  Shift shift;
  // In each step, the harm done to the entry. 1 is as bad as doubling the entry's response time.
  MetricSeries harm;
  MetricEvidence evidence;
  std::optional<CategoryEvidence> category;
  std::vector<int> chain;  // for a surge or a lull: from the service to the entry
};

}  // namespace errsift
