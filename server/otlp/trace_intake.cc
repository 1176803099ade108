#include "server/otlp/trace_intake.h"

#include <glog/logging.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/base/status.h"
#include "server/otlp/span_facts.h"
#include "server/rootcause/calls_part.h"

namespace errsift {
namespace {

otlp_trace::ExportTraceServiceResponse AcknowledgeSpans(int64_t invalid, int64_t late) {
  std::vector<std::string> notes;
  if (invalid > 0) notes.push_back(absl::StrCat("spans with invalid ids or times: ", invalid));
  if (late > 0) notes.push_back(absl::StrCat("spans too old to tell from repeats: ", late));
  otlp_trace::ExportTraceServiceResponse reply;
  if (!notes.empty()) {
    reply.mutable_partial_success()->set_rejected_spans(invalid + late);
    reply.mutable_partial_success()->set_error_message(absl::StrJoin(notes, "; "));
  }
  return reply;
}

// The calls that one step of a pairer gives.
struct DerivedCalls {
  CallBatch batch;
  bool any = false;
  uint64_t sequence = 0;

  void operator()(const CallRow& row) {
    CHECK(batch.Add(row).ok());
    any = true;
  }
};

}  // namespace

// The pairer ignores a sender's retry, so calls that the journal fails to take are kept and retried
// from here, under a sequence that makes a second copy harmless.
class TraceIntake::TenantSpans : public std::enable_shared_from_this<TenantSpans> {
 public:
  explicit TenantSpans(std::shared_ptr<Tenant> tenant) : tenant_(std::move(tenant)) {}

  absl::Status Add(const otlp_trace::ExportTraceServiceRequest& request, int64_t now_ms,
                   size_t max_spans, const std::shared_ptr<Responder>& responder) {
    DerivedCalls calls;
    int64_t invalid = 0;
    int64_t late = 0;
    {
      const absl::MutexLock lock(&mutex_);
      if (failing_ > 0) return absl::UnavailableError("earlier calls are not stored yet");
      ForgetIfDeleted();
      invalid = ReadOtlpSpans(request, [&](const SpanFacts& facts) {
        mutex_.AssertHeld();
        late += pairer_.Add(facts, now_ms, std::ref(calls)) ? 0 : 1;
        while (pairer_.weight() > max_spans) pairer_.ForgetOldest(std::ref(calls));
      });
      invalid_ += invalid;
      weight_ = pairer_.weight();
    }
    Store(std::move(calls), [responder, invalid, late](const absl::Status& status) {
      if (status.ok()) responder->Send(AcknowledgeSpans(invalid, late));
      responder->Finish(status);
    });
    return absl::OkStatus();
  }

  void Shrink(size_t by) {
    DerivedCalls calls;
    {
      const absl::MutexLock lock(&mutex_);
      const size_t goal = pairer_.weight() - std::min(by, pairer_.weight());
      while (pairer_.weight() > goal) pairer_.ForgetOldest(std::ref(calls));
      weight_ = pairer_.weight();
    }
    Store(std::move(calls), nullptr);
  }

  void Maintain(int64_t now_ms) {
    DerivedCalls calls;
    std::vector<std::shared_ptr<const DerivedCalls>> retries;
    {
      const absl::MutexLock lock(&mutex_);
      ForgetIfDeleted();
      retries.swap(unstored_);
      pairer_.Advance(now_ms, std::ref(calls));
      weight_ = pairer_.weight();
    }
    for (const auto& retry : retries) Submit(retry, true, nullptr);
    Store(std::move(calls), nullptr);
  }

  size_t weight() const { return weight_; }

  SpanStats Stats() const {
    const absl::MutexLock lock(&mutex_);
    return {pairer_.waiting(), pairer_.dropped() + invalid_};
  }

 private:
  using Done = std::function<void(const absl::Status&)>;

  // Otherwise the spans that are waiting would bring a deleted tenant back.
  void ForgetIfDeleted() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    const bool exists = tenant_->exists();
    if (!std::exchange(existed_, exists) || exists) return;
    pairer_ = SpanPairer();
    failing_ -= unstored_.size();
    unstored_.clear();
  }

