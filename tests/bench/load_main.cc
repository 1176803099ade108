// errsift-load: sends a workload or queries to a server, and prints what it measured as JSON.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <iostream>
#include <map>
#include <ranges>
#include <thread>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/usage.h"
#include "absl/strings/str_join.h"
#include "absl/synchronization/mutex.h"
#include "tests/bench/load_batches.h"
#include "tests/bench/load_senders.h"
#include "tests/bench/workload_flags.h"

ABSL_FLAG(std::string, server, "", "the server's gRPC address, or its HTTP one for the HTTP modes");
ABSL_FLAG(std::string, tenant, "default", "the tenant");
ABSL_FLAG(std::string, mode, "chunk", "lines, records, chunk, otlp, otlp-http, http or query");
ABSL_FLAG(uint32_t, batch, 1000, "records in a batch");
ABSL_FLAG(uint32_t, streams, 1, "connections that send side by side");
ABSL_FLAG(double, seconds, 1e6, "start no batch after this long, even if records remain");
ABSL_FLAG(bool, fresh, false, "make each batch as it is sent, rather than repeat prepared ones");
ABSL_FLAG(uint32_t, queries, 100, "how many queries to time, in query mode");

namespace errsift {
namespace {

// More than the CPU's private caches hold.
constexpr uint64_t kPreparedBytes = 16 << 20;
// Unacknowledged, over all streams: enough to hide the wait for the disk.
constexpr uint64_t kBytesInFlight = 32 << 20;

double NowInSeconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::unique_ptr<LoadSender> OpenSender(const std::string& mode, const LoadTarget& target,
                                       size_t window) {
  if (mode == "otlp") return OpenOtlpSender(target);
  if (mode == "otlp-http") return OpenHttpSender(target, "/v1/logs", "application/x-protobuf");
  if (mode == "http") return OpenHttpSender(target, "/v1/ingest", "text/plain");
  return OpenIngestSender(target, window);
}

void SendWorkload(const Workload& workload, LoadEncoding encoding, const LoadTarget& target) {
  const uint64_t total = workload.options().records;
  const uint64_t size = std::max<uint64_t>(absl::GetFlag(FLAGS_batch), 1);
  const uint64_t batches = (total + size - 1) / size;
  const auto encode = [&](uint64_t batch) {
    return std::make_shared<const LoadBatch>(
        EncodeLoadBatch(workload, encoding, batch * size, std::min(size, total - batch * size)));
  };
  std::vector<std::shared_ptr<const LoadBatch>> prepared = {encode(0)};
  const uint64_t batch_bytes = prepared[0]->text_bytes + 1;
  const bool fresh = absl::GetFlag(FLAGS_fresh);
  while (!fresh && prepared.size() < std::min(batches, kPreparedBytes / batch_bytes)) {
    prepared.push_back(encode(prepared.size()));
  }

  std::vector<std::unique_ptr<LoadSender>> senders(std::max(absl::GetFlag(FLAGS_streams), 1U));
  const size_t window = std::clamp<size_t>(kBytesInFlight / batch_bytes / senders.size(), 2, 256);
  for (auto& sender : senders) sender = OpenSender(absl::GetFlag(FLAGS_mode), target, window);

  std::atomic<uint64_t> next = 0;
  std::atomic<uint64_t> records = 0;
  std::atomic<uint64_t> bytes = 0;
  const double start = NowInSeconds();
  const double deadline = start + absl::GetFlag(FLAGS_seconds);
  // A thread for each of hundreds of connections would spend the server's cores on switching.
  const size_t thread_count = fresh ? senders.size() : 1;
  const auto send = [&](size_t thread) {
    const auto own = senders | std::views::drop(thread) | std::views::stride(thread_count);
    auto turn = own.begin();
    for (uint64_t index = 0; NowInSeconds() < deadline && (index = next++) < batches;) {
      const auto batch = fresh ? encode(index) : prepared[index % prepared.size()];
      (*turn)->Send({batch, &batch->body});
      if (++turn == own.end()) turn = own.begin();
      records += batch->records;
      bytes += batch->text_bytes;
    }
    for (const auto& sender : own) sender->Finish();
  };
  std::vector<std::jthread> threads;
  threads.reserve(thread_count);
  for (size_t thread = 0; thread < thread_count; ++thread) threads.emplace_back(send, thread);
  threads.clear();
  std::cout << R"({"records":)" << records << R"(,"bytes":)" << bytes << R"(,"seconds":)"
            << NowInSeconds() - start << "}\n";
}

void TimeQueries(const LoadTarget& target) {
  const auto sender = OpenQuerySender(target);
  const auto everything = std::make_shared<const std::string>();
  const double deadline = NowInSeconds() + absl::GetFlag(FLAGS_seconds);
  std::vector<double> times;
  while (times.size() < absl::GetFlag(FLAGS_queries) && NowInSeconds() < deadline) {
    const double start = NowInSeconds();
    sender->Send(everything);
    times.push_back(NowInSeconds() - start);
  }
  std::cout << R"({"seconds":[)" << absl::StrJoin(times, ",") << "]}\n";
}

int RunLoad() {
  const std::map<std::string, LoadEncoding> encodings = {
      {"lines", LoadEncoding::kLines},    {"records", LoadEncoding::kRecords},
      {"chunk", LoadEncoding::kChunk},    {"otlp", LoadEncoding::kOtlp},
      {"otlp-http", LoadEncoding::kOtlp}, {"http", LoadEncoding::kText}};
  const LoadTarget target = {absl::GetFlag(FLAGS_server), absl::GetFlag(FLAGS_tenant)};
  const std::string mode = absl::GetFlag(FLAGS_mode);
  const auto workload = WorkloadFromFlags();
  if (!workload.ok()) {
    std::cerr << "errsift-load: " << workload.status().message() << '\n';
    return 2;
  }
  if (target.address.empty() || (mode != "query" && !encodings.contains(mode))) {
    std::cerr << "errsift-load: give --server and a known --mode; --helpfull lists them\n";
    return 2;
  }
  if (mode == "query") {
    TimeQueries(target);
  } else {
    SendWorkload(*workload, encodings.at(mode), target);
  }
  return 0;
}

}  // namespace
}  // namespace errsift

int main(int argc, char** argv) {
  // Debian builds Abseil with it on, and it would take time from the server.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  absl::SetProgramUsageMessage("times ingest or queries; --helpfull lists the flags");
  absl::ParseCommandLine(argc, argv);
  return errsift::RunLoad();
}
