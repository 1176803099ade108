// The default clustering. Templates must have the same prose once slots are learned. Among those
// that do, Canopy and K-means join the ones whose key=value fields are alike.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/cluster/cluster.h"

namespace errsift {

std::vector<FeatureWord> DefaultFeatureWords(std::string_view template_text, const Rules& rules);

Grouping ClusterByProse(std::span<const ClusterInput> templates, const Rules& rules);

}  // namespace errsift
