#include "errsift/client.h"

#include <google/protobuf/stubs/common.h>
#include <google/protobuf/util/time_util.h>

#include <atomic>
#include <cstdio>
#include <deque>
#include <thread>
#include <utility>
#include <vector>

#include "absl/random/random.h"
#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "client/connection/connection.h"
#include "errsift/v1/logs.pb.h"

namespace errsift {
namespace {

constexpr size_t kBatchBytes = size_t{1} << 20;
// One byte more than the server keeps of a record, so that it marks the record as cut.
constexpr size_t kMessageBytes = (size_t{1} << 20) + 1;
constexpr size_t kTraceIdBytes = 128;

// One faulty byte in a protobuf string would fail the whole batch.
std::string ValidUtf8(std::string text) {
  google::protobuf::internal::UTF8CoerceToStructurallyValid(text, text.data(), '?');
  return text;
}

struct Pending {
  Client::Level level;
  std::chrono::system_clock::time_point time;
  std::string message;
  std::string trace_id;

  size_t bytes() const { return sizeof(Pending) + message.size() + trace_id.size(); }
};

}  // namespace

class Client::Sender {
 public:
  Sender(Options options, std::unique_ptr<Connection> connection)
      : options_(std::move(options)), connection_(std::move(connection)) {
    absl::BitGen random;
    request_.set_producer_id(absl::StrCat("lib-", absl::Hex(absl::Uniform<uint64_t>(random)),
                                          absl::Hex(absl::Uniform<uint64_t>(random))));
    request_.set_tenant(ValidUtf8(options_.tenant));
    request_.set_service(ValidUtf8(options_.service));
    request_.set_release(ValidUtf8(options_.release));
    thread_ = std::thread([this] { Run(); });
  }

  ~Sender() {
    Flush(options_.close_timeout);
    {
      const absl::MutexLock lock(&mutex_);
      stop_ = true;
    }
    thread_.join();
  }

  bool Log(Pending record) {
    const absl::MutexLock lock(&mutex_);
    if (held_bytes_ + record.bytes() > options_.buffer_bytes) {
      ++stats_.dropped;
      ++unreported_;
      return false;
    }
    held_bytes_ += record.bytes();
    ++stats_.pending;
    ++taken_;
    queue_.push_back(std::move(record));
    return true;
  }

  bool Flush(std::chrono::milliseconds timeout) {
    const absl::MutexLock lock(&mutex_);
    const uint64_t wanted = hurry_until_ = taken_;
    const auto settled = [&]() ABSL_SHARED_LOCKS_REQUIRED(mutex_) { return Settled() >= wanted; };
    return mutex_.AwaitWithTimeout(absl::Condition(&settled), absl::FromChrono(timeout));
  }

  Stats stats() const {
    const absl::MutexLock lock(&mutex_);
    return stats_;
  }

 private:
  uint64_t Settled() const ABSL_SHARED_LOCKS_REQUIRED(mutex_) { return taken_ - stats_.pending; }

  bool ShouldSend() const ABSL_SHARED_LOCKS_REQUIRED(mutex_) {
    return stop_ || Settled() < hurry_until_ ||
           held_bytes_ > std::min(kBatchBytes, options_.buffer_bytes / 4);
  }

  void Run() {
    for (bool more = true; more;) {
      const size_t bytes = FillBatch();
      absl::Status status;
      if (request_.records_size() > 0) status = SendBatch();
      more = Settle(bytes, status);
    }
  }

