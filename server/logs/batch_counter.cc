#include "server/logs/batch_counter.h"

#include <algorithm>
#include <utility>

#include "errsift/store/v1/table.pb.h"
#include "server/logs/logs_part.h"

namespace errsift {
namespace {

// Samples may take this share of the log's bytes, which keeps the journal under 1/200 of them,
// and this much a second, so that a quiet tenant has samples too.
constexpr size_t kLogBytesPerSampleByte = 1024;
constexpr int64_t kSampleBytesPerMs = 4;
constexpr size_t kMaxSampleAllowance = 512 << 10;

// A delta takes no further batch past any of these. They bound the work of a journal's thread,
// which finishes open deltas and reads the batches of a refused one again.
constexpr size_t kSharedTextBytes = 1 << 20;
constexpr size_t kSharedDeltaBytes = 512 << 10;
constexpr size_t kSharedBatches = 512;

}  // namespace

// For one thread at a time.
class BatchCounter::SharedDelta {
 public:
  struct Member {
    BatchJob job;
    CollectedCounts counts;
  };

  // With `spell_out`, it holds the text of every template, so that it cannot be incomplete.
  SharedDelta(const BatchJob& first, bool spell_out)
      : tenant_(first.tenant),
        settings_(tenant_->settings()),
        collector_(*settings_->rules(),
                   {.min_level = settings_->min_level(),
                    .now_ms = first.now_ms,
                    .know = [&logs = tenant_->part<LogsPart>(), spell_out](uint64_t id) {
                      return spell_out ? KnownTemplate() : logs.Know(id);
                    }}) {}

  void Add(BatchJob job, size_t sample_allowance) {
    const std::shared_ptr<Workbench> bench = settings_->BorrowWorkbench();
    collector_.AllowSamples(sample_allowance);
    if (const absl::Status status = job.read(*settings_, *bench, collector_); !status.ok()) {
      return job.done(status);
    }
    text_bytes_ += job.bytes;
    members_.push_back({std::move(job), collector_.counts()});
  }

  bool full() const {
    return text_bytes_ >= kSharedTextBytes || collector_.bytes() >= kSharedDeltaBytes ||
           members_.size() >= kSharedBatches;
  }

  std::string Finish() {
    store::v1::TableEntry entry;
    collector_.Finish(*entry.mutable_delta());
    return entry.SerializeAsString();
  }

  Tenant& tenant() const { return *tenant_; }
  bool outdated() const { return settings_ != tenant_->settings(); }
  size_t unused_allowance() const { return collector_.unused_allowance(); }
  std::vector<Member>& members() { return members_; }

 private:
  const std::shared_ptr<Tenant> tenant_;
  const std::shared_ptr<const Settings> settings_;
  Collector collector_;
  std::vector<Member> members_;
  size_t text_bytes_ = 0;
};

void BatchCounter::Count(BatchJob job) {
  const size_t allowance = TakeSampleAllowance(job);
  Delta delta = job.bytes < kSharedTextBytes ? TakeOpen() : nullptr;
  if (delta != nullptr && delta->outdated()) Submit(std::exchange(delta, nullptr));
  if (delta == nullptr) {
    job.tenant->part<LogsPart>().FoldIfCrowded(*job.tenant);
    delta = std::make_shared<SharedDelta>(job, /*spell_out=*/false);
  }
  delta->Add(std::move(job), allowance);
  if (const absl::MutexLock lock(&mutex_); commits_ > 0 && !delta->full()) {
    return open_.push_back(std::move(delta));
  }
  Submit(delta);
}

void BatchCounter::CountAlone(BatchJob job, bool spell_out) {
  const size_t allowance = TakeSampleAllowance(job);
  const auto delta = std::make_shared<SharedDelta>(job, spell_out);
  delta->Add(std::move(job), allowance);
  Submit(delta);
}

void BatchCounter::Submit(const Delta& delta) {
  std::vector<BatchId> ids;
  for (const SharedDelta::Member& member : delta->members()) ids.push_back(member.job.id);
  {
    const absl::MutexLock lock(&mutex_);
    allowance_ += delta->unused_allowance();
    if (ids.empty()) return;
    ++commits_;
  }
  delta->tenant().Submit(
      LogsPart::kId, delta->Finish(), ids,
      [this, delta](const absl::StatusOr<int>& outcome) { OnCommitted(*delta, outcome); });
}

void BatchCounter::OnCommitted(SharedDelta& delta, const absl::StatusOr<int>& outcome) {
  const bool incomplete = outcome.ok() && *outcome == LogsPart::kIncomplete;
  const bool duplicate = outcome.ok() && *outcome == kDuplicate;
  // One batch's number has kept the others out.
  const bool spoiled =
      delta.members().size() > 1 && (duplicate || absl::IsResourceExhausted(outcome.status()));
  for (auto& [job, counts] : delta.members()) {
    if (incomplete || spoiled) {
      CountAlone(std::move(job), /*spell_out=*/incomplete);
    } else if (outcome.ok()) {
      job.done(BatchOutcome{counts, duplicate});
    } else {
      job.done(outcome.status());
    }
  }
  {
    const absl::MutexLock lock(&mutex_);
    --commits_;
    due_.append_range(std::exchange(open_, {}));
    // A journal in memory commits within Submit, so under load the calls would nest without end.
    if (std::exchange(submitting_due_, true)) return;
  }
  while (const Delta due = TakeDue()) Submit(due);
}

BatchCounter::Delta BatchCounter::TakeOpen() {
  const absl::MutexLock lock(&mutex_);
  if (open_.empty()) return nullptr;
  Delta delta = std::move(open_.back());
  open_.pop_back();
  return delta;
}

BatchCounter::Delta BatchCounter::TakeDue() {
  const absl::MutexLock lock(&mutex_);
  submitting_due_ = !due_.empty();
  if (due_.empty()) return nullptr;
  Delta delta = std::move(due_.front());
  due_.pop_front();
  return delta;
}

size_t BatchCounter::TakeSampleAllowance(const BatchJob& job) {
  const absl::MutexLock lock(&mutex_);
  const int64_t passed_ms =
      std::max<int64_t>(0, job.now_ms - std::exchange(allowance_ms_, job.now_ms));
  allowance_ += job.bytes / kLogBytesPerSampleByte + passed_ms * kSampleBytesPerMs;
  allowance_ = std::min(allowance_, kMaxSampleAllowance);
  // The rest is for batches that run at the same time.
  const size_t taken = std::min(allowance_, 16 * job.bytes + kMaxSampleBytes);
  allowance_ -= taken;
  return taken;
}

void CountBatch(BatchJob job) {
  const std::shared_ptr<Tenant> tenant = job.tenant;
  tenant->part<LogsPart>().counter().Count(std::move(job));
}

}  // namespace errsift
