#include "server/journal/shard.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "core/base/status.h"

namespace errsift {
namespace {

// They mostly wait for the database, so the number has nothing to do with cores.
constexpr int kRoundThreads = 8;

// One at a time bounds the memory that serialised snapshots take.
constexpr int kCompactionThreads = 1;

constexpr absl::Duration kShortestPoll = absl::Milliseconds(100);
constexpr absl::Duration kLongestPoll = absl::Seconds(1);

}  // namespace

class JournalShard::OpenLedger final : public Ledger {
 public:
  OpenLedger(JournalShard& shard, std::string tenant, std::shared_ptr<TenantLog> log)
      : shard_(shard), tenant_(std::move(tenant)), log_(std::move(log)) {}

  ~OpenLedger() override {
    log_->Close();
    absl::MutexLock lock(&shard_.mutex_);
    shard_.logs_.erase(tenant_);
  }

  void Submit(std::string entry, Done done) override {
    log_->Submit(std::move(entry), std::move(done));
  }
  absl::Status CatchUp() override { return log_->CatchUp(); }

 private:
  JournalShard& shard_;
  const std::string tenant_;
  const std::shared_ptr<TenantLog> log_;
};

JournalShard::JournalShard(std::unique_ptr<Database> database, const JournalOptions& options)
    : store_(std::move(database)),
      leases_(store_),
      compactions_(kCompactionThreads, /*niceness=*/0),
      rounds_(kRoundThreads, /*niceness=*/0),
      home_{store_, options, rounds_, compactions_} {
  if (store_.shared()) watcher_ = std::jthread([this] { WatchOtherNodes(); });
}

JournalShard::~JournalShard() { stopping_.Notify(); }

absl::StatusOr<std::unique_ptr<Ledger>> JournalShard::Open(const std::string& tenant,
                                                           StateMachine& machine) {
  const auto log = std::make_shared<TenantLog>(home_, tenant, machine);
  {
    absl::MutexLock lock(&mutex_);
    if (!logs_.try_emplace(tenant, log).second) {
      return absl::FailedPreconditionError(absl::StrCat("tenant ", tenant, " is already open"));
    }
  }
  auto ledger = std::make_unique<OpenLedger>(*this, tenant, log);
  if (const absl::Status status = log->Load(); !status.ok()) {
    return absl::Status(status.code(), absl::StrCat("tenant ", tenant, ": ", status.message()));
  }
  return ledger;
}

absl::Status JournalShard::Delete(const std::string& tenant) {
  RETURN_IF_ERROR(store_.Delete(tenant));
  const std::shared_ptr<TenantLog> log = Find(tenant);
  absl::Status status = log ? log->Refresh() : absl::OkStatus();
  status.Update(store_.Scrub());
  return status;
}

std::shared_ptr<TenantLog> JournalShard::Find(const std::string& tenant) {
  absl::MutexLock lock(&mutex_);
  const auto found = logs_.find(tenant);
  return found == logs_.end() ? nullptr : found->second;
}

// One query covers all tenants. NOTIFY would be prompter, but holds one lock for the whole database
// until the standby has answered, so that all tenants' commits would take turns.
void JournalShard::WatchOtherNodes() {
  absl::Duration pause = kShortestPoll;
  while (!stopping_.WaitForNotificationWithTimeout(pause)) {
    std::map<std::string, std::shared_ptr<TenantLog>> logs;
    {
      absl::MutexLock lock(&mutex_);
      logs = logs_;
    }
    if (logs.empty()) continue;
    const absl::Time start = absl::Now();
    auto ends = store_.Ends(SqlAccess::kPeek);
    if (!ends.ok()) continue;
    pause = std::clamp(20 * (absl::Now() - start), kShortestPoll, kLongestPoll);
    for (const auto& [tenant, log] : logs) log->NoticeEnd((*ends)[tenant]);
  }
}

}  // namespace errsift
