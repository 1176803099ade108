#include "client/cli/cause_tree.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/cli/output.h"

namespace errsift {
namespace {

constexpr int kPlottedSteps = 30;
// Deeper hops are indented no further, so that output stays linear in the chain's length.
constexpr size_t kMaxIndentBytes = 200;

const char* AnomalyWord(v1::Anomaly anomaly) {
  if (anomaly == v1::ANOMALY_PERFORMANCE) return "performance";
  return anomaly == v1::ANOMALY_RELIABILITY ? "reliability" : "traffic";
}

// Three significant digits, without an exponent for large numbers.
std::string FormatFigure(double value) {
  return value >= 100 ? FormatCount(std::llround(std::min(value, 1e18)))
                      : absl::StrFormat("%.3g", value);
}

struct ChainNode {
  std::string service;
  bool is_caller = false;  // it calls the service above it, instead of being called by it
  std::string mark;
  std::vector<size_t> children;
};

// The entry comes first.
std::vector<ChainNode> MergeChains(const v1::LocateRootCauseResponse& reply) {
  std::vector<ChainNode> nodes = {{reply.entry()}};
  int rank = 0;
  for (const v1::RootCauseCandidate& candidate : reply.candidates()) {
    size_t at = 0;
    for (int hop = candidate.chain_size() - 2; hop >= 0; --hop) {
      const std::string& service = candidate.chain(hop);
      const std::vector<size_t>& children = nodes[at].children;
      const auto known =
          std::ranges::find(children, service, [&](size_t child) { return nodes[child].service; });
      if (known != children.end()) {
        at = *known;
        continue;
      }
      const bool is_caller = candidate.anomaly() == v1::ANOMALY_TRAFFIC &&
                             std::ranges::any_of(reply.edges(), [&](const v1::CallEdge& edge) {
                               return edge.anomaly() == v1::ANOMALY_TRAFFIC &&
                                      edge.caller() == service &&
                                      edge.callee() == nodes[at].service;
                             });
      nodes[at].children.push_back(nodes.size());
      at = nodes.size();
      nodes.push_back({service, is_caller});
    }
    nodes[at].mark = absl::StrFormat("  [%d] %s", ++rank, AnomalyWord(candidate.anomaly()));
  }
  return nodes;
}

std::string FormatTree(const std::vector<ChainNode>& nodes) {
  struct Line {
    size_t node;
    std::string branch;  // before the node
    std::string indent;  // before its children's branches
  };
  std::string text;
  for (std::vector<Line> pending = {{0}}; !pending.empty();) {
    const Line line = std::move(pending.back());
    pending.pop_back();
    const ChainNode& node = nodes[line.node];
    absl::StrAppend(&text, line.branch, Printable(node.service), node.is_caller ? " (caller)" : "",
                    node.mark, "\n");
    for (auto child = node.children.rbegin(); child != node.children.rend(); ++child) {
      const bool last = child == node.children.rbegin();
      const char* const deeper = line.indent.size() > kMaxIndentBytes ? "" : last ? "   " : "│  ";
      pending.push_back({*child, line.indent + (last ? "└─ " : "├─ "), line.indent + deeper});
    }
  }
  return text;
}

std::string PlotEvidence(const v1::RootCauseEvidence& evidence) {
  const auto& series = evidence.series();
  const auto first = series.end() - std::min(series.size(), kPlottedSteps);
  double highest = 1e-9;
  for (auto point = first; point != series.end(); ++point)
    highest = std::max(highest, point->value());
  std::vector<uint64_t> heights;
  for (auto point = first; point != series.end(); ++point) {
    heights.push_back(1 + std::llround(1000 * std::max(0.0, point->value()) / highest));
  }
  return Sparkline(heights);
}

std::string FormatCandidate(int rank, const v1::RootCauseCandidate& candidate,
                            absl::TimeZone zone) {
  std::string text =
      absl::StrFormat("\n[%d] %s: %s anomaly since %s, score %.2f\n", rank,
                      Printable(candidate.service()), AnomalyWord(candidate.anomaly()),
                      FormatTime(candidate.onset(), zone, "%H:%M"), candidate.score());
  for (const v1::RootCauseEvidence& evidence : candidate.evidence()) {
    const std::string unit = evidence.unit().empty() ? "" : " " + Printable(evidence.unit());
    // A baseline that never varied gives no deviation.
    const std::string sigma =
        evidence.deviation() == 0 ? "" : absl::StrFormat(" (%.1f sigma)", evidence.deviation());
    absl::StrAppendFormat(&text, "    %s  %s: %s -> %s%s%s\n", PlotEvidence(evidence),
                          Printable(evidence.metric()), FormatFigure(evidence.baseline()),
                          FormatFigure(evidence.observed()), unit, sigma);
  }
  for (const v1::RootCauseCategory& category : candidate.categories()) {
    const std::string usual =
        category.is_new() ? "new" : "usually " + FormatFigure(category.expected_count());
    absl::StrAppendFormat(&text, "    %s  %s, %s: %s\n", Printable(category.id()),
                          FormatCountOf(category.count(), "record"), usual,
                          Printable(category.template_()));
  }
  return text;
}

}  // namespace

std::string FormatRootCauses(const v1::LocateRootCauseResponse& reply, absl::TimeZone zone) {
  const std::string place = absl::StrCat(Printable(reply.entry()), " at ",
                                         FormatTime(reply.at(), zone, "%Y-%m-%d %H:%M %Z"));
  if (reply.candidates().empty()) return absl::StrCat(place, ": no anomaly found\n");
  std::string text =
      absl::StrCat(place, ": the likeliest cause is ", Printable(reply.candidates(0).service()),
                   "\n\n", FormatTree(MergeChains(reply)));
  int rank = 0;
  for (const v1::RootCauseCandidate& candidate : reply.candidates()) {
    text += FormatCandidate(++rank, candidate, zone);
  }
  if (reply.omitted_count() > 0) {
    absl::StrAppend(&text, "\n", reply.omitted_count(), " more; --top shows them\n");
  }
  return text;
}

}  // namespace errsift
