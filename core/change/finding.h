// What the change model reports. Its numbers are places in a snapshot and its catalog.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/catalog/catalog.h"
#include "core/catalog/tally.h"

namespace errsift {

// The most urgent first. The API uses the same numbers.
enum class FindingKind : uint8_t { kNew = 1, kRegressed, kSpiking, kSilent, kGone, kFalling };

inline constexpr uint32_t kAnyName = std::numeric_limits<uint32_t>::max();

// What can change: a category, its part in one service or code, or all records of a service.
struct Subject {
  uint32_t category = kNoCategory;
  uint32_t service = kAnyName;
  uint32_t code = kAnyName;

  bool whole() const { return service == kAnyName && code == kAnyName; }
};

struct Finding {
  Subject subject;
  FindingKind kind = FindingKind::kNew;
  MinuteSpan span;
  uint64_t count = 0;
  double expected = 0;
  double score = 0;  // the chance of such a count is at most 10^-score
};

struct Findings {
  std::vector<Finding> changes;  // by category, at most one each
  std::vector<Finding> silent_services;
  MinuteSpan baseline;  // empty if there is too little history

  const Finding* Of(uint32_t category) const {
    const auto found = std::partition_point(
        changes.begin(), changes.end(),
        [category](const Finding& finding) { return finding.subject.category < category; });
    return found != changes.end() && found->subject.category == category ? &*found : nullptr;
  }
};

}  // namespace errsift
