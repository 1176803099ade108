#include "server/triage/triaged_view.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/catalog/series_picker.h"
#include "server/api/convert.h"
#include "server/triage/triage_part.h"

namespace errsift {
namespace {

using StoredVerdict = store::v1::Verdict;

// Whether records of this release can overtake the verdict.
bool CanOvertake(const StoredVerdict& verdict, const std::string& release) {
  if (verdict.state() == StoredVerdict::STATE_MUTED) return verdict.records_per_minute() > 0;
  return std::find(verdict.releases().begin(), verdict.releases().end(), release) ==
         verdict.releases().end();
}

}  // namespace

TriagedView TriagedView::Of(Tenant& tenant, int64_t now_ms, MinuteSpan window) {
  const LogsView clustered = tenant.part<LogsPart>().View(*tenant.settings(), window);
  return {clustered.table, tenant.part<TriagePart>().Place(clustered), now_ms};
}

TriagedView::TriagedView(std::shared_ptr<const TableSnapshot> table,
                         std::shared_ptr<const TriagePlacement> placement, int64_t now_ms)
    : logs_{std::move(table), placement->merged()},
      placement_(std::move(placement)),
      now_ms_(now_ms) {
  ForEachWitness(
      kAllTime,
      [&](uint32_t /*series*/, uint32_t category) {
        return !VerdictOf(category)->verdict().overtaken();
      },
      [&](uint32_t category, const Bucket& bucket, uint64_t count) {
        const uint64_t rate = VerdictOf(category)->verdict().records_per_minute();
        if (count / kTiers[bucket.tier].minutes >= rate) overtaken_.insert(category);
      });
}

const Decision* TriagedView::VerdictOf(uint32_t category) const {
  const auto found = placement_->rulings().find(category);
  if (found == placement_->rulings().end()) return nullptr;
  const Decision* const decision = found->second.On(Decision::kVerdict);
  const bool open =
      decision == nullptr || decision->verdict().state() == StoredVerdict::STATE_UNSPECIFIED;
  return open ? nullptr : decision;
}

void TriagedView::ForEachWitness(MinuteSpan span,
                                 absl::FunctionRef<bool(uint32_t series, uint32_t)> wanted,
                                 WitnessVisitor visit) const {
  if (placement_->rulings().empty()) return;
  const TableSnapshot& table = *logs_.table;
  std::vector<bool> picked(table.series.size());
  std::vector<uint32_t> categories(picked.size());  // by series
  std::vector<int64_t> presents(logs_.catalog->size());
  int64_t earliest_ms = kLastTimeMs;
  for (uint32_t i = 0; i < picked.size(); ++i) {
    const Series& series = table.series[i];
    const uint32_t category = categories[i] = logs_.catalog->CategoryOf(series.templ);
    const Decision* const decision = VerdictOf(category);
    picked[i] = decision != nullptr && wanted(i, category) &&
                CanOvertake(decision->verdict(), table.releases[series.release]);
    if (!picked[i]) continue;
    presents[category] = decision->verdict().present_ms();
    earliest_ms = std::min(earliest_ms, presents[category]);
  }
  const SeriesPicker picker(picked);
  for (const Bucket& bucket : BucketsIn(table, span)) {
    if (bucket.end_minute() * kMinuteMs <= earliest_ms || IsDatedAhead(bucket)) continue;
    for (const auto& [category, sum] : TallyPicked(bucket, picker, categories)) {
      if (sum.last_ms > presents[category]) visit(category, bucket, sum.count);
    }
  }
}

v1::TriageState TriagedView::StateOf(uint32_t category) const {
  const Decision* const decision = VerdictOf(category);
  if (decision == nullptr) return v1::TRIAGE_STATE_UNSPECIFIED;
  const StoredVerdict& verdict = decision->verdict();
  const bool overtaken = verdict.overtaken() || overtaken_.contains(category);
  if (verdict.state() == StoredVerdict::STATE_RESOLVED) {
    return overtaken ? v1::TRIAGE_STATE_REGRESSED : v1::TRIAGE_STATE_RESOLVED;
  }
  const bool ended = overtaken || (verdict.has_end_ms() && verdict.end_ms() <= now_ms_);
  return ended ? v1::TRIAGE_STATE_UNSPECIFIED : v1::TRIAGE_STATE_MUTED;
}

void TriagedView::Describe(uint32_t category, v1::Category& out) const {
  const auto found = placement_->rulings().find(category);
  if (found == placement_->rulings().end()) return;
  const auto on = [&](Decision::SubjectCase subject) -> const Decision& {
    const Decision* const decision = found->second.On(subject);
    return decision == nullptr ? Decision::default_instance() : *decision;
  };
  v1::Triage triage;
  triage.set_state(StateOf(category));
  triage.set_name(on(Decision::kName).name());
  triage.set_owner(on(Decision::kOwner).owner());
  triage.set_note(on(Decision::kNote).note());
  triage.set_merged(found->second.merged);
  if (triage.state() != v1::TRIAGE_STATE_UNSPECIFIED) {
    *triage.mutable_state_time() = ToTimestamp(on(Decision::kVerdict).time_ms());
  }
  if (triage.state() == v1::TRIAGE_STATE_MUTED) {
    const StoredVerdict& verdict = on(Decision::kVerdict).verdict();
    v1::Mute& mute = *triage.mutable_mute();
    mute.set_records_per_minute(verdict.records_per_minute());
    if (verdict.has_end_ms()) *mute.mutable_end_time() = ToTimestamp(verdict.end_ms());
  }
  if (triage.ByteSizeLong() > 0) *out.mutable_triage() = std::move(triage);
}

std::vector<Finding> TriagedView::Regressions(MinuteSpan span,
                                              const std::vector<bool>& passing) const {
  std::map<uint32_t, Finding> found;
  ForEachWitness(
      span,
      [&](uint32_t series, uint32_t category) {
        return passing[series] && StateOf(category) == v1::TRIAGE_STATE_REGRESSED;
      },
      [&](uint32_t category, const Bucket& bucket, uint64_t count) {
        const Finding first{{category}, FindingKind::kRegressed, {bucket.start_minute, span.from}};
        Finding& finding = found.try_emplace(category, first).first->second;
        finding.span.to = std::max(finding.span.to, bucket.end_minute());
        finding.count += count;
        // A regression is certain. This only ranks the larger first.
        finding.score = static_cast<double>(finding.count);
      });
  std::vector<Finding> regressions;
  regressions.reserve(found.size());
  for (const auto& [category, finding] : found) regressions.push_back(finding);
  return regressions;
}

}  // namespace errsift
