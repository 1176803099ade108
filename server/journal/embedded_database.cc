#include "server/journal/embedded_database.h"

#include <glog/logging.h>

#include <utility>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "core/base/status.h"

namespace errsift {
namespace {

class EmbeddedDatabase final : public Database {
 public:
  explicit EmbeddedDatabase(std::unique_ptr<DataFolder> folder) : folder_(std::move(folder)) {}

  absl::StatusOr<SqlRows> Run(SqlAccess access, std::span<const SqlStatement> statements) override {
    const bool writes = access == SqlAccess::kWrite || access == SqlAccess::kSlowWrite;
    return Perform(writes, [&] { return folder_->Query(statements); });
  }

  absl::Status Scrub() override {
    const auto scrub = [&]() -> absl::StatusOr<SqlRows> {
      RETURN_IF_ERROR(folder_->Scrub());
      return SqlRows();
    };
    return Perform(/*in_transaction=*/false, scrub).status();
  }

 private:
  using Work = absl::FunctionRef<absl::StatusOr<SqlRows>()>;

  struct Job {
    bool in_transaction;
    Work work;
    absl::StatusOr<SqlRows> result;
    bool done = false;
  };

  absl::StatusOr<SqlRows> Perform(bool in_transaction, Work work) {
    Job job{in_transaction, work, SqlRows()};
    std::vector<Job*> group;
    {
      absl::MutexLock lock(&mutex_);
      queue_.push_back(&job);
      const auto turn = [&]() ABSL_SHARED_LOCKS_REQUIRED(mutex_) { return job.done || !busy_; };
      mutex_.Await(absl::Condition(&turn));
      if (job.done) return std::move(job.result);
      busy_ = true;
      group.swap(queue_);
    }
    RunGroup(group);
    absl::MutexLock lock(&mutex_);
    for (Job* member : group) member->done = true;
    busy_ = false;
    return std::move(job.result);
  }

  // Reads stay outside the transaction, so a full disk does not fail them.
  void RunGroup(const std::vector<Job*>& group) {
    std::vector<Job*> writes;
    for (Job* job : group) {
      if (job->in_transaction) {
        writes.push_back(job);
      } else {
        job->result = job->work();
      }
    }
    if (writes.empty()) return;
    const absl::Status status = folder_->Write([&] {
      for (Job* job : writes) {
        job->result = job->work();
        RETURN_IF_ERROR(job->result.status());
      }
      return absl::OkStatus();
    });
    if (status.ok()) return;
    LOG_EVERY_T(WARNING, 10) << "refusing writes: " << status.message();
    for (Job* job : writes) job->result = status;
  }

  const std::unique_ptr<DataFolder> folder_;  // used by whoever set busy_

  absl::Mutex mutex_;
  std::vector<Job*> queue_ ABSL_GUARDED_BY(mutex_);
  bool busy_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace

std::unique_ptr<Database> NewEmbeddedDatabase(std::unique_ptr<DataFolder> folder) {
  return std::make_unique<EmbeddedDatabase>(std::move(folder));
}

}  // namespace errsift
