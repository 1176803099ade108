// What a search for a root cause finds, in either profile.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/rootcause/series.h"

namespace errsift {

// The numbers equal those of errsift.v1.Anomaly.
enum class AnomalyType : uint8_t { kNone, kPerformance, kReliability, kTraffic };

// The most metrics, and the most categories, that a candidate shows.
inline constexpr size_t kMaxEvidence = 5;

// One metric that changed.
struct MetricEvidence {
  std::string metric;
  std::string unit;
  double baseline = 0;
  double observed = 0;
  double deviation = 0;  // in standard deviations
  MetricSeries series;   // its last value is that of the verdict's last step
};

// An error category that a service logs more often since the onset.
struct CategoryEvidence {
  uint64_t category = 0;
  double count = 0;
  double expected_count = 0;
};

struct CauseCandidate {
  std::string service;
  AnomalyType anomaly = AnomalyType::kNone;
  double score = 0;
  std::vector<std::string> chain;  // from the service to the entry
  int steps = 0;                   // how many of the last steps the anomaly fills
  std::vector<MetricEvidence> evidence;
  std::vector<CategoryEvidence> categories;
};

// Means over some steps.
struct EdgeFigures {
  double requests_per_minute = 0;
  double error_rate = 0;
  double latency_ms = 0;
};

struct VerdictEdge {
  std::string caller;
  std::string callee;
  AnomalyType anomaly = AnomalyType::kNone;
  EdgeFigures observed;
  EdgeFigures baseline;
};

struct Verdict {
  std::string entry;
  StepFrame frame;
  std::vector<CauseCandidate> candidates;  // best first; none if no anomaly was found
  size_t omitted = 0;                      // candidates past the query's limit
  size_t edges_walked = 0;
  std::vector<VerdictEdge> edges;
  bool edges_truncated = false;
};

// How many records of one error category a service logged in each step of a frame.
struct ServiceErrors {
  std::string service;
  uint64_t category = 0;
  MetricSeries counts;
};

}  // namespace errsift
