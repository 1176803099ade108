#include "server/logs/ingest.h"

#include <utility>

#include "core/base/status.h"
#include "server/api/convert.h"
#include "server/logs/batch.h"
#include "server/logs/logs_part.h"

namespace errsift {
namespace {

absl::StatusOr<BatchJob> MakeIngestJob(Tenants& tenants, const Call& call) {
  auto& request = call.request<v1::IngestLogsRequest>();
  ASSIGN_OR_RETURN(BatchId id, BatchId::Of(request));
  ASSIGN_OR_RETURN(const Batch batch, Batch::Of(request));
  BatchJob job{.id = std::move(id), .bytes = batch.bytes(), .now_ms = tenants.NowMs()};
  int64_t default_ms = job.now_ms;
  int64_t written_ms = job.now_ms;
  std::optional<absl::TimeZone> zone;
  if (request.has_default_time()) {
    ASSIGN_OR_RETURN(default_ms, FromTimestamp(request.default_time(), "default_time"));
  }
  if (request.has_written_time()) {
    ASSIGN_OR_RETURN(written_ms, FromTimestamp(request.written_time(), "written_time"));
  }
  if (!request.timezone().empty()) {
    ASSIGN_OR_RETURN(zone, ParseZone(request.timezone()));
  }
  ASSIGN_OR_RETURN(job.tenant, tenants.ForWrite(call.tenant));

  job.read = [recall = call.recall, zone, default_ms, written_ms](
                 const Settings& settings, Workbench& bench, Collector& collector) -> absl::Status {
    ASSIGN_OR_RETURN(const std::shared_ptr<Message> message, recall());
    auto& sent = static_cast<v1::IngestLogsRequest&>(*message);
    ASSIGN_OR_RETURN(const Batch records, Batch::Of(sent));
    collector.Begin(bench.extractor(),
                    {default_ms, sent.service(), sent.release(), sent.sequence()});
    return records.Read(bench, {zone.value_or(settings.zone()), written_ms},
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

void AddIngest(Api& api, Tenants& tenants) {
  tenants.AddPart<LogsPart>();
  api.Add("IngestLogs", Scope::kIngest, [&tenants](const Call& call) {
    absl::StatusOr<BatchJob> job = MakeIngestJob(tenants, call);
    if (!job.ok()) return call.responder->Finish(job.status());
    CountBatch(*std::move(job));
  });
}

}  // namespace errsift
