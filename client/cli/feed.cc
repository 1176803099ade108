#include "client/cli/feed.h"

#include <sched.h>

#include <algorithm>
#include <deque>
#include <future>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/cli/output.h"
#include "client/cli/progress.h"
#include "core/base/text.h"
#include "server/api/convert.h"
#include "server/logs/chunk_counter.h"
#include "server/logs/logs_part.h"

namespace errsift {
namespace {

// A worker waits for each acknowledgement, so it takes several to cover a disk sync.
constexpr int kSendingWorkers = 8;
// A wrong address should fail quickly, and a server that is just starting should not.
constexpr absl::Duration kFirstPatience = absl::Seconds(2);
// Each worker has caches of its own. More than these would pass 256 MiB, and memory bandwidth.
constexpr int kMostDefaultThreads = 16;

int UsableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

// What a run has read. Any thread may add.
class FeedSummary {
 public:
  void Add(const InputChunk& chunk, const v1::IngestLogsResponse& counts) {
    const absl::MutexLock lock(&mutex_);
    bytes_ += chunk.text.size();
    layouts_.emplace(CutUtf8(chunk.layout, 40));
    AddLocked({counts.accepted_count(), counts.skipped_count(), 0, 0, counts.cut_count()});
  }

  void Add(const RecordTotals& totals) {
    const absl::MutexLock lock(&mutex_);
    AddLocked(totals);
  }

  std::string Describe(std::string_view verb) {
    const absl::MutexLock lock(&mutex_);
    std::string text = absl::StrFormat(
        "%s %s (%s) in %.2f s", std::string(verb), FormatCountOf(totals_.received(), "record"),
        FormatBytes(bytes_), absl::ToDoubleSeconds(absl::Now() - began_));
    if (!layouts_.empty()) absl::StrAppend(&text, ", layout ", absl::StrJoin(layouts_, ", "));
    if (totals_.skipped > 0)
      absl::StrAppend(&text, "; ", FormatCount(totals_.skipped), " skipped by level");
    if (totals_.cut > 0) absl::StrAppend(&text, "; ", FormatCount(totals_.cut), " cut at 1 MiB");
    return text;
  }

 private:
  void AddLocked(const RecordTotals& totals) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    totals_.counted += totals.counted;
    totals_.skipped += totals.skipped;
    totals_.cut += totals.cut;
  }

