// Reduces a message of several lines to its sentences and the top application frames of each stack.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "core/extract/frame.h"

namespace errsift {

struct FrameRules {
  FrameList frameworks;   // beside the built-in ones
  FrameList application;  // these count even if a list of frameworks has them
  // Two tell the callers of a shared helper apart, and the third those of a helper's helper.
  size_t top_frames = 3;
};

struct TraceLine {
  std::string text;
  bool is_frame;  // then the text is its stable name
};

std::vector<TraceLine> ReduceTrace(std::string_view shape, const FrameRules& rules);

}  // namespace errsift
