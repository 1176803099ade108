#include "core/cluster/canopy_kmeans.h"

#include <algorithm>
#include <armadillo>
#include <numeric>
#include <span>
#include <tuple>

namespace errsift {
namespace {

// Keeps the time linear when a feature is in very many centres, by searching only the first ones.
constexpr size_t kMostCentresPerFeature = 128;
// K-means always ends, nearly always within ten rounds. This bounds the rest.
constexpr int kMostKMeansRounds = 50;
constexpr double kRounding = 1e-6;

// One column per row of the input, with the features numbered from the rarest.
arma::sp_mat MakeVectors(uint32_t rows, std::vector<FeatureCell> cells) {
  uint32_t features = 1;
  for (const FeatureCell& cell : cells) features = std::max(features, cell.feature + 1);
  std::vector<std::pair<uint32_t, uint32_t>> by_use(features);
  for (uint32_t feature = 0; feature < features; ++feature) by_use[feature].second = feature;
  for (const FeatureCell& cell : cells) ++by_use[cell.feature].first;
  std::ranges::sort(by_use);
  std::vector<uint32_t> rank(features);
  for (uint32_t place = 0; place < features; ++place) rank[by_use[place].second] = place;
  for (FeatureCell& cell : cells) cell.feature = rank[cell.feature];
  std::ranges::sort(
      cells, {}, [](const FeatureCell& cell) { return uint64_t{cell.row} << 32 | cell.feature; });
  arma::uvec indices(cells.size());
  arma::vec weights(cells.size());
  arma::uvec starts(rows + 1, arma::fill::zeros);
  for (size_t at = 0; at < cells.size(); ++at) {
    indices[at] = cells[at].feature;
    weights[at] = cells[at].weight;
    ++starts[cells[at].row + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return {indices, starts, weights, features, rows};
}

struct SparseColumn {
  std::span<const arma::uword> features;
  const double* weights;
  double squared_length = 0;

  SparseColumn(const arma::sp_mat& matrix, arma::uword column)
      : features(matrix.row_indices + matrix.col_ptrs[column],
                 matrix.row_indices + matrix.col_ptrs[column + 1]),
        weights(matrix.values + matrix.col_ptrs[column]) {
    for (size_t at = 0; at < features.size(); ++at) squared_length += weights[at] * weights[at];
  }
};

// Takes time in the size of `point` alone, as a centre may have many features.
double SquaredDistance(const SparseColumn& point, const SparseColumn& centre) {
  double dot = 0;
  auto found = centre.features.begin();
  for (size_t at = 0; at < point.features.size(); ++at) {
    found = std::lower_bound(found, centre.features.end(), point.features[at]);
    if (found == centre.features.end()) break;
    if (*found == point.features[at])
      dot += point.weights[at] * centre.weights[found - centre.features.begin()];
  }
  return point.squared_length + centre.squared_length - 2 * dot;
}

// An inverted index from features to centres. The centres' matrix must outlive it.
class CentreIndex {
 public:
  explicit CentreIndex(size_t features) : holders_(features) {}

  uint32_t Add(const SparseColumn& centre) {
    const auto index = static_cast<uint32_t>(centres_.size());
    centres_.push_back(centre);
    for (const arma::uword feature : centre.features) {
      if (holders_[feature].size() < kMostCentresPerFeature) holders_[feature].push_back(index);
    }
    if (centre.squared_length < centres_[shortest_].squared_length) shortest_ = index;
    return index;
  }

  const SparseColumn& centre(uint32_t index) const { return centres_[index]; }
  uint32_t size() const { return centres_.size(); }

  // The nearest centre whose squared distance is below `bound`, or else `fallback`.
  uint32_t Nearest(const SparseColumn& point, double bound, uint32_t fallback) const {
    uint32_t nearest = fallback;
    const auto consider = [&](uint32_t index) {
      const double distance = SquaredDistance(point, centres_[index]);
      if (distance > bound - kRounding) return;
      bound = distance;
      nearest = index;
    };
    // A centre that lacks the point's rarest features is at least as far as those weigh.
    double passed = 0;
    for (size_t at = 0; at < point.features.size() && passed < bound - kRounding; ++at) {
      for (const uint32_t index : holders_[point.features[at]]) consider(index);
      passed += point.weights[at] * point.weights[at];
    }
    // Of the centres that share no feature with the point, the shortest is nearest.
    if (passed < bound && !centres_.empty()) consider(shortest_);
    return nearest;
  }

 private:
  std::vector<SparseColumn> centres_;
  std::vector<std::vector<uint32_t>> holders_;
  uint32_t shortest_ = 0;
};

// Returns whether any point moved.
bool MoveToNearest(const arma::sp_mat& vectors, const CentreIndex& centres,
                   std::vector<uint32_t>& cluster_of) {
  bool moved = false;
  for (uint32_t row = 0; row < cluster_of.size(); ++row) {
    const SparseColumn point(vectors, row);
    const uint32_t own = cluster_of[row];
    cluster_of[row] = centres.Nearest(point, SquaredDistance(point, centres.centre(own)), own);
    moved |= cluster_of[row] != own;
  }
  return moved;
}

// One column per cluster. Clusters that have lost all their points are dropped from the numbering.
arma::sp_mat MeansOf(const arma::sp_mat& vectors, std::vector<uint32_t>& cluster_of) {
  const auto rows = static_cast<uint32_t>(cluster_of.size());
  std::vector<uint32_t> members(rows);
  std::iota(members.begin(), members.end(), 0);
  std::ranges::stable_sort(members, {}, [&](uint32_t row) { return cluster_of[row]; });
  std::vector<arma::uword> starts;
  arma::vec shares(rows);
  for (uint32_t begin = 0, end = 0; begin < rows; begin = end) {
    while (end < rows && cluster_of[members[end]] == cluster_of[members[begin]]) ++end;
    for (uint32_t at = begin; at < end; ++at) {
      shares[at] = 1.0 / (end - begin);
      cluster_of[members[at]] = starts.size();
    }
    starts.push_back(begin);
  }
  starts.push_back(rows);
  arma::uvec indices(rows);
  std::ranges::copy(members, indices.begin());
  return vectors * arma::sp_mat(indices, arma::uvec(starts), shares, rows, starts.size() - 1);
}

}  // namespace

std::vector<uint32_t> CanopyKMeans(uint32_t rows, std::vector<FeatureCell> cells, double tight) {
  std::vector<uint32_t> cluster_of(rows);
  if (cells.empty()) return cluster_of;
  const arma::sp_mat vectors = MakeVectors(rows, std::move(cells));
  {
    CentreIndex canopies(vectors.n_rows);
    for (uint32_t row = 0; row < rows; ++row) {
      const SparseColumn point(vectors, row);
      cluster_of[row] = canopies.Nearest(point, tight * tight, canopies.size());
      if (cluster_of[row] == canopies.size()) canopies.Add(point);
    }
    MoveToNearest(vectors, canopies, cluster_of);
  }
  for (int round = 0; round < kMostKMeansRounds; ++round) {
    const arma::sp_mat means = MeansOf(vectors, cluster_of);
    CentreIndex centres(vectors.n_rows);
    for (arma::uword cluster = 0; cluster < means.n_cols; ++cluster) centres.Add({means, cluster});
    if (!MoveToNearest(vectors, centres, cluster_of)) break;
  }
  return cluster_of;
}

}  // namespace errsift
