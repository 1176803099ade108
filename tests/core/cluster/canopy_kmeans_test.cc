#include "core/cluster/canopy_kmeans.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <map>
#include <random>

namespace errsift {
namespace {

constexpr uint32_t kTestFeatures = 12;
using DensePoint = std::array<double, kTestFeatures>;

double DenseSquaredDistance(const DensePoint& a, const DensePoint& b) {
  double sum = 0;
  for (size_t at = 0; at < a.size(); ++at) sum += (a[at] - b[at]) * (a[at] - b[at]);
  return sum;
}

// Checks the inverted index against every pair: K is Canopy's, and no point is nearer another mean.
TEST(CanopyKMeans, EndsWhereThePlainMethodCould) {
  constexpr uint32_t kRows = 40;
  std::mt19937 random(5);
  for (int round = 0; round < 50; ++round) {
    std::vector<DensePoint> points(kRows);
    std::vector<DensePoint> canopies;
    std::vector<FeatureCell> cells;
    for (uint32_t row = 0; row < kRows; ++row) {
      for (uint32_t feature = 0; feature < kTestFeatures; ++feature) {
        if (random() % 4 != 0) continue;
        points[row][feature] = 1;
        cells.push_back({row, feature, 1});
      }
      const auto is_near = [&](const DensePoint& centre) {
        return DenseSquaredDistance(points[row], centre) < 4;
      };
      if (std::ranges::none_of(canopies, is_near)) canopies.push_back(points[row]);
    }
    const std::vector<uint32_t> cluster_of = CanopyKMeans(kRows, cells, 2);
    std::map<uint32_t, DensePoint> means;
    for (uint32_t row = 0; row < kRows; ++row) {
      const auto size = static_cast<double>(std::ranges::count(cluster_of, cluster_of[row]));
      for (size_t at = 0; at < kTestFeatures; ++at)
        means[cluster_of[row]][at] += points[row][at] / size;
    }
    EXPECT_EQ(means.size(), canopies.size());
    for (uint32_t row = 0; row < kRows; ++row) {
      for (const auto& [cluster, mean] : means) {
        ASSERT_LE(DenseSquaredDistance(points[row], means[cluster_of[row]]),
                  DenseSquaredDistance(points[row], mean) + 1e-5);
      }
    }
  }
}

}  // namespace
}  // namespace errsift
