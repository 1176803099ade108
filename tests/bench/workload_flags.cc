#include "tests/bench/workload_flags.h"

#include "absl/flags/flag.h"
#include "core/base/status.h"

ABSL_FLAG(uint64_t, seed, 1, "the same seed gives the same bytes");
ABSL_FLAG(uint64_t, records, 100'000, "how many records to make");
ABSL_FLAG(double, megabytes, 0, "instead of --records: about this many million bytes");
ABSL_FLAG(uint32_t, kinds, errsift::kPublishedKinds, "how many kinds of error");
ABSL_FLAG(int64_t, minutes, 30, "the records span this many minutes from 2026-03-01 10:00 UTC");
ABSL_FLAG(int64_t, later, 0, "start this many minutes after that time");
ABSL_FLAG(std::string, content, "long", "long, short, stack, cjk or unique");
ABSL_FLAG(std::string, layout, "bracket",
          "bracket, plain, log4j, json, logfmt, cri, docker, syslog, klog or csv");

namespace errsift {

absl::StatusOr<Workload> WorkloadFromFlags() {
  WorkloadOptions options = {.seed = absl::GetFlag(FLAGS_seed),
                             .records = absl::GetFlag(FLAGS_records),
                             .kinds = absl::GetFlag(FLAGS_kinds),
                             .minutes = absl::GetFlag(FLAGS_minutes),
                             .content = absl::GetFlag(FLAGS_content),
                             .layout = absl::GetFlag(FLAGS_layout)};
  options.start_ms += absl::GetFlag(FLAGS_later) * 60'000;
  if (const double megabytes = absl::GetFlag(FLAGS_megabytes); megabytes > 0) {
    constexpr uint64_t kSampleRecords = 4000;
    options.records = options.kinds + kSampleRecords;
    ASSIGN_OR_RETURN(const Workload trial, Workload::Create(options));
    std::string sample;
    for (uint64_t i = options.kinds; i < options.records; ++i) trial.Append(i, sample);
    options.records = static_cast<uint64_t>(megabytes * 1e6 * kSampleRecords /
                                            static_cast<double>(sample.size()));
  }
  return Workload::Create(options);
}

}  // namespace errsift