  // Returns the bytes that the batch held in the buffer.
  size_t FillBatch() {
    std::vector<Pending> batch;
    size_t bytes = 0;
    {
      const absl::MutexLock lock(&mutex_);
      mutex_.AwaitWithTimeout(absl::Condition(this, &Sender::ShouldSend),
                              std::max(absl::FromChrono(options_.linger), absl::Milliseconds(1)));
      for (; !queue_.empty() && (bytes < kBatchBytes || stop_); queue_.pop_front()) {
        bytes += batch.emplace_back(std::move(queue_.front())).bytes();
      }
    }
    request_.clear_records();
    for (Pending& pending : batch) {
      v1::LogRecord& record = *request_.add_records();
      *record.mutable_time() = google::protobuf::util::TimeUtil::NanosecondsToTimestamp(
          std::chrono::nanoseconds(pending.time.time_since_epoch()).count());
      record.set_level(static_cast<v1::Level>(pending.level));
      record.set_message(ValidUtf8(std::move(pending.message)));
      if (!pending.trace_id.empty()) record.set_trace_id(ValidUtf8(std::move(pending.trace_id)));
    }
    return bytes;
  }

  absl::Status SendBatch() {
    if (stop_) return absl::CancelledError("the client closed before the server answered");
    request_.set_sequence(request_.sequence() + 1);
    v1::IngestLogsResponse reply;
    return connection_->CallWithRetry(
        {"IngestLogs", &request_, {}, &reply, absl::Minutes(1), &stop_}, absl::InfiniteDuration());
  }

  // Returns whether to go on.
  bool Settle(size_t bytes, const absl::Status& status) {
    const uint64_t records = request_.records_size();
    if (!status.ok()) Report(records, std::string(status.message()));
    uint64_t overflowed = 0;
    bool more = true;
    {
      const absl::MutexLock lock(&mutex_);
      held_bytes_ -= bytes;
      stats_.pending -= records;
      (status.ok() ? stats_.sent : stats_.dropped) += records;
      overflowed = std::exchange(unreported_, 0);
      more = !stop_ || !queue_.empty();
    }
    if (overflowed > 0) Report(overflowed, "the buffer was full");
    return more;
  }

  void Report(uint64_t records, const std::string& cause) const {
    if (options_.on_drop) return options_.on_drop(records, cause);
    std::fputs(absl::StrCat("errsift: dropped ", records, " log records: ", cause, "\n").c_str(),
               stderr);
  }

  const Options options_;
  const std::unique_ptr<Connection> connection_;
  v1::IngestLogsRequest request_;   // the background thread's
  std::atomic<bool> stop_ = false;  // set under the mutex

  mutable absl::Mutex mutex_;
  std::deque<Pending> queue_ ABSL_GUARDED_BY(mutex_);
  size_t held_bytes_ ABSL_GUARDED_BY(mutex_) = 0;  // queued, or in the batch on its way
  Stats stats_ ABSL_GUARDED_BY(mutex_);
  uint64_t taken_ ABSL_GUARDED_BY(mutex_) = 0;        // records ever queued
  uint64_t hurry_until_ ABSL_GUARDED_BY(mutex_) = 0;  // a Flush waits for this many of them
  uint64_t unreported_ ABSL_GUARDED_BY(mutex_) = 0;

  std::thread thread_;
};

absl::StatusOr<std::unique_ptr<Client>> Client::Create(Options options) {
  absl::StatusOr<std::unique_ptr<Connection>> connection =
      Connection::Open({options.address, options.token, options.tls, options.ca,
                        options.certificate, options.key, options.insecure});
  if (!connection.ok()) return connection.status();
  return std::unique_ptr<Client>(
      new Client(std::make_unique<Sender>(std::move(options), *std::move(connection))));
}

Client::Client(std::unique_ptr<Sender> sender) : sender_(std::move(sender)) {}
Client::~Client() = default;

bool Client::Log(Level level, std::string_view message, std::string_view trace_id,
                 std::chrono::system_clock::time_point time) {
  return sender_->Log({level, time, std::string(message.substr(0, kMessageBytes)),
                       std::string(trace_id.substr(0, kTraceIdBytes))});
}

bool Client::Flush(std::chrono::milliseconds timeout) { return sender_->Flush(timeout); }
Client::Stats Client::stats() const { return sender_->stats(); }

}  // namespace errsift
