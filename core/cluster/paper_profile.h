// The published method's clustering: DF feature words, Canopy and K-means over binary vectors.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/cluster/cluster.h"

namespace errsift {

// The template's distinct words, in its order, without numerals, single letters and stop words.
std::vector<std::string_view> PaperWords(std::string_view template_text, const Rules& rules);

Grouping ClusterAsPublished(std::span<const ClusterInput> templates, const Rules& rules);

}  // namespace errsift
