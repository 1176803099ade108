#include "server/logs/lookup.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/extract/explain.h"
#include "core/table/collector.h"
#include "server/logs/batch.h"
#include "server/logs/logs_part.h"

namespace errsift {
namespace {

// Answers record by record, and sends a reply whenever one is full.
class MatchWriter {
 public:
  MatchWriter(LogsPart& logs, LogsView view, Responder& responder)
      : logs_(logs), view_(std::move(view)), responder_(responder) {}

  void AddSkipped() { Add("-"); }

  void AddExtracted(const Extraction& extraction) {
    const auto [entry, added] = answers_.try_emplace(extraction.id);
    Answer& answer = entry->second;
    if (added) answer = Look(extraction);
    if (answer.category != kNoCategory && answer.told_in_reply != replies_) {
      answer.told_in_reply = replies_;
      const std::string& text = view_.catalog->texts()[answer.category];
      (*reply_.mutable_templates())[answer.id] = text;
      reply_bytes_ += text.size() + kIdBytes;
    }
    Add(answer.id);
  }

  void Finish() {
    if (reply_bytes_ > 0 || replies_ == 0) responder_.Send(reply_);
  }

 private:
  static constexpr size_t kIdBytes = 18;
  static constexpr size_t kReplyBytes = 2 << 20;

  struct Answer {
    uint32_t category = kNoCategory;
    std::string id = "?";
    int told_in_reply = -1;
  };

  Answer Look(const Extraction& extraction) {
    const Catalog& catalog = *view_.catalog;
    const TableSnapshot& table = *view_.table;
    uint32_t category = kNoCategory;
    if (const std::optional<uint32_t> templ = catalog.FindTemplate(table, extraction.id)) {
      category = catalog.CategoryOf(*templ);
    } else {
      if (matcher_ == nullptr) matcher_ = logs_.Matcher(view_);
      const bool overflowed = table.templates[kOverflowTemplate]->arrived_ms != 0;
      category = matcher_->Find(extraction.text)
                     .value_or(overflowed ? catalog.CategoryOf(kOverflowTemplate) : kNoCategory);
    }
    if (category == kNoCategory) return {};
    std::string& id = ids_[category];
    if (id.empty()) id = FormatId(catalog.Oldest(table, category).id);
    return {category, id};
  }

  void Add(const std::string& id) {
    reply_.add_category_ids(id);
    reply_bytes_ += kIdBytes;
    if (reply_bytes_ < kReplyBytes) return;
    responder_.Send(reply_);
    reply_.Clear();
    reply_bytes_ = 0;
    ++replies_;
  }

  LogsPart& logs_;
  const LogsView view_;
  Responder& responder_;
  std::shared_ptr<const CategoryMatcher> matcher_;
  absl::flat_hash_map<uint64_t, Answer> answers_;   // by template id
  absl::flat_hash_map<uint32_t, std::string> ids_;  // by category
  v1::MatchLogsResponse reply_;
  size_t reply_bytes_ = 0;
  int replies_ = 0;
};

absl::Status MatchLogs(Tenants& tenants, const Call& call, v1::MatchLogsRequest& request) {
  ASSIGN_OR_RETURN(const Batch batch, Batch::Of(request));
  ASSIGN_OR_RETURN(const std::shared_ptr<Tenant> tenant, tenants.ForRead(call.tenant));
  const std::shared_ptr<const Settings> settings = tenant->settings();
  LogsPart& logs = tenant->part<LogsPart>();
  MatchWriter writer(logs, logs.View(*settings), *call.responder);
  const std::shared_ptr<Workbench> bench = settings->BorrowWorkbench();
  RETURN_IF_ERROR(
      batch.Read(*bench, {settings->zone(), tenants.NowMs()}, [&](const Record& record) {
        if (!IsCounted(record.level, settings->min_level())) return writer.AddSkipped();
        writer.AddExtracted(bench->extractor().Extract(record.message));
      }));
  writer.Finish();
  return absl::OkStatus();
}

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

void AddLookup(Api& api, Tenants& tenants) {
  api.AddStreaming<v1::MatchLogsRequest>("MatchLogs", Scope::kRead,
                                         std::bind_front(MatchLogs, std::ref(tenants)));
  api.AddUnary<v1::ExplainMessageRequest>("ExplainMessage", Scope::kRead,
                                          std::bind_front(ExplainMessage, std::ref(tenants)));
}

}  // namespace errsift
