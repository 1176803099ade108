#include "server/otlp/export_logs.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/base/status.h"
#include "server/logs/batch_counter.h"
#include "server/otlp/log_records.h"

namespace errsift {
namespace {

// Records below the tenant's level are taken, and are no failure.
otlp_logs::ExportLogsServiceResponse AcknowledgeLogs(const CollectedCounts& counts) {
  std::vector<std::string> notes;
  if (counts.refused > 0) {
    notes.push_back(
        absl::StrCat("records with no body, event name or attribute: ", counts.refused));
  }
  if (counts.cut > 0) notes.push_back(absl::StrCat("records cut at 1 MiB: ", counts.cut));
  otlp_logs::ExportLogsServiceResponse reply;
  if (!notes.empty()) {
    reply.mutable_partial_success()->set_rejected_log_records(static_cast<int64_t>(counts.refused));
    reply.mutable_partial_success()->set_error_message(absl::StrJoin(notes, "; "));
  }
  return reply;
}

size_t BodyBytesOf(const otlp_logs::ExportLogsServiceRequest& request) {
  size_t bytes = 0;
  for (const auto& resource : request.resource_logs()) {
    for (const auto& scope : resource.scope_logs()) {
      for (const auto& record : scope.log_records())
        bytes += 1 + record.body().string_value().size();
    }
  }
  return bytes;
}

// On success the call is finished later.
absl::Status StartExportLogs(Tenants& tenants, const Call& call) {
  using Request = otlp_logs::ExportLogsServiceRequest;
  BatchJob job{.bytes = BodyBytesOf(call.request<Request>()), .now_ms = tenants.NowMs()};
  job.done = [responder = call.responder](const absl::StatusOr<BatchOutcome>& outcome) {
    if (outcome.ok()) responder->Send(AcknowledgeLogs(outcome->counts));
    responder->Finish(outcome.status());
  };
  if (job.bytes == 0) {
    job.done(BatchOutcome());
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(job.tenant, tenants.ForWrite(call.tenant));
  job.read = [recall = call.recall, now_ms = job.now_ms](const Settings& settings, Workbench& bench,
                                                         Collector& collector) -> absl::Status {
    ASSIGN_OR_RETURN(RecordReader* const line_reader, bench.Reader(kHeadlessLayout));
    ASSIGN_OR_RETURN(const std::shared_ptr<Message> request, recall());
    collector.Begin(bench.extractor(), {.time_ms = now_ms});
    ReadOtlpLogs(static_cast<const Request&>(*request), *line_reader, {settings.zone(), now_ms},
                 [&](const Record& record) {
                   const bool refused =
                       record.message.empty() && IsCounted(record.level, settings.min_level());
                   refused ? collector.Refuse() : collector.Add(record);
                 });
    return absl::OkStatus();
  };
  CountBatch(std::move(job));
  return absl::OkStatus();
}

}  // namespace

void AddExportLogs(Api& api, Tenants& tenants) {
  api.Add("opentelemetry.proto.collector.logs.v1.LogsService.Export", Scope::kIngest,
          [&tenants](const Call& call) {
            const absl::Status status = StartExportLogs(tenants, call);
            if (!status.ok()) call.responder->Finish(status);
          });
}

}  // namespace errsift
