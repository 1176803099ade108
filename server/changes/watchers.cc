#include "server/changes/watchers.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "absl/time/clock.h"
#include "core/base/status.h"
#include "server/categories/pages.h"
#include "server/categories/selection.h"

namespace errsift {
namespace {

constexpr absl::Duration kKeepAlive = absl::Seconds(30);
// A server that stops waits this long for its watchers to notice.
constexpr absl::Duration kOpenCheck = absl::Milliseconds(100);
// Looking takes at most a fifth of one core.
constexpr int kRestPerWork = 4;
constexpr size_t kMostUnreadBytes = 64 << 20;

bool EventPasses(const v1::ChangeEvent& event, const v1::Filter& filter) {
  const auto lists = [](const auto& wanted, const std::string& name) {
    return wanted.empty() || std::ranges::contains(wanted, name);
  };
  const v1::Category& category = event.category();
  const bool in_service =
      event.change().service().empty()
          ? filter.services().empty() ||
                std::any_of(
                    category.services().begin(), category.services().end(),
                    [&](const v1::Share& one) { return lists(filter.services(), one.value()); })
          : lists(filter.services(), event.change().service());
  return in_service && lists(filter.releases(), category.first_release()) &&
         category.level() >= filter.min_level() && HoldsText(category.template_(), filter.text());
}

}  // namespace

absl::Status ChangeWatchers::Watcher::Tell(const absl::StatusOr<HeldChanges>& all) {
  RETURN_IF_ERROR(all.status());
  if (call.responder->backlog() > kMostUnreadBytes) {
    return absl::UnavailableError("the client has fallen too far behind");
  }
  const v1::Filter& filter = call.request<v1::WatchChangesRequest>().filter();
  HeldChanges fresh;
  for (const auto& [key, event] : *all) {
    if (held.contains(key) || EventPasses(event, filter)) fresh[key] = event;
  }
  const std::vector<v1::ChangeEvent> events = AdvanceChanges(held, std::move(fresh));
  if (events.empty() && absl::Now() < sent + kKeepAlive) return absl::OkStatus();
  sent = absl::Now();
  return SendPages(*call.responder, v1::WatchChangesResponse(), events.size(),
                   [&](size_t i, auto& reply) { return &(*reply.add_events() = events[i]); });
}

ChangeWatchers::ChangeWatchers(Api& api, Tenants& tenants) : tenants_(tenants) {
  api.Add("WatchChanges", Scope::kRead, [this](const Call& call) { Begin(call); });
}

absl::StatusOr<HeldChanges> ChangeWatchers::Look(const std::string& tenant_name) const {
  ASSIGN_OR_RETURN(const std::shared_ptr<Tenant> tenant, tenants_.ForRead(tenant_name));
  return FindHeldChanges(*tenant, tenants_.NowMs());
}

void ChangeWatchers::Begin(const Call& call) {
  Watcher watcher{call};
  if (absl::Status status = watcher.Tell(Look(call.tenant)); !status.ok()) {
    return call.responder->Finish(std::move(status));
  }
  const absl::MutexLock lock(&mutex_);
  watchers_.push_back(std::move(watcher));
  if (!thread_.joinable()) thread_ = std::thread([this] { Run(); });
}

void ChangeWatchers::Run() {
  absl::Time due = absl::Now() + absl::Milliseconds(kChangePollMs);
  while (true) {
    {
      const absl::MutexLock lock(&mutex_);
      if (mutex_.AwaitWithTimeout(absl::Condition(&stopping_), kOpenCheck)) return;
      watchers_.remove_if([](const Watcher& watcher) {
        if (watcher.call.responder->open()) return false;
        watcher.call.responder->Finish(absl::UnavailableError("the call was cut short"));
        return true;
      });
    }
    const absl::Time began = absl::Now();
    if (began < due) continue;
    LookAtAll();
    due = absl::Now() +
          std::max(absl::Milliseconds(kChangePollMs), kRestPerWork * (absl::Now() - began));
  }
}

void ChangeWatchers::LookAtAll() {
  std::set<std::string> names;
  {
    const absl::MutexLock lock(&mutex_);
    for (const Watcher& watcher : watchers_) names.insert(watcher.call.tenant);
  }
  for (const std::string& name : names) {
    const absl::Time began = absl::Now();
    const absl::StatusOr<HeldChanges> all = Look(name);
    const absl::MutexLock lock(&mutex_);
    if (stopping_) return;
    watchers_.remove_if([&](Watcher& watcher) {
      // One that joined meanwhile has been told something newer.
      if (watcher.call.tenant != name || watcher.sent > began) return false;
      const absl::Status status = watcher.Tell(all);
      if (!status.ok()) watcher.call.responder->Finish(status);
      return !status.ok();
    });
  }
}

void ChangeWatchers::EndCalls(const std::string& reason) {
  const absl::MutexLock lock(&mutex_);
  for (const Watcher& watcher : watchers_) {
    watcher.call.responder->Finish(absl::UnavailableError(reason));
  }
  watchers_.clear();
}

void ChangeWatchers::Stop() {
  EndCalls("the server is stopping");
  std::thread thread;
  {
    const absl::MutexLock lock(&mutex_);
    stopping_ = true;
    thread.swap(thread_);
  }
  if (thread.joinable()) thread.join();
}

}  // namespace errsift
