#include "server/logs/explain_message.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/catalog/catalog.h"
#include "core/extract/explain.h"
#include "core/table/samples.h"
#include "errsift/v1/logs.pb.h"
#include "server/tenant/workbench.h"

namespace errsift {
namespace {

absl::StatusOr<v1::ExplainMessageResponse> ExplainMessage(
    Tenants& tenants, const Call& call, const v1::ExplainMessageRequest& request) {
  if (request.message().size() > kMaxRecordBytes) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the message is over the limit of ", kMaxRecordBytes >> 20, " MiB"));
  }
  ASSIGN_OR_RETURN(const std::shared_ptr<Tenant> tenant, tenants.ForRead(call.tenant));
  const std::shared_ptr<const Settings> settings = tenant->settings();
  const std::shared_ptr<Workbench> bench = settings->BorrowWorkbench();
  v1::ExplainMessageResponse reply;
  const auto add_step = [&](const ExplainStep& step) {
    auto& out = *reply.add_steps();
    out.set_name(step.name);
    out.set_rule(step.rule);
    out.set_text(std::string(CutUtf8(step.text, kMaxSampleBytes)));
  };

  const std::string layout = bench->layouts().Detect(request.message());
  ASSIGN_OR_RETURN(RecordReader* const reader, bench->Reader(layout));
  std::string message;
  reader->ReadOne(request.message(), {settings->zone(), tenants.NowMs()},
                  [&](const Record& record) { message = record.message; });
  if (message != request.message()) {
    add_step({"layout", layout, settings->rules()->Redact(RepairUtf8(message))});
  }
  for (const ExplainStep& step : ExplainExtraction(settings->rules(), message)) add_step(step);
  const Extraction extraction = bench->extractor().Extract(bench->Pad(message));
  reply.set_template_(std::string(extraction.text));
  reply.set_template_id(FormatId(extraction.id));
  reply.set_code(RepairUtf8(extraction.code));
  for (const FeatureWord& feature : FeatureWords(extraction.text, *settings->rules())) {
    auto& out = *reply.add_features();
    out.set_word(feature.word);
    out.set_weight(feature.weight);
  }
  return reply;
}

}  // namespace

void AddExplainMessage(Api& api, Tenants& tenants) {
  api.AddUnary<v1::ExplainMessageRequest>("ExplainMessage", Scope::kRead,
                                          std::bind_front(ExplainMessage, std::ref(tenants)));
}

}  // namespace errsift
