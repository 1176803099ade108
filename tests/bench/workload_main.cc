// errsift-workload: writes a seeded workload to stdout, and what is true of it to files.
#include <fstream>
#include <iostream>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/usage.h"
#include "tests/bench/workload_flags.h"

ABSL_FLAG(std::string, labels, "", "a file for each record's kind, one number a line");
ABSL_FLAG(std::string, counts, "",
          "a file for each kind's number, count and service, tab-separated");

namespace errsift {
namespace {

// Small enough to stay in the CPU's cache until the kernel has copied it.
constexpr size_t kWriteBytes = 256 << 10;

bool WriteWorkload(const Workload& workload) {
  const auto open = [](const std::string& path) {
    return path.empty() ? std::ofstream() : std::ofstream(path);
  };
  std::ofstream labels = open(absl::GetFlag(FLAGS_labels));
  std::ofstream counts = open(absl::GetFlag(FLAGS_counts));
  std::vector<uint64_t> tally(workload.kinds().size());
  std::string block;
  const uint64_t records = workload.options().records;
  for (uint64_t i = 0; i < records && std::cout && labels && counts; ++i) {
    const size_t kind = workload.Append(i, block);
    ++tally[kind];
    if (labels.is_open()) labels << kind << '\n';
    if (block.size() >= kWriteBytes || i + 1 == records) {
      std::cout << block;
      block.clear();
    }
  }
  for (size_t kind = 0; kind < tally.size() && counts.is_open(); ++kind) {
    counts << kind << '\t' << tally[kind] << '\t' << workload.kinds()[kind].service << '\n';
  }
  return std::cout.flush() && labels.flush() && counts.flush();
}

}  // namespace
}  // namespace errsift

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  absl::SetProgramUsageMessage("writes seeded error logs to stdout; --helpfull lists the flags");
  absl::ParseCommandLine(argc, argv);
  const auto workload = errsift::WorkloadFromFlags();
  if (!workload.ok()) {
    std::cerr << "errsift-workload: " << workload.status().message() << '\n';
    return 2;
  }
  if (errsift::WriteWorkload(*workload)) return 0;
  std::perror("errsift-workload: cannot write");
  return 1;
}
