#include "server/changes/holding.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "server/api/convert.h"
#include "server/categories/marks.h"
#include "server/categories/selection.h"

namespace errsift {
namespace {

bool IsDealtWith(const TriagedView& view, const Finding& finding) {
  const uint32_t category = finding.subject.category;
  const v1::TriageState state = view.StateOf(category);
  if (state != v1::TRIAGE_STATE_RESOLVED) return state == v1::TRIAGE_STATE_MUTED;
  return finding.span.from <= MinuteOf(view.VerdictOf(category)->verdict().present_ms());
}

void Hold(const TableSnapshot& table, const Finding& finding, const std::string& name,
          v1::ChangeEvent event, HeldChanges& held) {
  *event.mutable_change() = ToApiChange(table, finding);
  *event.mutable_start_time() = event.change().window().start();
  const std::string key = absl::StrCat(ChangeKindName(event.change().kind()), "/", name);
  event.set_key(key);
  held[key] = std::move(event);
}

}  // namespace

HeldChanges FindHeldChanges(Tenant& tenant, int64_t now_ms) {
  const TriagedView view = TriagedView::Of(tenant, now_ms);
  const TableSnapshot& table = *view.logs().table;
  const WindowQuestion question = AlertQuestion(table, now_ms);
  const Selection recent(view, question.window, {});
  const Findings findings = MarkChanges(view, recent.passing(), question);
  HeldChanges held;
  for (const Finding& finding : findings.changes) {
    if (finding.kind > FindingKind::kSpiking || IsDealtWith(view, finding)) continue;
    v1::ChangeEvent event;
    recent.Describe(finding.subject.category, kListedShares, *event.mutable_category());
    const std::string id = event.category().id();
    Hold(table, finding, id, std::move(event), held);
  }
  for (const Finding& finding : findings.silent_services) {
    Hold(table, finding, table.services[finding.subject.service], {}, held);
  }
  return held;
}

std::vector<v1::ChangeEvent> AdvanceChanges(HeldChanges& held, HeldChanges fresh) {
  std::vector<v1::ChangeEvent> events;
  for (auto& [key, event] : fresh) {
    if (const auto known = held.find(key); known != held.end()) {
      *event.mutable_start_time() = known->second.start_time();
    } else {
      events.push_back(event);
    }
  }
  for (auto& [key, event] : held) {
    if (!fresh.contains(key)) events.emplace_back(std::move(event)).set_ended(true);
  }
  held = std::move(fresh);
  return events;
}

}  // namespace errsift
