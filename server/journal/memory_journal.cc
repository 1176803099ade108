#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "core/base/status.h"
#include "server/journal/journal.h"

namespace errsift {
namespace {

class MemoryLedger final : public Ledger {
 public:
  MemoryLedger(StateMachine& machine, const std::function<int64_t()>& now_ms,
               std::function<void()> on_close)
      : machine_(machine), now_ms_(now_ms), on_close_(std::move(on_close)) {}
  ~MemoryLedger() override { on_close_(); }

  void Submit(std::string entry, Done done) override { done(Apply(entry)); }

  absl::Status CatchUp() override {
    absl::MutexLock lock(&mutex_);
    return fault_;
  }

  bool exists() const {
    absl::MutexLock lock(&mutex_);
    return exists_;
  }

  absl::Status Reset() {
    absl::MutexLock lock(&mutex_);
    exists_ = false;
    fault_ = machine_.Restore("");
    return fault_;
  }

 private:
  absl::StatusOr<int> Apply(std::string_view entry) {
    absl::MutexLock lock(&mutex_);
    RETURN_IF_ERROR(fault_);
    exists_ = true;
    time_ms_ = std::max(time_ms_, now_ms_());
    absl::StatusOr<int> result = machine_.Apply(time_ms_, entry);
    fault_ = result.status();
    return result;
  }

  StateMachine& machine_;
  const std::function<int64_t()>& now_ms_;
  const std::function<void()> on_close_;

  mutable absl::Mutex mutex_;
  bool exists_ ABSL_GUARDED_BY(mutex_) = false;
  int64_t time_ms_ ABSL_GUARDED_BY(mutex_) = std::numeric_limits<int64_t>::min();
  absl::Status fault_ ABSL_GUARDED_BY(mutex_);
};

class MemoryJournal final : public Journal {
 public:
  explicit MemoryJournal(std::function<int64_t()> now_ms) : now_ms_(std::move(now_ms)) {}

  absl::StatusOr<std::unique_ptr<Ledger>> Open(const std::string& tenant,
                                               StateMachine& machine) override {
    absl::MutexLock lock(&mutex_);
    if (ledgers_.contains(tenant)) {
      return absl::FailedPreconditionError(absl::StrCat("tenant ", tenant, " is already open"));
    }
    auto ledger = std::make_unique<MemoryLedger>(machine, now_ms_, [this, tenant] {
      absl::MutexLock closing(&mutex_);
      ledgers_.erase(tenant);
    });
    ledgers_[tenant] = ledger.get();
    return ledger;
  }

  absl::StatusOr<std::vector<std::string>> ListTenants() override {
    absl::MutexLock lock(&mutex_);
    std::vector<std::string> names;
    for (const auto& [name, ledger] : ledgers_) {
      if (ledger->exists()) names.push_back(name);
    }
    return names;
  }

  absl::StatusOr<bool> Has(const std::string& tenant) override {
    absl::MutexLock lock(&mutex_);
    const auto found = ledgers_.find(tenant);
    return found != ledgers_.end() && found->second->exists();
  }

  absl::Status Delete(const std::string& tenant) override {
    absl::MutexLock lock(&mutex_);
    const auto found = ledgers_.find(tenant);
    return found == ledgers_.end() ? absl::OkStatus() : found->second->Reset();
  }

  absl::Status Backup(PieceWriter) override {
    return absl::FailedPreconditionError("an in-memory server has no store to back up");
  }

  bool Lead(const std::string&) override { return true; }
  bool shared() const override { return false; }

 private:
  const std::function<int64_t()> now_ms_;

  absl::Mutex mutex_;  // taken before a ledger's
  std::map<std::string, MemoryLedger*> ledgers_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace

std::unique_ptr<Journal> NewMemoryJournal(std::function<int64_t()> now_ms) {
  return std::make_unique<MemoryJournal>(std::move(now_ms));
}

}  // namespace errsift
