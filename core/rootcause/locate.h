// Names the services most likely to have caused a problem seen at an entry service.
// docs/root-cause.md explains both methods. Safe on any thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/rootcause/call_store.h"
#include "core/rootcause/verdict.h"

namespace errsift {

struct CauseQuery {
  std::string entry;            // empty: the store's likely entry
  std::optional<int64_t> at_s;  // since the Unix epoch; default: the end of the newest step
  bool paper = false;           // MicroHECL as published
  size_t limit = 10;            // the most candidates
  // Gives the error logs of a frame, by service and category. Optional.
  std::function<std::vector<ServiceErrors>(const StepFrame&)> errors;
};

// NOT_FOUND, listing near names, for an unknown entry. FAILED_PRECONDITION when the entry has too
// few calls just before the time to judge.
absl::StatusOr<Verdict> LocateCause(const CallStore& store, const CauseQuery& query);

}  // namespace errsift
