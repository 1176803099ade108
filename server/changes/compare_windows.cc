#include "server/changes/compare_windows.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "core/base/status.h"
#include "core/change/compare.h"
#include "core/change/joint_tables.h"
#include "server/categories/marks.h"
#include "server/categories/pages.h"
#include "server/categories/selection.h"
#include "server/categories/window.h"
#include "server/triage/triage_part.h"

namespace errsift {
namespace {

constexpr int kMostSilentServices = 1000;
// A side that spans less has no rate to speak of.
constexpr double kLeastTimedMinutes = 10.0 / 60;

// Both sides have the same catalog.
struct WindowComparison {
  Selection before;
  Selection after;
  Findings findings;
  v1::Basis basis = v1::BASIS_TIME;
};

WindowComparison AgainstHistory(const TriagedView& view, MinuteSpan asked,
                                const v1::Filter& filter) {
  Selection after(view, asked, filter);
  const v1::Filter wider = WithoutReleases(filter);
  Findings findings =
      MarkChanges(view, PassingSeries(view.logs(), wider), {after.span(), view.now_ms()});
  // These rose in a release that the filter leaves out.
  std::erase_if(findings.changes, [&](const Finding& finding) {
    return finding.kind <= FindingKind::kSpiking &&
           after.tally(finding.subject.category).count == 0;
  });
  Selection before(view, findings.baseline, wider);
  return {std::move(before), std::move(after), std::move(findings)};
}

// The baseline's view and the window's.
absl::StatusOr<std::pair<TriagedView, TriagedView>> ViewsToCompare(Tenants& tenants,
                                                                   const Call& call, Tenant& tenant,
                                                                   const std::string& other_name) {
  const int64_t now_ms = tenants.NowMs();
  if (other_name.empty() || other_name == call.tenant) {
    const TriagedView view = TriagedView::Of(tenant, now_ms);
    return std::pair(view, view);
  }
  RETURN_IF_ERROR(CheckTenantName(other_name));
  if (!call.grant->Covers(other_name)) {
    return absl::PermissionDeniedError("the token is not for the tenant " + other_name);
  }
  ASSIGN_OR_RETURN(const std::shared_ptr<Tenant> other, tenants.ForRead(other_name));
  const auto [own, theirs] =
      JoinTables(*tenant.part<LogsPart>().TableNow(), *other->part<LogsPart>().TableNow());
  const auto catalog = std::make_shared<Catalog>(Catalog::OfAll(*own, *tenant.settings()->rules()));
  const auto placement =
      std::make_shared<TriagePlacement>(tenant.part<TriagePart>().book(), LogsView{own, catalog});
  return std::pair(TriagedView(theirs, placement, now_ms), TriagedView(own, placement, now_ms));
}

absl::StatusOr<WindowComparison> AgainstBaseline(Tenants& tenants, const Call& call, Tenant& tenant,
                                                 const v1::CompareWindowsRequest& request,
                                                 MinuteSpan asked) {
  const int64_t now_ms = tenants.NowMs();
  ASSIGN_OR_RETURN(const MinuteSpan baseline, ReadWindow(request.baseline(), now_ms));
  ASSIGN_OR_RETURN(const auto views,
                   ViewsToCompare(tenants, call, tenant, request.baseline_tenant()));
  v1::Filter baseline_filter = request.filter();
  *baseline_filter.mutable_releases() = request.baseline_releases();
  WindowComparison result{{views.first, baseline, baseline_filter},
                          {views.second, asked, request.filter()}};
  const auto side_of = [](const Selection& one) {
    return ComparedSide{one.table(), one.span(), one.series_tallies(), one.passing()};
  };
  const ComparedSide before = side_of(result.before);
  const ComparedSide after = side_of(result.after);
  const double before_minutes = WatchedMinutes(before, baseline, now_ms);
  const double after_minutes = WatchedMinutes(after, asked, now_ms);
  const bool timed = std::min(before_minutes, after_minutes) >= kLeastTimedMinutes;
  if (request.basis() == v1::BASIS_TIME && !timed) {
    return absl::FailedPreconditionError(
        "a side spans under ten seconds, so the two cannot be compared by time");
  }
  if (request.basis() == v1::BASIS_VOLUME || !timed) result.basis = v1::BASIS_VOLUME;
  const Catalog& catalog = result.after.catalog();
  const double size_ratio = result.basis == v1::BASIS_TIME ? after_minutes / before_minutes
                                                           : VolumeRatio(catalog, before, after);
  result.findings = CompareSides(catalog, before, after, size_ratio, kChosenSides);
  AddRegressions(views.second, after.span, after.passing, result.findings);
  return result;
}

// The fields that only the first reply has. `shown` are the changes that will be sent.
v1::CompareWindowsResponse SummaryOf(const WindowComparison& comparison,
                                     std::span<const Finding> shown) {
  const auto& [before, after, findings, basis] = comparison;
  v1::CompareWindowsResponse reply;
  if (after.span() != MinuteSpan()) *reply.mutable_window() = ToApiWindow(after.span());
  if (!findings.baseline.empty()) *reply.mutable_baseline() = ToApiWindow(findings.baseline);
  reply.set_basis(basis);
  for (uint32_t category = 0; category < after.catalog().size(); ++category) {
    const uint64_t earlier = before.tally(category).count;
    const uint64_t count = after.tally(category).count;
    reply.set_total_count(reply.total_count() + count);
    reply.set_baseline_count(reply.baseline_count() + earlier);
    if (earlier + count > 0 && findings.Of(category) == nullptr) {
      reply.set_unchanged_count(reply.unchanged_count() + 1);
    }
  }
  uint64_t remainder = reply.total_count();
  for (const Finding& finding : shown) remainder -= after.tally(finding.subject.category).count;
  reply.set_remainder_count(remainder);

  std::map<FindingKind, uint64_t> kinds;
  for (const Finding& finding : findings.changes) ++kinds[finding.kind];
  for (const auto& [kind, count] : kinds) {
    auto& out = *reply.add_kinds();
    out.set_kind(static_cast<v1::ChangeKind>(kind));
    out.set_category_count(count);
  }
  std::set<std::string> silent;
  for (const Finding& finding : findings.silent_services) {
    if (finding.subject.service <= kOtherNameIndex) continue;
    silent.insert(after.table().services[finding.subject.service]);
  }
  for (const std::string& service : silent) {
    if (reply.silent_services_size() < kMostSilentServices) reply.add_silent_services(service);
  }
  return reply;
}

absl::Status SendComparison(const WindowComparison& comparison, size_t top, Responder& responder) {
  const Selection& after = comparison.after;
  std::vector<Finding> shown = comparison.findings.changes;
  absl::flat_hash_map<uint32_t, uint64_t> ids;
  for (const Finding& finding : shown) {
    const uint32_t category = finding.subject.category;
    ids[category] = after.catalog().Oldest(after.table(), category).id;
  }
  std::ranges::sort(shown, {}, [&](const Finding& finding) {
    return std::tuple(finding.kind, -finding.score, ids[finding.subject.category]);
  });
  if (top > 0 && top < shown.size()) shown.resize(top);
  const auto add = [&](size_t i, v1::CompareWindowsResponse& reply) {
    const uint32_t category = shown[i].subject.category;
    const uint64_t count = after.tally(category).count;
    v1::Category* const out = reply.add_categories();
    (count > 0 ? after : comparison.before).Describe(category, kListedShares, *out);
    out->set_count(count);
    *out->mutable_change() = ToApiChange(after.table(), shown[i]);
    return out;
  };
  return SendPages(responder, SummaryOf(comparison, shown), shown.size(), add);
}

absl::Status CompareWindows(Tenants& tenants, const Call& call,
                            const v1::CompareWindowsRequest& request) {
  ASSIGN_OR_RETURN(const MinuteSpan asked, ReadWindow(request.window(), tenants.NowMs()));
  ASSIGN_OR_RETURN(const std::shared_ptr<Tenant> tenant, tenants.ForRead(call.tenant));
  if (NamesBaseline(request)) {
    ASSIGN_OR_RETURN(const WindowComparison comparison,
                     AgainstBaseline(tenants, call, *tenant, request, asked));
    return SendComparison(comparison, request.top(), *call.responder);
  }
  if (request.basis() == v1::BASIS_VOLUME) {
    return absl::InvalidArgumentError("a comparison by volume needs a baseline");
  }
  const TriagedView view = TriagedView::Of(*tenant, tenants.NowMs(), asked);
  return SendComparison(AgainstHistory(view, asked, request.filter()), request.top(),
                        *call.responder);
}

}  // namespace

void AddCompareWindows(Api& api, Tenants& tenants) {
  api.AddStreaming<v1::CompareWindowsRequest>("CompareWindows", Scope::kRead,
                                              std::bind_front(CompareWindows, std::ref(tenants)));
}

}  // namespace errsift
