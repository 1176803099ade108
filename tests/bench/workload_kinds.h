// What the workload's kinds of error say, as patterns for MessagePlan.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/level.h"

namespace errsift {

enum class WorkloadContent {
  kLong,    // the published workload: about 2.2 KB, with JSON, ids, base64 and Chinese text
  kShort,   // about 150 bytes
  kStack,   // a message and a Java stack trace
  kCjk,     // Chinese sentences
  kUnique,  // free text, no two records alike
};

struct WorkloadKind {
  Level level;
  std::string service;
  std::string pattern;
};

// Those of kinds.txt. Further kinds are made up from its words.
inline constexpr size_t kPublishedKinds = 270;

// Commonest first. The kinds do not depend on the workload's seed.
std::vector<WorkloadKind> MakeWorkloadKinds(WorkloadContent content, size_t count);

// The plain words of kinds.txt, sorted.
const std::vector<std::string>& WorkloadVocabulary();

}  // namespace errsift
