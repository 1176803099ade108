// Latency features as libsvm takes them, for training and for prediction.
#pragma once

#include <libsvm/svm.h>

#include <array>
#include <tuple>

#include "core/rootcause/paper_features.h"

namespace errsift {

// Numbered from 1, and closed by the number -1.
using SvmVector = std::array<svm_node, std::tuple_size_v<LatencyFeatures> + 1>;

inline SvmVector ToSvmVector(const LatencyFeatures& features) {
  SvmVector nodes;
  for (size_t i = 0; i < features.size(); ++i) nodes[i] = {static_cast<int>(i) + 1, features[i]};
  nodes.back() = {-1, 0};
  return nodes;
}

}  // namespace errsift