  void Store(DerivedCalls calls, Done done) {
    if (!calls.any) return done ? done(absl::OkStatus()) : void();
    calls.sequence = next_sequence_++;
    Submit(std::make_shared<const DerivedCalls>(std::move(calls)), false, std::move(done));
  }

  void Submit(const std::shared_ptr<const DerivedCalls>& calls, bool is_retry, Done done) {
    SubmitCalls(*tenant_, calls->batch, {producer_, calls->sequence},
                [self = shared_from_this(), calls, is_retry,
                 done = std::move(done)](const absl::StatusOr<bool>& stored) {
                  self->OnSubmitted(calls, is_retry, stored.status());
                  if (done) done(stored.status());
                });
  }

  void OnSubmitted(const std::shared_ptr<const DerivedCalls>& calls, bool was_retry,
                   const absl::Status& status) {
    const bool again = absl::IsUnavailable(status) || RetryDelay(status).has_value();
    if (!status.ok() && !again) {
      LOG_EVERY_N(WARNING, 100) << "calls from the traces of " << tenant_->name()
                                << " are refused: " << status.message();
    }
    const absl::MutexLock lock(&mutex_);
    existed_ |= status.ok();
    failing_ += size_t{again} - size_t{was_retry};
    if (again) unstored_.push_back(calls);
  }

  const std::shared_ptr<Tenant> tenant_;
  const std::string producer_ = "otlp-" + HashToken(NewToken()).substr(0, 24);
  std::atomic<uint64_t> next_sequence_ = 0;
  std::atomic<size_t> weight_ = 0;

  mutable absl::Mutex mutex_;
  SpanPairer pairer_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::shared_ptr<const DerivedCalls>> unstored_ ABSL_GUARDED_BY(mutex_);
  size_t failing_ ABSL_GUARDED_BY(mutex_) = 0;  // those, and the ones being retried now
  uint64_t invalid_ ABSL_GUARDED_BY(mutex_) = 0;
  bool existed_ ABSL_GUARDED_BY(mutex_) = false;
};

TraceIntake::TraceIntake(Api& api, Tenants& tenants, size_t max_spans)
    : tenants_(tenants), max_spans_(max_spans) {
  tenants.AddPart<CallsPart>();
  api.Add("opentelemetry.proto.collector.trace.v1.TraceService.Export", Scope::kIngest,
          [this](const Call& call) {
            const absl::Status status = Export(call);
            if (!status.ok()) call.responder->Finish(status);
          });
}

// On success the call is finished later.
absl::Status TraceIntake::Export(const Call& call) {
  ASSIGN_OR_RETURN(std::shared_ptr<Tenant> tenant, tenants_.ForWrite(call.tenant));
  std::shared_ptr<TenantSpans> spans;
  {
    const absl::MutexLock lock(&mutex_);
    std::shared_ptr<TenantSpans>& slot = by_tenant_[call.tenant];
    if (slot == nullptr) slot = std::make_shared<TenantSpans>(std::move(tenant));
    spans = slot;
  }
  RETURN_IF_ERROR(spans->Add(call.request<otlp_trace::ExportTraceServiceRequest>(),
                             tenants_.NowMs(), max_spans_, call.responder));
  MakeRoom();
  return absl::OkStatus();
}

// At the cost of the tenant that holds the most, so that a flood leaves the others alone.
void TraceIntake::MakeRoom() {
  size_t total = 0;
  std::shared_ptr<TenantSpans> largest;
  {
    const absl::MutexLock lock(&mutex_);
    for (const auto& [name, spans] : by_tenant_) {
      total += spans->weight();
      if (largest == nullptr || spans->weight() > largest->weight()) largest = spans;
    }
  }
  if (total <= max_spans_) return;
  largest->Shrink(total - max_spans_);
  MakeRoom();
}

void TraceIntake::Maintain() {
  for (const auto& [name, spans] : All()) spans->Maintain(tenants_.NowMs());
}

std::map<std::string, SpanStats> TraceIntake::Stats() const {
  std::map<std::string, SpanStats> stats;
  for (const auto& [name, spans] : All()) stats[name] = spans->Stats();
  return stats;
}

TraceIntake::ByTenant TraceIntake::All() const {
  const absl::MutexLock lock(&mutex_);
  return by_tenant_;
}

}  // namespace errsift
