#include "server/alerts/alert_plan.h"

#include <glog/logging.h>

#include <algorithm>
#include <initializer_list>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "core/base/minutes.h"
#include "core/base/text.h"
#include "server/alerts/http_post.h"

namespace errsift {
namespace {

// An outage spreads from service to service over minutes.
constexpr int64_t kIncidentGapMs = 10 * kMinuteMs;

constexpr size_t kAlertTitleBytes = 200;
constexpr size_t kAlertTextBytes = 1024;

std::string UtcText(absl::Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", time, absl::UTCTimeZone());
}

// That of the latest alert if it is recent, or else a new one, named after its time.
std::string IncidentAt(const AlertBook& book, int64_t now_ms) {
  const auto latest = std::max_element(book.begin(), book.end(), [](const auto& a, const auto& b) {
    return a.second.opened_ms() < b.second.opened_ms();
  });
  const bool recent = latest != book.end() && now_ms - latest->second.opened_ms() <= kIncidentGapMs;
  return recent ? AlertLabel(latest->second, "incident") : UtcText(absl::FromUnixMillis(now_ms));
}

std::string KindLabel(const v1::Change& change) {
  const std::string& name = v1::ChangeKind_Name(change.kind());
  return absl::AsciiStrToLower(absl::StripPrefix(name, "CHANGE_KIND_"));
}

std::string SeverityLabel(const v1::ChangeEvent& event) {
  if (event.category().level() == v1::LEVEL_FATAL) return "critical";
  const bool error = event.category().level() == v1::LEVEL_ERROR ||
                     event.category().level() == v1::LEVEL_UNSPECIFIED;
  return event.has_category() && error ? "error" : "warning";
}

// The service that changed, or else the one with most of the records.
std::string ServiceLabel(const v1::ChangeEvent& event) {
  const bool named = !event.change().service().empty() || event.category().services().empty();
  return named ? event.change().service() : event.category().services(0).value();
}

std::string AlertSummary(const v1::ChangeEvent& event) {
  const std::string service = ServiceLabel(event);
  if (!event.has_category()) return absl::StrCat("Service ", service, " has gone silent");
  const std::string& name = event.category().triage().name();
  const std::string& code = event.change().code();
  std::string kind = KindLabel(event.change());
  kind[0] = absl::ascii_toupper(kind[0]);
  return absl::StrCat(
      kind, code.empty() ? "" : " code ", code, service.empty() ? "" : " in ", service, ": ",
      ToAbsl(CutUtf8(name.empty() ? event.category().template_() : name, kAlertTitleBytes)));
}

std::string AlertDescription(const v1::Change& change, absl::Time start) {
  return absl::StrFormat("%d record%s since %s, against %.1f expected", change.count(),
                         change.count() == 1 ? "" : "s", UtcText(start), change.expected_count());
}

// From an hour before the change, so that the link still shows it days later.
std::string PortalQuery(const std::string& tenant, const v1::ChangeEvent& event, absl::Time start) {
  const std::string subject = event.has_category()
                                  ? "category=" + event.category().id()
                                  : "service=" + PercentEncode(event.change().service());
  return absl::StrCat("tenant=", tenant, "&", subject, "&from=", UtcText(start - absl::Hours(1)));
}

void PutNonEmpty(std::initializer_list<std::pair<const char*, std::string>> pairs,
                 google::protobuf::Map<std::string, std::string>& map) {
  for (const auto& [name, value] : pairs) {
    if (!value.empty()) map[name] = CutUtf8(value, kAlertTextBytes);
  }
}

store::v1::Alert DescribeChange(const std::string& tenant, const v1::ChangeEvent& event,
                                const std::string& incident) {
  const v1::Category& category = event.category();
  const absl::Time start = absl::FromUnixSeconds(event.change().window().start().seconds());
  store::v1::Alert alert;
  alert.set_key(event.key());
  alert.set_portal_query(PortalQuery(tenant, event, start));
  PutNonEmpty({{"alertname", "ErrsiftChange"},
               {"tenant", tenant},
               {"incident", incident},
               {"kind", KindLabel(event.change())},
               {"category", category.id()},
               {"severity", SeverityLabel(event)},
               {"service", ServiceLabel(event)},
               {"code", event.change().code()},
               {"owner", category.triage().owner()}},
              *alert.mutable_labels());
  PutNonEmpty({{"summary", AlertSummary(event)},
               {"description", AlertDescription(event.change(), start)},
               {"template", category.template_()},
               {"sample", category.sample()},
               {"first_release", category.first_release()},
               {"note", category.triage().note()}},
              *alert.mutable_annotations());
  return alert;
}

bool MoreUrgentChange(const v1::ChangeEvent* a, const v1::ChangeEvent* b) {
  return std::tuple(a->change().kind(), b->change().count()) <
         std::tuple(b->change().kind(), a->change().count());
}

}  // namespace

store::v1::AlertUpdate PlanAlerts(const std::string& tenant, const AlertBook& book,
                                  const HeldChanges& held, int64_t now_ms) {
  store::v1::AlertUpdate update;
  for (const auto& [key, alert] : book) {
    if (IsFiring(alert) && !held.contains(key)) update.add_close(key);
  }
  std::vector<const v1::ChangeEvent*> started;
  for (const auto& [key, event] : held) {
    const auto known = book.find(key);
    if (known == book.end() || !IsFiring(known->second)) started.push_back(&event);
  }
  const size_t room = kMaxOpenAlerts - std::min(kMaxOpenAlerts, held.size() - started.size());
  if (started.size() > room) {
    LOG_EVERY_T(WARNING, 600) << "tenant " << tenant << " has " << held.size()
                              << " changes, over the limit of " << kMaxOpenAlerts << " alerts";
    std::stable_sort(started.begin(), started.end(), MoreUrgentChange);
    started.resize(room);
  }
  const std::string incident = IncidentAt(book, now_ms);
  for (const auto* event : started) *update.add_open() = DescribeChange(tenant, *event, incident);
  return update;
}

}  // namespace errsift
