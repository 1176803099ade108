#include "core/rootcause/paper_models.h"

#include <glog/logging.h>

#include <sstream>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "core/rootcause/svm_vector.h"

namespace errsift {

std::string_view RootCauseModelsText();

namespace {

// Trees are kept in preorder, so a split's lower branch follows it.
struct TreeNode {
  int feature = -1;  // -1 for a leaf
  double value = 0;  // a split's threshold, or a leaf's share of anomalies
  size_t upper = 0;
};

class PaperModels {
 public:
  PaperModels() {
    std::istringstream lines{std::string(RootCauseModelsText())};
    for (std::string line; std::getline(lines, line);) {
      std::istringstream words(line);
      std::string kind;
      words >> kind;
      if (kind == "svm") {
        words >> svm_.param.gamma >> rho_;
      } else if (kind == "vector") {
        LatencyFeatures features;
        words >> coefficients_.emplace_back();
        for (double& feature : features) words >> feature;
        vectors_.push_back(ToSvmVector(features));
      } else if (kind == "tree") {
        roots_.push_back(nodes_.size());
        ReadTree(words);
      }
      CHECK(words || line.empty()) << "damaged model: " << line;
    }
    for (SvmVector& vector : vectors_) rows_.push_back(vector.data());
    coefficient_row_ = coefficients_.data();
    svm_.param.svm_type = ONE_CLASS;
    svm_.param.kernel_type = RBF;
    svm_.nr_class = 2;
    svm_.l = static_cast<int>(rows_.size());
    svm_.SV = rows_.data();
    svm_.sv_coef = &coefficient_row_;
    svm_.rho = &rho_;
  }

  bool IsOutlier(const LatencyFeatures& features) const {
    return svm_predict(&svm_, ToSvmVector(features).data()) < 0;
  }

  bool MostTreesAgree(const ErrorFeatures& features) const {
    double votes = 0;
    for (size_t at : roots_) {
      while (nodes_[at].feature >= 0) {
        at = features[nodes_[at].feature] < nodes_[at].value ? at + 1 : nodes_[at].upper;
      }
      votes += nodes_[at].value;
    }
    return 2 * votes > static_cast<double>(roots_.size());
  }

 private:
  void ReadTree(std::istream& words) {
    const size_t at = nodes_.size();
    TreeNode node;
    CHECK(words >> node.feature >> node.value) << "damaged tree";
    CHECK_LT(node.feature, int{std::tuple_size_v<ErrorFeatures>});
    nodes_.push_back(node);
    if (node.feature < 0) return;
    ReadTree(words);
    nodes_[at].upper = nodes_.size();
    ReadTree(words);
  }

  // `svm_` points into the members that follow it.
  svm_model svm_ = {};
  double rho_ = 0;
  std::vector<SvmVector> vectors_;
  std::vector<svm_node*> rows_;
  std::vector<double> coefficients_;
  double* coefficient_row_ = nullptr;

  std::vector<TreeNode> nodes_;
  std::vector<size_t> roots_;
};

const PaperModels& TheModels() {
  static const auto* const models = new PaperModels;
  return *models;
}

}  // namespace

bool IsLatencyAnomaly(const LatencyFeatures& features) { return TheModels().IsOutlier(features); }

bool IsErrorAnomaly(const ErrorFeatures& features) { return TheModels().MostTreesAgree(features); }

}  // namespace errsift
