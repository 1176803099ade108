// Reads any bytes as a calls file, and searches whatever rows they give with both profiles.
#include <glog/logging.h>

#include <cmath>
#include <cstdint>

#include "core/rootcause/calls_csv.h"
#include "core/rootcause/locate.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace errsift;
  CallBatch batch;
  const auto add = [&](const CallRow& row) {
    CHECK(batch.Add(row).ok());
    return absl::OkStatus();
  };
  ReadCallsCsv({reinterpret_cast<const char*>(data), size}, "calls.csv", absl::UTCTimeZone(), add)
      .IgnoreError();
  CallStore store;
  CHECK(store.Add(std::move(batch).Finish(), 0).ok());
  for (const bool paper : {false, true}) {
    const absl::StatusOr<Verdict> verdict = LocateCause(store, {.paper = paper});
    if (!verdict.ok()) continue;
    for (const CauseCandidate& candidate : verdict->candidates) {
      CHECK(candidate.score >= 0 && candidate.score <= 1) << candidate.score;
      CHECK_EQ(candidate.chain.front(), candidate.service);
      CHECK_EQ(candidate.chain.back(), verdict->entry);
      for (const MetricEvidence& evidence : candidate.evidence) {
        CHECK(std::isfinite(evidence.baseline + evidence.observed + evidence.deviation));
      }
    }
  }
  return 0;
}
