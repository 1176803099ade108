#include "server/journal/tenant_log.h"

#include <glog/logging.h>

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "core/base/status.h"
#include "server/journal/schema.h"

namespace errsift {
namespace {

// Both databases stop at 1 GB a value.
constexpr size_t kMaxEntryBytes = size_t{512} << 20;

// A block takes no further entry once it is this large.
constexpr size_t kBlockBytes = size_t{4} << 20;

constexpr absl::Duration kCatchUpPatience = absl::Seconds(8);

absl::Status ClosingError() { return absl::UnavailableError("the journal is closing"); }

}  // namespace

absl::Status TenantLog::Load() { return Round(); }

void TenantLog::Submit(std::string entry, Ledger::Done done) {
  if (entry.size() > kMaxEntryBytes) {
    done(absl::InvalidArgumentError(absl::StrCat("a journal entry of ", entry.size(),
                                                 " bytes is past the limit of ", kMaxEntryBytes)));
    return;
  }
  absl::ReleasableMutexLock lock(&mutex_);
  if (closed_) {
    lock.Release();
    done(ClosingError());
    return;
  }
  waiting_.push_back({std::move(entry), std::move(done)});
  Schedule();
}

absl::Status TenantLog::CatchUp() {
  if (home_.store.shared()) return Refresh();
  absl::MutexLock lock(&mutex_);
  return fault_;
}

absl::Status TenantLog::Refresh() {
  absl::MutexLock lock(&mutex_);
  const int64_t next_round = rounds_begun_ + 1;
  read_wanted_ = true;
  Schedule();
  const auto answered = [&]() ABSL_SHARED_LOCKS_REQUIRED(mutex_) {
    return closed_ || rounds_ended_ >= next_round;
  };
  if (!mutex_.AwaitWithTimeout(absl::Condition(&answered), kCatchUpPatience)) {
    return absl::UnavailableError("this node could not catch up with the journal in time");
  }
  return closed_ ? ClosingError() : last_outcome_;
}

void TenantLog::NoticeEnd(const LogPlace& end) {
  absl::MutexLock lock(&mutex_);
  if (end == applied_) return;
  read_wanted_ = true;
  Schedule();
}

void TenantLog::Close() {
  std::deque<Submission> unsent;
  std::function<std::string()> unused_snapshot;
  {
    absl::MutexLock lock(&mutex_);
    closed_ = true;
    // A callback may drop the ledger's last owner. Its round is then done with the machine.
    const bool in_callback = runner_ == std::this_thread::get_id();
    const auto quiet = [&]() ABSL_SHARED_LOCKS_REQUIRED(mutex_) {
      return !compacting_ && (in_callback || runner_ == std::thread::id());
    };
    mutex_.Await(absl::Condition(&quiet));
    unsent.swap(waiting_);
    unused_snapshot.swap(queued_snapshot_);
  }
  for (const Submission& submission : unsent) submission.done(ClosingError());
}

void TenantLog::Schedule() {
  if (scheduled_ || closed_) return;
  scheduled_ = true;
  home_.rounds.Run([self = shared_from_this()] { self->Round().IgnoreError(); });
}

std::vector<TenantLog::Submission> TenantLog::TakeGroup() {
  std::vector<Submission> group;
  for (size_t bytes = 0; bytes < kBlockBytes && !waiting_.empty(); waiting_.pop_front()) {
    bytes += waiting_.front().entry.size();
    group.push_back(std::move(waiting_.front()));
  }
  return group;
}

absl::Status TenantLog::Round() {
  std::vector<Submission> group;
  absl::Status outcome;
  {
    absl::MutexLock lock(&mutex_);
    if (closed_) return ClosingError();
    runner_ = std::this_thread::get_id();
    ++rounds_begun_;
    read_wanted_ = false;
    group = TakeGroup();
    outcome = fault_;
  }

  own_results_.clear();
  if (!outcome.ok()) outcome = RetryAfterFault(outcome);
  if (outcome.ok()) outcome = group.empty() ? reader_.ReadToEnd() : Commit(group);
  {
    absl::MutexLock lock(&mutex_);
    ++rounds_ended_;
    last_outcome_ = outcome;
    applied_ = reader_.place();
    const absl::Status fault = absl::IsUnavailable(outcome) ? absl::OkStatus() : outcome;
    // Load's caller reports its own failure.
    LOG_IF(ERROR, !fault.ok() && fault_.ok() && rounds_ended_ > 1)
        << "tenant " << tenant_ << " is stopped on this node: " << fault.message();
    fault_ = fault;
  }

  for (size_t i = 0; i < group.size(); ++i) {
    if (i < own_results_.size()) {
      group[i].done(own_results_[i]);
    } else if (outcome.ok()) {
      group[i].done(absl::UnavailableError(
          "a snapshot or a deletion overtook the entry before this node could apply it"));
    } else {
      group[i].done(outcome);
    }
  }
  group.clear();

  absl::MutexLock lock(&mutex_);
  runner_ = {};
  scheduled_ = false;
  if (read_wanted_ || !waiting_.empty()) Schedule();
  return outcome;
}

// A failed append is never repeated here, since it may have committed. If it did, a later round
// reads it like another node's.
absl::Status TenantLog::Commit(const std::vector<Submission>& group) {
  BlockContent content{.time_ms = home_.options.now_ms()};
  for (const Submission& submission : group) content.entries.push_back(submission.entry);
  const int64_t token = NewJournalId();
  std::string data = EncodeBlock(BlockContext(tenant_, token), content);
  const int64_t bytes = std::ssize(data);

  const absl::Time start = absl::Now();
  ASSIGN_OR_RETURN(const LogHead head, home_.store.Append(tenant_, token, data));
  if (home_.options.on_commit) home_.options.on_commit(absl::Now() - start, bytes);

  own_token_ = token;
  const absl::Status read = reader_.ReadAppended(head, std::move(data));
  own_token_ = 0;
  RETURN_IF_ERROR(read);
  CompactIfDue(bytes, head);
  return absl::OkStatus();
}

absl::Status TenantLog::RetryAfterFault(const absl::Status& fault) {
  const absl::StatusOr<LogHead> head = home_.store.Head(tenant_);
  if (!head.ok() || head->tenant_id == reader_.head().tenant_id) return fault;
  reader_.Forget();
  return absl::OkStatus();
}

// The node whose block crosses a multiple of the interval compacts. So nodes need no agreement, and
// a compaction that fails is tried again one interval later. Twice the snapshot's size keeps
// snapshots to a third of all bytes written.
void TenantLog::CompactIfDue(int64_t block_bytes, const LogHead& head) {
  const int64_t interval = std::max(home_.options.compact_after_bytes, 2 * head.snapshot.size);
  const int64_t since = head.place.logged - head.snapshot.place.logged;
  const bool first = !std::exchange(has_appended_, true);
  const bool crossed = since / interval > (first ? 0 : (since - block_bytes) / interval);
  if (!crossed || head.tenant_id != reader_.head().tenant_id) return;
  {
    absl::MutexLock lock(&mutex_);
    if (compacting_ || queued_snapshot_) return;
  }
  std::function<std::string()> serialise = machine_.Snapshot();
  const LogSnapshot snapshot{NewJournalId(), reader_.place(), time_ms_};
  absl::MutexLock lock(&mutex_);
  queued_snapshot_ = std::move(serialise);
  home_.compactions.Run(
      [self = shared_from_this(), head, snapshot] { self->Compact(head, snapshot); });
}

void TenantLog::Compact(const LogHead& head, LogSnapshot snapshot) {
  std::function<std::string()> serialise;
  {
    absl::MutexLock lock(&mutex_);
    if (closed_) return;
    serialise.swap(queued_snapshot_);
    compacting_ = true;
  }
  const std::string state = std::exchange(serialise, nullptr)();
  snapshot.size = std::ssize(state);

  LogStore& store = home_.store;
  absl::Status status = store.WriteSnapshot(tenant_, head.tenant_id, snapshot, state, [this] {
    absl::MutexLock lock(&mutex_);
    return closed_;
  });
  if (status.ok()) status = store.AdoptSnapshot(head.tenant_id, snapshot);
  // Other nodes trail a little. Keeping one interval spares them from loading each snapshot.
  const LogSnapshot& trim_to = store.shared() ? head.snapshot : snapshot;
  if (status.ok()) status = store.Trim(head.tenant_id, trim_to.place.position);
  LOG_IF(WARNING, !status.ok() && !absl::IsCancelled(status))
      << "compacting tenant " << tenant_
      << " failed, and will be tried again: " << status.message();

  absl::MutexLock lock(&mutex_);
  compacting_ = false;
}

absl::Status TenantLog::OnSnapshot(const LogSnapshot& snapshot, std::string_view state) {
  time_ms_ = snapshot.time_ms;
  return machine_.Restore(state);
}

absl::Status TenantLog::OnBlock(const LogBlock& block, const BlockContent& content) {
  time_ms_ = std::max(time_ms_, content.time_ms);
  for (const std::string_view entry : content.entries) {
    ASSIGN_OR_RETURN(const int result, machine_.Apply(time_ms_, entry));
    if (block.place.token == own_token_) own_results_.push_back(result);
  }
  return absl::OkStatus();
}

}  // namespace errsift
