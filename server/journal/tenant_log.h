// One open tenant of a durable journal. Work goes in rounds, one at a time, on shared threads: a
// round commits all waiting entries as one block, applies the log up to it, and answers whoever
// waited. Entries that arrive meanwhile form the next round's block. Thread-safe.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "core/base/worker_pool.h"
#include "server/journal/journal.h"
#include "server/journal/log_reader.h"
#include "server/journal/open.h"
#include "server/journal/store.h"

namespace errsift {

class TenantLog final : public std::enable_shared_from_this<TenantLog>, private LogReader::Sink {
 public:
  // What the tenants of one database share. It outlives them.
  struct Home {
    LogStore& store;
    const JournalOptions& options;
    WorkerPool& rounds;
    WorkerPool& compactions;
  };

  TenantLog(const Home& home, const std::string& tenant, StateMachine& machine)
      : home_(home), tenant_(tenant), machine_(machine), reader_(home.store, tenant, *this) {}

  // The first round, on the caller's thread. Other calls may come before it, and wait their turn.
  absl::Status Load();

  // As Ledger's.
  void Submit(std::string entry, Ledger::Done done);
  absl::Status CatchUp();

  // Reads the log to its end, even where this node is the only writer.
  absl::Status Refresh();

  // Starts a round, without waiting for it, unless all up to `end` is applied.
  void NoticeEnd(const LogPlace& end);

  // Waits for running work and fails the rest. The machine is not called again.
  void Close();

 private:
  struct Submission {
    std::string entry;
    Ledger::Done done;
  };

  void Schedule() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  std::vector<Submission> TakeGroup() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status Round();
  absl::Status Commit(const std::vector<Submission>& group);
  absl::Status RetryAfterFault(const absl::Status& fault);
  void CompactIfDue(int64_t block_bytes, const LogHead& head);
  void Compact(const LogHead& head, LogSnapshot snapshot);

  absl::Status OnSnapshot(const LogSnapshot& snapshot, std::string_view state) override;
  absl::Status OnBlock(const LogBlock& block, const BlockContent& content) override;

  const Home& home_;
  const std::string tenant_;

  // Used only by the running round.
  StateMachine& machine_;
  LogReader reader_;
  int64_t time_ms_ = 0;
  int64_t own_token_ = 0;         // of the block that this round appended
  std::vector<int> own_results_;  // for those of its entries that were applied
  bool has_appended_ = false;

  absl::Mutex mutex_;
  std::deque<Submission> waiting_ ABSL_GUARDED_BY(mutex_);
  bool read_wanted_ ABSL_GUARDED_BY(mutex_) = false;
  bool scheduled_ ABSL_GUARDED_BY(mutex_) = true;  // a round is queued or running; Load at first
  std::thread::id runner_ ABSL_GUARDED_BY(mutex_);
  int64_t rounds_begun_ ABSL_GUARDED_BY(mutex_) = 0;
  int64_t rounds_ended_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::Status last_outcome_ ABSL_GUARDED_BY(mutex_);
  absl::Status fault_ ABSL_GUARDED_BY(mutex_);  // lasts until the tenant is deleted
  LogPlace applied_ ABSL_GUARDED_BY(mutex_);
  std::function<std::string()> queued_snapshot_ ABSL_GUARDED_BY(mutex_);
  bool compacting_ ABSL_GUARDED_BY(mutex_) = false;
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace errsift
