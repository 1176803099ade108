#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "errsift/v1/changes.pb.h"
#include "server/api/convert.h"
#include "server/categories/categories.h"
#include "server/categories/selection.h"
#include "server/triage/triage_part.h"
#include "server/triage/upkeep.h"

namespace errsift {
namespace {

constexpr size_t kMostLineBytes = 200;
constexpr size_t kMostNoteBytes = 4000;
constexpr int kMostMergedIds = 100;

// Turns a request into decisions about one category.
class TriageEditor {
 public:
  TriageEditor(const TriagedView& view, const Rules& rules, uint32_t category)
      : view_(view), rules_(rules), category_(category) {}

  absl::StatusOr<store::v1::TriageEntry> Run(const v1::TriageCategoryRequest& request) && {
    if (request.resolve()) Resolve();
    if (request.has_mute()) RETURN_IF_ERROR(Mute(request.mute()));
    if (request.reopen()) Decide().mutable_verdict();
    if (request.has_name()) {
      ASSIGN_OR_RETURN(*Decide().mutable_name(), Clean("name", request.name(), true));
    }
    if (request.has_owner()) {
      ASSIGN_OR_RETURN(*Decide().mutable_owner(), Clean("owner", request.owner(), true));
    }
    if (request.has_note()) {
      ASSIGN_OR_RETURN(*Decide().mutable_note(), Clean("note", request.note(), false));
    }
    if (request.unmerge()) Decide().mutable_merger();
    if (request.merge_ids_size() > 0) RETURN_IF_ERROR(Merge(request));
    return std::move(entry_);
  }

 private:
  const TableSnapshot& table() const { return *view_.logs().table; }
  const Catalog& catalog() const { return *view_.logs().catalog; }

  void AddIds(std::span<const uint32_t> templates,
              google::protobuf::RepeatedField<uint64_t>& ids) const {
    for (const uint32_t templ : templates) ids.Add(table().templates[templ]->id);
  }

  Decision& Decide() {
    Decision& decision = *entry_.add_decisions();
    AddIds(catalog().Members(category_), *decision.mutable_members());
    return decision;
  }

  absl::StatusOr<std::string> Clean(const char* field, const std::string& text,
                                    bool one_line) const {
    const size_t most = one_line ? kMostLineBytes : kMostNoteBytes;
    if (text.size() > most) {
      return absl::InvalidArgumentError(
          absl::StrCat("the ", field, " is over the limit of ", most, " bytes"));
    }
    const auto is_refused = [one_line](char byte) {
      return absl::ascii_iscntrl(byte) && (one_line || !absl::ascii_isspace(byte));
    };
    if (std::ranges::any_of(text, is_refused)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "the ", field, " holds ", one_line ? "a line break or " : "", "a control character"));
    }
    return RepairUtf8(rules_.Redact(text));
  }

  // Its present is in event time: a replayed file or a sender whose clock is off has its own.
  store::v1::Verdict& Pronounce(store::v1::Verdict::State state) {
    int64_t newest_ms = kFirstTimeMs;
    int64_t own_ms = kFirstTimeMs;
    for (const Bucket& bucket : table().buckets) {
      if (IsDatedAhead(bucket)) continue;
      for (const Cell cell : *bucket.cells) {
        const int64_t last_ms = bucket.TimeMs(cell.last);
        newest_ms = std::max(newest_ms, last_ms);
        if (IsOwn(table().series[cell.series])) own_ms = std::max(own_ms, last_ms);
      }
    }
    store::v1::Verdict& verdict = *Decide().mutable_verdict();
    verdict.set_state(state);
    verdict.set_present_ms(std::max(own_ms, std::min(newest_ms, view_.now_ms())));
    return verdict;
  }

  bool IsOwn(const Series& series) const { return catalog().CategoryOf(series.templ) == category_; }

  void Resolve() {
    std::set<std::string> releases;
    for (size_t i = 0; i < table().series.size(); ++i) {
      const Series& series = table().series[i];
      if (IsOwn(series) && series.release > kOtherNameIndex) {
        releases.insert(table().releases[series.release]);
      }
    }
    Pronounce(store::v1::Verdict::STATE_RESOLVED)
        .mutable_releases()
        ->Add(releases.begin(), releases.end());
  }

