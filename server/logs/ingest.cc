#include "server/logs/ingest.h"

#include <utility>

#include "core/base/status.h"
#include "errsift/store/v1/table.pb.h"
#include "server/api/convert.h"
#include "server/logs/batch.h"
#include "server/logs/logs_part.h"

namespace errsift {
namespace {

// With `spell_out`, the delta holds the text of every template, so that it cannot be incomplete.
void CollectAndSubmit(const std::shared_ptr<BatchJob>& job, bool spell_out) {
  LogsPart& logs = job->tenant->part<LogsPart>();
  const std::shared_ptr<const Settings> settings = job->tenant->settings();
  CollectorOptions options{.min_level = settings->min_level(),
                           .now_ms = job->now_ms,
                           .sample_allowance = logs.TakeSampleAllowance(job->bytes, job->now_ms)};
  if (!spell_out) options.know = [&logs](uint64_t id) { return logs.Know(id); };

  std::string body;
  CollectedCounts counts;
  absl::Status status;
  {
    const std::shared_ptr<Workbench> bench = settings->BorrowWorkbench();
    Collector collector(*settings->rules(), bench->extractor(), options);
    status = job->read(*settings, *bench, collector);
    store::v1::TableEntry entry;
    counts = collector.Finish(*entry.mutable_delta());
    body = entry.SerializeAsString();
  }
  logs.ReturnSampleAllowance(options.sample_allowance - counts.sample_bytes);
  if (!status.ok()) return job->done(status);
  job->tenant->Submit(LogsPart::kId, std::move(body), job->id,
                      [job, counts](const absl::StatusOr<int>& outcome) {
                        if (!outcome.ok()) return job->done(outcome.status());
                        if (*outcome == LogsPart::kIncomplete) return CollectAndSubmit(job, true);
                        job->done(BatchOutcome{counts, *outcome == kDuplicate});
                      });
}

absl::StatusOr<BatchJob> MakeIngestJob(Tenants& tenants, const Call& call) {
  auto& request = call.request<v1::IngestLogsRequest>();
  if (!request.producer_id().empty() && !request.has_sequence()) {
    return absl::InvalidArgumentError("a batch with a producer_id needs a sequence");
  }
  ASSIGN_OR_RETURN(const Batch batch, Batch::Of(request));
  BatchJob job{.id = {request.producer_id(), request.sequence()},
               .bytes = batch.bytes(),
               .now_ms = tenants.NowMs()};
  RecordDefaults defaults{job.now_ms, request.service(), request.release(), request.sequence()};
  int64_t written_ms = job.now_ms;
  std::optional<absl::TimeZone> zone;
  if (request.has_default_time()) {
    ASSIGN_OR_RETURN(defaults.time_ms, FromTimestamp(request.default_time(), "default_time"));
  }
  if (request.has_written_time()) {
    ASSIGN_OR_RETURN(written_ms, FromTimestamp(request.written_time(), "written_time"));
  }
  if (!request.timezone().empty()) {
    ASSIGN_OR_RETURN(zone, ParseZone(request.timezone()));
  }
  ASSIGN_OR_RETURN(job.tenant, tenants.ForWrite(call.tenant));

  job.read = [=, owner = call.message](const Settings& settings, Workbench& bench,
                                       Collector& collector) {
    collector.SetDefaults(defaults);
    return batch.Read(bench, {zone.value_or(settings.zone()), written_ms},
                      [&collector](const Record& record) { collector.Add(record); });
  };
  job.done = [responder = call.responder,
              sequence = request.sequence()](const absl::StatusOr<BatchOutcome>& outcome) {
    if (outcome.ok()) {
      v1::IngestLogsResponse reply;
      reply.set_sequence(sequence);
      reply.set_accepted_count(outcome->counts.accepted);
      reply.set_skipped_count(outcome->counts.skipped);
      reply.set_cut_count(outcome->counts.cut);
      reply.set_duplicate(outcome->duplicate);
      responder->Send(reply);
    }
    responder->Finish(outcome.status());
  };
  return job;
}

}  // namespace

void CountBatch(BatchJob job) {
  job.tenant->part<LogsPart>().FoldIfCrowded(*job.tenant);
  CollectAndSubmit(std::make_shared<BatchJob>(std::move(job)), false);
}

void AddIngest(Api& api, Tenants& tenants) {
  tenants.AddPart<LogsPart>();
  api.Add("IngestLogs", Scope::kIngest, [&tenants](const Call& call) {
    absl::StatusOr<BatchJob> job = MakeIngestJob(tenants, call);
    if (!job.ok()) return call.responder->Finish(job.status());
    CountBatch(*std::move(job));
  });
}

}  // namespace errsift
