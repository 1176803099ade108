#include "core/base/status.h"
#include "core/table/collector.h"
#include "server/categories/categories.h"
#include "server/logs/batch.h"
#include "server/triage/triage_part.h"

namespace errsift {
namespace {

// Answers record by record, and sends a reply whenever one is full.
class MatchWriter {
 public:
  MatchWriter(Tenant& tenant, const Settings& settings, Responder& responder)
      : logs_(tenant.part<LogsPart>()),
        clustered_(logs_.View(settings)),
        placement_(tenant.part<TriagePart>().Place(clustered_)),
        responder_(responder) {}

  void AddSkipped() { Add("-"); }

  void AddExtracted(const Extraction& extraction) {
    const auto [entry, added] = answers_.try_emplace(extraction.id);
    Answer& answer = entry->second;
    if (added) answer = Look(extraction);
    if (answer.category != kNoCategory && answer.told_in_reply != replies_) {
      answer.told_in_reply = replies_;
      const std::string& text = placement_->merged()->texts()[answer.category];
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
    const Catalog& catalog = *placement_->merged();
    const TableSnapshot& table = *clustered_.table;
    uint32_t category = catalog.CategoryOfId(table, extraction.id);
    if (category == kNoCategory) {
      if (matcher_ == nullptr) matcher_ = logs_.Matcher(clustered_);
      if (const std::optional<uint32_t> found = matcher_->Find(extraction.text)) {
        category = placement_->MergedOf(*found);
      } else if (table.templates[kOverflowTemplate]->arrived_ms != 0) {
        category = catalog.CategoryOf(kOverflowTemplate);
      }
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
  const LogsView clustered_;
  const std::shared_ptr<const TriagePlacement> placement_;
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
  MatchWriter writer(*tenant, *settings, *call.responder);
  const std::shared_ptr<Workbench> bench = settings->BorrowWorkbench();
  RETURN_IF_ERROR(
      batch.Read(*bench, {settings->zone(), tenants.NowMs()}, [&](const Record& record) {
        if (!IsCounted(record.level, settings->min_level())) return writer.AddSkipped();
        writer.AddExtracted(bench->extractor().Extract(record.message));
      }));
  writer.Finish();
  return absl::OkStatus();
}

}  // namespace

void AddMatchLogs(Api& api, Tenants& tenants) {
  api.AddStreaming<v1::MatchLogsRequest>("MatchLogs", Scope::kRead,
                                         std::bind_front(MatchLogs, std::ref(tenants)));
}

}  // namespace errsift
