// Canopy finds the number of clusters and their first centres, and K-means settles them.
#pragma once

#include <cstdint>
#include <vector>

namespace errsift {

struct FeatureCell {
  uint32_t row;
  uint32_t feature;
  float weight;
};

// Returns each row's cluster, a number below `rows`. Rows are visited in order, and one that is not
// nearer than the Euclidean distance `tight` (Canopy's T2) to an earlier centre becomes a centre.
// No two cells may share both row and feature.
std::vector<uint32_t> CanopyKMeans(uint32_t rows, std::vector<FeatureCell> cells, double tight);

}  // namespace errsift
