// Makes the calls and error counts of an invented system, with faults on demand. It trains the
// paper profile's models, and tests what recorded incidents lack. The same scenario always gives
// the same result.
//
// Traffic follows a daily cycle with Poisson noise. Latency wanders, and is noisier where calls are
// few. Every service has a low rate of errors and of logged errors, and now and then a blip that
// heals at least three steps before the end.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/rootcause/calls.h"
#include "core/rootcause/verdict.h"

namespace errsift {

enum class FaultKind : uint8_t {
  kSlow,         // each request takes longer
  kBuildUp,      // the same, growing steadily from nothing
  kStarved,      // the service and all of its calls take longer
  kErrors,       // some requests fail, and so do those of its callers
  kEarlyReturn,  // most requests succeed at once, without making their calls
  kLogsOnly,     // a new error is logged, and no metric changes
  kSurge,        // more calls come from outside, whichever service is named
};

struct SimulatedFault {
  FaultKind kind = FaultKind::kSlow;
  int service = 0;
  int steps = 5;         // it began this many steps before the end
  int healed_steps = 0;  // and stopped this many before it
  double size = 1;       // 1 adds three times the usual latency, 10% errors, or twice the traffic
};

struct Scenario {
  uint64_t seed = 1;  // with `services`, fixes the graph and what is usual in it
  int services = 30;  // number 0 is the entry, and each is called by one or two with lower numbers
  int steps = 120;
  int step_minutes = 1;
  int64_t end_minute = 29'540'760;  // 2026-03-02T10:00:00Z
  double gap_share = 0;             // of the rows, left out at random
  bool cycles = false;              // some services also call one with a lower number
  std::vector<SimulatedFault> faults;
};

struct Simulation {
  std::vector<CallTrack> tracks;      // with the entry's business metric
  std::vector<ServiceErrors> errors;  // over all of the scenario's steps
};

std::string SimulatedServiceName(int service);

Simulation Simulate(const Scenario& scenario);

}  // namespace errsift