  absl::Status Mute(const v1::Mute& mute) {
    store::v1::Verdict& verdict = Pronounce(store::v1::Verdict::STATE_MUTED);
    verdict.set_records_per_minute(mute.records_per_minute());
    if (!mute.has_end_time()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const int64_t end_ms, FromTimestamp(mute.end_time(), "the mute's end"));
    if (end_ms <= view_.now_ms()) return absl::InvalidArgumentError("the mute's end has passed");
    verdict.set_end_ms(end_ms);
    return absl::OkStatus();
  }

  absl::Status Merge(const v1::TriageCategoryRequest& request) {
    if (request.unmerge()) return absl::InvalidArgumentError("merge or unmerge, not both");
    if (request.merge_ids_size() > kMostMergedIds) {
      return absl::InvalidArgumentError(
          absl::StrCat("over the limit of ", kMostMergedIds, " categories in one merge"));
    }
    std::set<uint32_t> others;
    for (const std::string& id : request.merge_ids()) {
      ASSIGN_OR_RETURN(const uint32_t other, catalog().Resolve(table(), id));
      if (other != category_) others.insert(other);
    }
    if (others.empty()) return absl::OkStatus();
    const uint32_t overflow = catalog().CategoryOf(kOverflowTemplate);
    if (category_ == overflow || others.contains(overflow)) {
      return absl::InvalidArgumentError("the overflow category cannot be merged");
    }
    Decision& decision = Decide();
    for (const uint32_t other : others) {
      AddIds(catalog().Members(other), *decision.mutable_members());
    }
    const TriagePlacement& placement = view_.placement();
    const auto rulings = placement.rulings().find(category_);
    AddIds(rulings == placement.rulings().end()
               ? catalog().Members(category_)
               : placement.clustered()->Members(rulings->second.leader),
           *decision.mutable_merger()->mutable_leaders());
    return absl::OkStatus();
  }

  const TriagedView& view_;
  const Rules& rules_;
  const uint32_t category_;
  store::v1::TriageEntry entry_;
};

absl::StatusOr<v1::TriageCategoryResponse> TriageCategory(
    Tenants& tenants, const Call& call, const v1::TriageCategoryRequest& request) {
  ASSIGN_OR_RETURN(const std::shared_ptr<Tenant> tenant, tenants.ForRead(call.tenant));
  TriagedView view = TriagedView::Of(*tenant, tenants.NowMs());
  const auto resolve = [&] {
    return view.logs().catalog->Resolve(*view.logs().table, request.id());
  };
  ASSIGN_OR_RETURN(uint32_t category, resolve());
  ASSIGN_OR_RETURN(store::v1::TriageEntry entry,
                   TriageEditor(view, *tenant->settings()->rules(), category).Run(request));
  if (entry.decisions_size() > 0) {
    entry.MergeFrom(PlanTriageUpkeep(view));
    ASSIGN_OR_RETURN(const int outcome, tenant->Commit(TriagePart::kId, entry.SerializeAsString()));
    if (outcome == TriagePart::kFull) {
      return absl::ResourceExhaustedError(absl::StrCat("the tenant's triage is at its limit of ",
                                                       kMostTriageBytes >> 20,
                                                       " MiB; remove some notes"));
    }
    view = TriagedView::Of(*tenant, tenants.NowMs());
    ASSIGN_OR_RETURN(category, resolve());
  }
  v1::TriageCategoryResponse reply;
  Selection(view, kAllTime, {}).Describe(category, kListedShares, *reply.mutable_category());
  return reply;
}

}  // namespace

void AddTriageCategory(Api& api, Tenants& tenants) {
  api.AddUnary<v1::TriageCategoryRequest>("TriageCategory", Scope::kAdmin,
                                          std::bind_front(TriageCategory, std::ref(tenants)));
}

}  // namespace errsift
