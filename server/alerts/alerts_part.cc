#include "server/alerts/alerts_part.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/base/minutes.h"
#include "core/base/status.h"

namespace errsift {
namespace {

// Time for Alertmanager to get the resolution again if it missed it.
constexpr int64_t kClosedAlertMs = 15 * kMinuteMs;

// Time for a dead webhook to come back and hear the resolution.
constexpr int64_t kUnheardAlertMs = kDayMs;

// The retention also ends an alert that stays open because no receiver is configured any more.
int64_t AlertExpiryMs(const store::v1::Alert& alert, int64_t retention_ms) {
  if (IsFiring(alert)) return alert.opened_ms() + std::max(retention_ms, kDayMs);
  return alert.closed_ms() + (alert.told().empty() ? kClosedAlertMs : kUnheardAlertMs);
}

// Keeps the closed alerts to as many as may be open, preferring the unheard and then the latest.
void DropSurplusAlerts(AlertBook& book) {
  std::vector<std::pair<int64_t, std::string>> closed;
  for (const auto& [key, alert] : book) {
    if (!IsFiring(alert)) closed.emplace_back(AlertExpiryMs(alert, 0), key);
  }
  std::sort(closed.begin(), closed.end());
  for (size_t i = 0; i + kMaxOpenAlerts < closed.size(); ++i) book.erase(closed[i].second);
}

void OpenAlert(store::v1::Alert fresh, int64_t now_ms, AlertBook& book) {
  const auto [place, absent] = book.try_emplace(fresh.key());
  store::v1::Alert& alert = place->second;
  if (!absent && IsFiring(alert)) return;
  // A webhook that missed the resolution is right again to think that it fires.
  fresh.mutable_told()->Swap(alert.mutable_told());
  fresh.set_opened_ms(now_ms);
  alert = std::move(fresh);
}

void SetTold(const std::string& key, const std::string& webhook, bool firing, AlertBook& book) {
  const auto found = book.find(key);
  if (found == book.end()) return;
  auto& told = *found->second.mutable_told();
  told.erase(std::remove(told.begin(), told.end(), webhook), told.end());
  if (firing) *told.Add() = webhook;
}

template <class Stored>
absl::StatusOr<Stored> ParseStoredAlerts(std::string_view bytes) {
  Stored stored;
  if (stored.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return stored;
  return absl::DataLossError("the stored alerts are damaged");
}

}  // namespace

std::string AlertLabel(const store::v1::Alert& alert, const std::string& name) {
  const auto found = alert.labels().find(name);
  return found == alert.labels().end() ? "" : found->second;
}

std::shared_ptr<const AlertBook> AlertsPart::book() const {
  const absl::MutexLock lock(&mutex_);
  return book_;
}

absl::StatusOr<int> AlertsPart::Apply(const JournalMoment& moment, std::string_view body) {
  ASSIGN_OR_RETURN(const auto update, ParseStoredAlerts<store::v1::AlertUpdate>(body));
  AlertBook next = *book();
  for (const store::v1::Alert& alert : update.open()) OpenAlert(alert, moment.now_ms, next);
  for (const std::string& key : update.close()) {
    const auto found = next.find(key);
    if (found != next.end() && IsFiring(found->second)) found->second.set_closed_ms(moment.now_ms);
  }
  for (const std::string& key : update.told_firing()) SetTold(key, update.webhook(), true, next);
  for (const std::string& key : update.told_resolved()) SetTold(key, update.webhook(), false, next);
  DropSurplusAlerts(next);
  Replace(std::move(next), moment.limits.retention_ms);
  return kApplied;
}

void AlertsPart::Expire(const JournalMoment& moment) {
  AlertBook next = *book();
  std::erase_if(next, [&moment](const auto& entry) {
    return AlertExpiryMs(entry.second, moment.limits.retention_ms) <= moment.now_ms;
  });
  Replace(std::move(next), moment.limits.retention_ms);
}

int64_t AlertsPart::ExpiryDue() const {
  const absl::MutexLock lock(&mutex_);
  int64_t due = Part::ExpiryDue();
  for (const auto& [key, alert] : *book_) due = std::min(due, AlertExpiryMs(alert, retention_ms_));
  return due;
}

std::function<std::string()> AlertsPart::Snapshot() {
  return [held = book()] {
    store::v1::AlertsSnapshot stored;
    for (const auto& [key, alert] : *held) *stored.add_alerts() = alert;
    return stored.SerializeAsString();
  };
}

absl::Status AlertsPart::Restore(std::string_view state) {
  ASSIGN_OR_RETURN(const auto stored, ParseStoredAlerts<store::v1::AlertsSnapshot>(state));
  AlertBook next;
  for (const store::v1::Alert& alert : stored.alerts()) next[alert.key()] = alert;
  Replace(std::move(next), TableLimits().retention_ms);
  return absl::OkStatus();
}

void AlertsPart::Replace(AlertBook book, int64_t retention_ms) {
  const absl::MutexLock lock(&mutex_);
  book_ = std::make_shared<const AlertBook>(std::move(book));
  retention_ms_ = retention_ms;
}

absl::Status CommitAlerts(Tenant& tenant, const store::v1::AlertUpdate& update) {
  RETURN_IF_ERROR(tenant.CatchUp());
  if (!tenant.exists()) return absl::OkStatus();
  return tenant.Commit(AlertsPart::kId, update.SerializeAsString()).status();
}

}  // namespace errsift
