// Trains the paper profile's two detectors on seeded simulations, and prints
// config/rootcause-models.txt.
#include <dlib/random_forest.h>

#include <cmath>
#include <cstdio>
#include <optional>
#include <vector>

#include "core/rootcause/call_store.h"
#include "core/rootcause/paper_features.h"
#include "core/rootcause/simulator.h"
#include "core/rootcause/svm_vector.h"

namespace errsift {
namespace {

constexpr int kRuns = 1500;
// The share of healthy edges that the SVM may leave outside, and the width of its kernel.
constexpr double kNu = 0.01;
constexpr double kGamma = 0.5;
constexpr size_t kTrees = 25;

using Forest = dlib::random_forest_regression_function<>;

struct Examples {
  std::vector<SvmVector> healthy_latency;
  std::vector<Forest::sample_type> errors;
  std::vector<double> error_labels;
};

// A third of the runs are healthy, a third have errors, and a third had errors that healed. Every
// other run has a week of history, and every fifth has steps of five minutes.
void AddRun(int run, Examples& examples) {
  const int step = run % 5 == 0 ? 5 : 1;
  Scenario scenario{
      .seed = static_cast<uint64_t>(run), .services = 6, .steps = 70 / step, .step_minutes = step};
  scenario.end_minute += run;
  const StepFrame frame{scenario.end_minute - 70, step, scenario.steps, scenario.end_minute};
  CallStore store;
  for (const int days : {7, 1}) {
    Scenario earlier = scenario;
    earlier.end_minute -= days * 1440;
    if (run % 2 == 0) store.Add(Simulate(earlier).tracks, 0).IgnoreError();
  }
  const bool healthy = run % 3 == 0, lasting = run % 3 == 1;
  const int faulty = 1 + run / 3 % 5;
  const int steps = step == 1 ? 2 + run / 3 % 9 : 2;
  if (!healthy) {
    scenario.faults = {
        {FaultKind::kErrors, faulty, steps, lasting ? 0 : steps - 1, 0.2 + 0.4 * (run / 3 % 11)}};
  }
  const Simulation today = Simulate(scenario);
  store.Add(today.tracks, 0).IgnoreError();
  for (const CallTrack& track : today.tracks) {
    if (track.business || (!healthy && track.callee != SimulatedServiceName(faulty))) continue;
    const EdgeHistory history = ReadEdgeHistory(store, track.caller, track.callee, frame);
    if (healthy) examples.healthy_latency.push_back(ToSvmVector(LatencyFeaturesOf(history)));
    const ErrorFeatures features = ErrorFeaturesOf(history);
    examples.errors.emplace_back(dlib::mat(features.data(), std::ssize(features)));
    examples.error_labels.push_back(lasting ? 1 : 0);
  }
}

void PrintSvm(std::vector<SvmVector>& vectors) {
  std::vector<svm_node*> rows;
  rows.reserve(vectors.size());
  for (SvmVector& vector : vectors) rows.push_back(vector.data());
  std::vector<double> labels(rows.size(), 1);
  const svm_problem problem{static_cast<int>(rows.size()), labels.data(), rows.data()};
  const svm_parameter parameter{.svm_type = ONE_CLASS,
                                .kernel_type = RBF,
                                .gamma = kGamma,
                                .cache_size = 64,
                                .eps = 1e-3,
                                .nu = kNu};
  svm_set_print_string_function([](const char*) {});
  svm_model* model = svm_train(&problem, &parameter);
  std::printf(
      "\n# The one-class SVM: \"svm GAMMA RHO\", then \"vector COEFFICIENT FEATURE...\".\n");
  std::printf("svm %g %.6g\n", kGamma, model->rho[0]);
  for (int i = 0; i < model->l; ++i) {
    std::printf("vector %.5g", model->sv_coef[0][i]);
    for (const svm_node* node = model->SV[i]; node->index > 0; ++node) {
      std::printf(" %.4g", node->value);
    }
    std::printf("\n");
  }
  svm_free_and_destroy_model(&model);
}

// dlib goes on splitting where all leaves agree. This gives their value if they do.
std::optional<float> CommonLeaf(const Forest& forest, size_t tree, size_t at) {
  const auto& splits = forest.get_internal_tree_nodes()[tree];
  if (at >= splits.size()) return forest.get_tree_leaves()[tree][at - splits.size()];
  const std::optional<float> lower = CommonLeaf(forest, tree, splits[at].left);
  return lower && lower == CommonLeaf(forest, tree, splits[at].right) ? lower : std::nullopt;
}

void PrintTree(const Forest& forest, size_t tree, size_t at) {
  if (const std::optional<float> leaf = CommonLeaf(forest, tree, at)) {
    std::printf(" -1 %.2g", std::isnan(*leaf) ? 0 : *leaf);
    return;
  }
  const auto& split = forest.get_internal_tree_nodes()[tree][at];
  std::printf(" %u %.4g", split.split_feature, split.split_threshold);
  PrintTree(forest, tree, split.left);
  PrintTree(forest, tree, split.right);
}

void PrintForest(const Examples& examples) {
  dlib::random_forest_regression_trainer<> trainer;
  trainer.set_seed("errsift");
  trainer.set_num_trees(kTrees);
  trainer.set_min_samples_per_leaf(60);
  trainer.set_feature_subsampling_fraction(0.6);
  std::vector<double> out_of_bag;
  const Forest forest = trainer.train(examples.errors, examples.error_labels, out_of_bag);
  size_t right = 0;
  for (size_t i = 0; i < out_of_bag.size(); ++i) {
    right += (out_of_bag[i] > 0.5) == (examples.error_labels[i] > 0.5);
  }
  std::printf("\n# The random forest, right on %zu of %zu examples out of bag.\n", right,
              out_of_bag.size());
  std::printf("# Nodes in preorder: \"FEATURE THRESHOLD\" for a split, \"-1 VOTE\" for a leaf.\n");
  for (size_t tree = 0; tree < kTrees; ++tree) {
    std::printf("tree");
    PrintTree(forest, tree, 0);
    std::printf("\n");
  }
}

}  // namespace
}  // namespace errsift

int main() {
  errsift::Examples examples;
  for (int run = 0; run < errsift::kRuns; ++run) errsift::AddRun(run, examples);
  std::printf("# The paper profile's detectors, as errsift-rootcause-train prints them.\n");
  errsift::PrintSvm(examples.healthy_latency);
  errsift::PrintForest(examples);
}