  const absl::Time began_ = absl::Now();
  absl::Mutex mutex_;
  uint64_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  RecordTotals totals_ ABSL_GUARDED_BY(mutex_);
  std::set<std::string> layouts_ ABSL_GUARDED_BY(mutex_);
};

const std::string& TenantFor(const Session& session, const FeedOptions& options) {
  return options.tenant.empty() ? session.tenant() : options.tenant;
}

absl::Status CountHere(Session& session, const std::vector<std::string>& files,
                       const FeedOptions& options, const InputOptions& input,
                       FeedSummary& summary) {
  Tenants& tenants = session.service()->tenants();
  ASSIGN_OR_RETURN(const std::shared_ptr<Tenant> tenant,
                   tenants.ForWrite(TenantFor(session, options)));
  const RecordTotals before = tenant->part<LogsPart>().Stats().totals;
  const int64_t now_ms = tenants.NowMs();
  std::deque<ChunkCounter> counters;
  for (int i = 0; i < input.threads; ++i)
    counters.emplace_back(tenant, now_ms, options.all_samples);
  RETURN_IF_ERROR(
      ForEachChunk(files, session.layouts(), input, [&](int worker, const InputChunk& chunk) {
        summary.Add(chunk, {});
        return counters[worker].Add(chunk.text, chunk.layout, {session.zone(), chunk.now_ms},
                                    {now_ms, options.service, options.release, chunk.index});
      }));
  // Redacting the samples takes much of a short run.
  std::vector<std::future<absl::Status>> flushes;
  flushes.reserve(counters.size());
  for (ChunkCounter& counter : counters) {
    flushes.push_back(std::async(std::launch::async, &ChunkCounter::Flush, &counter));
  }
  for (auto& flush : flushes) RETURN_IF_ERROR(flush.get());
  const RecordTotals after = tenant->part<LogsPart>().Stats().totals;
  summary.Add({after.counted - before.counted, after.skipped - before.skipped, 0, 0,
               after.cut - before.cut});
  return absl::OkStatus();
}

absl::Status SendToServer(Session& session, const std::vector<std::string>& files,
                          const FeedOptions& options, InputOptions input, FeedSummary& summary) {
  if (session.flags().threads == 0) input.threads = std::max(input.threads, kSendingWorkers);
  const std::string producer = NewProducerId();
  const int64_t began_ms = SystemClockMs();
  std::atomic<uint64_t> sequence = 0;
  const auto send = [&](int /*worker*/, const InputChunk& chunk) {
    // A pipe can stay open for days, so its records cannot all take the time at which it opened.
    const int64_t time_ms = chunk.path == "-" ? SystemClockMs() : began_ms;
    ASSIGN_OR_RETURN(const v1::IngestLogsResponse counts,
                     SendChunk(session, options, chunk, {producer, sequence++}, time_ms));
    summary.Add(chunk, counts);
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(ForEachChunk(files, session.layouts(), input, send));
  // Even an empty input must tell whether the server is there.
  return sequence > 0 ? absl::OkStatus()
                      : SendChunk(session, options, {}, {producer, 0}, began_ms).status();
}

}  // namespace

std::string NewProducerId() { return "cli-" + HashToken(NewToken()).substr(0, 20); }

InputOptions InputOptionsOf(const Session& session) {
  const SessionFlags& flags = session.flags();
  const int threads = static_cast<int>(flags.threads);
  return {.layout = flags.layout,
          .encoding = flags.encoding,
          .threads = threads > 0 ? threads : std::min(UsableCores(), kMostDefaultThreads),
          .flush_on_pause = session.connection() != nullptr,
          .note = Note};
}

absl::StatusOr<v1::IngestLogsResponse> SendChunk(Session& session, const FeedOptions& options,
                                                 const InputChunk& chunk, const BatchId& id,
                                                 int64_t default_time_ms,
                                                 const std::atomic<bool>* stop) {
  v1::IngestLogsRequest request;
  request.set_tenant(TenantFor(session, options));
  request.set_producer_id(id.producer);
  request.set_sequence(id.sequence);
  request.set_layout(RepairUtf8(chunk.layout));
  request.set_timezone(session.zone_name());
  request.set_service(RepairUtf8(options.service));
  request.set_release(RepairUtf8(options.release));
  *request.mutable_default_time() = ToTimestamp(default_time_ms);
  *request.mutable_written_time() = ToTimestamp(chunk.now_ms);
  v1::IngestLogsResponse reply;
  const RpcCall call{"IngestLogs", &request, chunk.text, &reply, absl::Minutes(2), stop};
  Connection& connection = *session.connection();
  const bool endless = options.patience == absl::InfiniteDuration();
  absl::Status status = connection.CallWithRetry(call, std::min(kFirstPatience, options.patience));
  if (!status.ok() && (connection.reached() || endless) && !absl::IsCancelled(status)) {
    if (absl::IsUnavailable(status)) Note(absl::StrCat("retrying: ", status.message()));
    status = connection.CallWithRetry(call, options.patience);
  }
  RETURN_IF_ERROR(status);
  return reply;
}

absl::Status FeedFiles(Session& session, const std::vector<std::string>& files,
                       const FeedOptions& options) {
  const bool remote = session.connection() != nullptr;
  FeedSummary summary;
  {
    Progress progress;
    InputOptions input = InputOptionsOf(session);
    input.progress = [&progress](uint64_t done, uint64_t total) { progress.Update(done, total); };
    RETURN_IF_ERROR(remote ? SendToServer(session, files, options, input, summary)
                           : CountHere(session, files, options, input, summary));
  }
  if (!options.quiet) Note(summary.Describe(remote ? "sent" : "read"));
  return absl::OkStatus();
}

absl::Status FeedForQuery(Session& session, const std::vector<std::string>& files,
                          const FeedOptions& options) {
  if (session.connection() != nullptr) {
    if (files.empty()) return absl::OkStatus();
    return absl::InvalidArgumentError(
        "give files or --server, not both; `errsift ingest` sends files to a server");
  }
  ASSIGN_OR_RETURN(const std::vector<std::string> input, FilesOrStdin(files));
  return FeedFiles(session, input, options);
}

}  // namespace errsift
