#include "core/layout/cutter.h"

#include <algorithm>

namespace errsift {

namespace {

// The end of a searched text may hold a border that only more text can confirm, so this much of it
// is searched again.
constexpr size_t kSearchOverlap = 256 << 10;

}  // namespace

ChunkCutter::Cut ChunkCutter::Next(std::string_view text, size_t target, bool is_whole) {
  if (skipping_) {
    if (const auto border = reader_.FindBorder(text, 0, Border::kLikely, is_whole)) {
      skipping_ = false;
      return {.skip = *border};
    }
    if (is_whole && text.size() <= kBorderReach) return {.skip = text.size()};
    const size_t seen = std::min(text.size(), kBorderReach);
    return {.skip = seen >= 2 * kSearchOverlap ? seen - kSearchOverlap : 0};
  }
  if (text.size() > target) {
    if (const auto border = reader_.FindBorder(text, target, Border::kSure, is_whole)) {
      return {.take = *border};
    }
  }
  if (text.size() < target + kBorderReach) return {.take = is_whole ? text.size() : 0};
  if (const auto border = reader_.FindBorder(text, target, Border::kLikely, is_whole)) {
    return {.take = *border};
  }
  skipping_ = true;  // one record covers all that was searched
  return {.take = target + kBorderReach - kSearchOverlap};
}

}  // namespace errsift
