// The part of the call graph that one query has read, with what is usual for each edge. For one
// thread.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/rootcause/call_store.h"
#include "core/rootcause/series.h"

namespace errsift {

// The sums of some edges in one step. An excess is the amount above what is usual for each edge,
// so a change in the mix of callers makes none.
struct Flow {
  float requests = 0;
  float errors = 0;
  float timed_requests = 0;
  float usual_ms = 0;  // the total time that the timed requests usually take
  float excess_ms = 0;
  float excess_errors = 0;
  bool incomplete = false;  // a regular edge has a gap
};
using FlowSeries = std::vector<Flow>;

MetricSeries FieldOf(const FlowSeries& flows, float Flow::* field);

// The mean usual latency over the steps; 0 if it is not measured.
double UsualLatencyMs(const FlowSeries& flows);

// The logarithm of how many times its usual time a flow took, given its excess.
float LogSlowdown(const Flow& flow, float excess_ms);

class WalkedGraph {
 public:
  static constexpr int kOutside = -1;

  struct Edge {
    int caller = kOutside;
    int callee = 0;
    CallSeries series;
    bool known = false;  // it has rows before the last few steps, which give the figures below
    float usual_requests = 0;
    float usual_ms = kGap;
    float usual_error_rate = 0;
    float presence = 0;  // the share of the early steps that have a row

    // Busy enough that a missing row means missing data or a fault, not a quiet step.
    bool regular() const { return presence >= 0.6F && usual_requests >= 5; }
  };

  struct Service {
    std::string name;
    std::vector<int> in;   // edges; complete once ReadCallers has run
    std::vector<int> out;  // edges; complete for services downstream
    int rank = -1;         // its place in `downstream`, or -1
    bool callers_read = false;
  };

  // Reads every service that the entry calls, directly or not, and every edge into them.
  WalkedGraph(const CallStore& store, const StepFrame& frame, const std::string& entry);

  // For walking upstream. It invalidates references to edges and services.
  void ReadCallers(int service);

  const StepFrame& frame() const { return frame_; }
  int entry() const { return downstream_.front(); }
  const std::vector<int>& downstream() const { return downstream_; }  // breadth first
  const Service& service(int id) const { return services_[id]; }
  const Edge& edge(int id) const { return edges_[id]; }
  size_t service_count() const { return services_.size(); }
  size_t edge_count() const { return edges_.size(); }
  // The service's id, or kOutside if it was not reached.
  int Find(const std::string& name) const;

  // Whether an edge goes on from a service reached earlier. Following such edges back always ends
  // at the entry.
  bool LeadsDown(const Edge& edge) const;

  // Over the known edges among those given.
  FlowSeries Sum(std::span<const int> edges) const;

 private:
  int Intern(const std::string& name);
  void ReadEdgesInto(int service);
  void ShareCopiedFigures();

  const CallStore& store_;
  const StepFrame frame_;
  absl::flat_hash_map<std::string, int> ids_;
  std::vector<Service> services_;
  std::vector<Edge> edges_;
  std::vector<int> downstream_;
};

}  // namespace errsift
