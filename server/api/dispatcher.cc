#include "server/api/dispatcher.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "core/base/status.h"

namespace errsift {
namespace {

// Many, because a query may wait for a database or for its tenant's clustering.
constexpr int kQueryThreads = 32;
constexpr int kIngestNiceness = 10;
// Past this many, tenants whose allowance is full again are forgotten.
constexpr size_t kRememberedTenants = 4096;

// Its copies share the decoder, which holds the request's bytes.
auto RecallOf(const std::shared_ptr<Message>& message, Dispatcher::Decoder decode) {
  return [weak = std::weak_ptr(message),
          shared = std::make_shared<Dispatcher::Decoder>(
              std::move(decode))]() -> absl::StatusOr<std::shared_ptr<Message>> {
    if (std::shared_ptr<Message> alive = weak.lock()) return alive;
    size_t ignored = 0;
    return (*shared)(ignored);
  };
}

}  // namespace

// Gives a request's bytes back, and reports it, when it finishes.
class Dispatcher::Tracked final : public Responder {
 public:
  Tracked(Dispatcher& dispatcher, const Method& method, size_t held,
          std::shared_ptr<Responder> inner)
      : dispatcher_(dispatcher), method_(method), held_(held), inner_(std::move(inner)) {}

  void Send(const Message& reply) override { inner_->Send(reply); }
  bool open() const override { return inner_->open(); }
  size_t backlog() const override { return inner_->backlog(); }

  void Finish(absl::Status status) override {
    if (dispatcher_.observer_) dispatcher_.observer_(method_, status, absl::Now() - began_);
    dispatcher_.Release(held_);
    inner_->Finish(std::move(status));
  }

 private:
  Dispatcher& dispatcher_;
  const Method& method_;
  const size_t held_;
  const std::shared_ptr<Responder> inner_;
  const absl::Time began_ = absl::Now();
};

Dispatcher::Dispatcher(const Api& api, const TrafficLimits& limits, int ingest_threads,
                       CallObserver observer)
    : api_(api),
      limits_(limits),
      observer_(std::move(observer)),
      ingest_workers_(std::make_unique<WorkerPool>(ingest_threads, kIngestNiceness)),
      query_workers_(std::make_unique<WorkerPool>(kQueryThreads, 0)) {}

absl::StatusOr<Dispatcher::StreamSlot> Dispatcher::OpenStream() {
  const absl::MutexLock lock(&mutex_);
  if (streams_ >= limits_.streams) {
    return RetryLaterError(absl::StrCat("the server is at its limit of ", limits_.streams,
                                        " streams (limits.streams)"),
                           absl::Seconds(1));
  }
  ++streams_;
  return StreamSlot(this, [](Dispatcher* self) {
    const absl::MutexLock closing(&self->mutex_);
    --self->streams_;
  });
}

bool Dispatcher::HasRoom(std::function<void()> wake) {
  const absl::MutexLock lock(&mutex_);
  if (in_flight_ < limits_.bytes_in_flight) return true;
  waiting_.push_back(std::move(wake));
  return false;
}

void Dispatcher::Release(size_t bytes) {
  std::vector<std::function<void()>> woken;
  {
    const absl::MutexLock lock(&mutex_);
    in_flight_ -= bytes;
    if (in_flight_ < limits_.bytes_in_flight) woken.swap(waiting_);
  }
  for (const auto& wake : woken) wake();
}

void Dispatcher::Dispatch(const Method& method, Caller caller, size_t bytes, Decoder decode,
                          std::shared_ptr<Responder> responder) {
  const bool ingest = method.scope == Scope::kIngest;
  // Even an empty request costs memory while it waits.
  const size_t held = ingest ? bytes + 1024 : 0;
  {
    const absl::MutexLock lock(&mutex_);
    in_flight_ += held;
  }
  const auto tracked = std::make_shared<Tracked>(*this, method, held, std::move(responder));
  (ingest ? ingest_workers_ : query_workers_)
      ->Run([this, &method, caller = std::move(caller), bytes, decode = std::move(decode),
             tracked]() mutable {
        absl::Status refusal = Handle(method, caller, bytes, std::move(decode), tracked);
        if (!refusal.ok()) tracked->Finish(std::move(refusal));
      });
}

absl::Status Dispatcher::Handle(const Method& method, const Caller& caller, size_t bytes,
                                Decoder decode, const std::shared_ptr<Responder>& responder) {
  ASSIGN_OR_RETURN(std::shared_ptr<Message> request, decode(bytes));
  ASSIGN_OR_RETURN(Call call, api_.Authorize(method, caller, std::move(request)));
  if (method.scope == Scope::kIngest) {
    RETURN_IF_ERROR(TakeAllowance(call.tenant, bytes));
    call.recall = RecallOf(call.message, std::move(decode));
  }
  decode = nullptr;  // frees the transport's copy of a query
  call.responder = responder;
  method.handler(call);
  return absl::OkStatus();
}

absl::Status Dispatcher::TakeAllowance(const std::string& tenant, size_t bytes) {
  const double rate = limits_.tenant_bytes_per_second;
  const absl::Time now = absl::Now();
  const auto refilled = [&](const Allowance& allowance) {
    const double seconds = std::max(0.0, absl::ToDoubleSeconds(now - allowance.at));
    return std::min(rate, allowance.bytes + rate * seconds);
  };
  const absl::MutexLock lock(&mutex_);
  if (allowances_.size() > kRememberedTenants) {
    absl::erase_if(allowances_, [&](const auto& entry) { return refilled(entry.second) >= rate; });
  }
  Allowance& allowance = allowances_.try_emplace(tenant, Allowance{rate, now}).first->second;
  allowance = {refilled(allowance), now};
  // A debt is allowed, or a batch larger than one second's worth could never pass.
  if (allowance.bytes < 0) {
    return RetryLaterError(absl::StrCat("the tenant ", tenant, " is over its limit of ",
                                        limits_.tenant_bytes_per_second,
                                        " bytes per second (limits.tenant_bytes_per_second)"),
                           absl::Seconds(-allowance.bytes / rate));
  }
  allowance.bytes -= bytes;
  return absl::OkStatus();
}

void Dispatcher::Refused(const Method& method, const absl::Status& status) const {
  if (observer_) observer_(method, status, absl::ZeroDuration());
}

void Dispatcher::StopWorkers() {
  ingest_workers_ = nullptr;
  query_workers_ = nullptr;
}

int64_t Dispatcher::open_streams() const {
  const absl::MutexLock lock(&mutex_);
  return streams_;
}

int64_t Dispatcher::bytes_in_flight() const {
  const absl::MutexLock lock(&mutex_);
  return in_flight_;
}

}  // namespace errsift
