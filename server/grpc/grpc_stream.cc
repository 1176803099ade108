#include "server/grpc/grpc_stream.h"

#include <atomic>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "server/api/decode.h"
#include "server/api/rpc_status.h"

namespace errsift {
namespace {

// How far one stream may read ahead of its acknowledgements: enough to keep every core busy
// during a disk sync.
constexpr size_t kReadAheadBytes = 16 << 20;
constexpr size_t kReadAheadRequests = 1024;

// Past this many unsent bytes over all streams, those that are far behind are dropped.
constexpr size_t kMostBacklog = size_t{512} << 20;
constexpr size_t kFarBehindBytes = 2 << 20;
std::atomic<size_t> all_backlog = 0;

std::string HeaderValue(const grpc::ServerContext& context, const char* name) {
  const auto found = context.client_metadata().find(name);
  if (found == context.client_metadata().end()) return "";
  return {found->second.data(), found->second.size()};
}

// gRPC would inflate a message with no limit, so it is told to leave that to us, and then hides
// which messages are compressed. No request starts with gzip's or zlib's first byte: as a protobuf
// tag, one is invalid and the other is a varint field 15.
absl::StatusOr<std::shared_ptr<Message>> DecodeBuffer(const Method& method,
                                                      const grpc::ByteBuffer& buffer,
                                                      size_t& bytes) {
  std::vector<grpc::Slice> slices;
  if (!buffer.Dump(&slices).ok()) return absl::InternalError("the request cannot be read");
  std::vector<std::string_view> pieces;
  for (const grpc::Slice& slice : slices) {
    if (slice.size() > 0)
      pieces.emplace_back(reinterpret_cast<const char*>(slice.begin()), slice.size());
  }
  if (pieces.empty() || (pieces[0][0] != '\x1f' && pieces[0][0] != '\x78')) {
    return DecodeRequest(method, pieces);
  }
  ASSIGN_OR_RETURN(const std::string inflated, InflateRequest(pieces));
  bytes = inflated.size();
  pieces = {inflated};
  return DecodeRequest(method, pieces);
}

}  // namespace

class GrpcStream::Exchange final : public Responder {
 public:
  Exchange(std::weak_ptr<GrpcStream> stream, std::shared_ptr<Answers> answers)
      : stream_(std::move(stream)), answers_(std::move(answers)) {}

  void Send(const Message& reply) override {
    const std::shared_ptr<GrpcStream> stream = stream_.lock();
    if (stream == nullptr) return;
    const grpc::Slice slice(reply.ByteSizeLong());
    reply.SerializeWithCachedSizesToArray(const_cast<uint8_t*>(slice.begin()));
    const absl::MutexLock lock(&stream->mutex_);
    if (stream->over_) return;
    if (all_backlog > kMostBacklog && stream->backlog_ > kFarBehindBytes) {
      stream->DropReplies();
      answers_->end = RetryLaterError("the server's limit of 512 MiB of unread replies is reached",
                                      absl::Seconds(1));
    }
    if (!answers_->end) {
      answers_->replies.emplace_back(&slice, 1);
      stream->backlog_ += slice.size();
      all_backlog += slice.size();
    }
    stream->Advance();
  }

  void Finish(absl::Status status) override {
    const std::shared_ptr<GrpcStream> stream = stream_.lock();
    if (stream == nullptr) return;
    const absl::MutexLock lock(&stream->mutex_);
    if (!answers_->end) answers_->end = std::move(status);
    stream->Advance();
  }

  bool open() const override {
    const std::shared_ptr<GrpcStream> stream = stream_.lock();
    if (stream == nullptr) return false;
    const absl::MutexLock lock(&stream->mutex_);
    return !stream->over_ && !stream->draining_ && !answers_->end;
  }

  size_t backlog() const override {
    const std::shared_ptr<GrpcStream> stream = stream_.lock();
    if (stream == nullptr) return 0;
    const absl::MutexLock lock(&stream->mutex_);
    return stream->backlog_;
  }

 private:
  const std::weak_ptr<GrpcStream> stream_;
  const std::shared_ptr<Answers> answers_;  // guarded by the stream's mutex
};

GrpcStream::GrpcStream(const Method& method, Dispatcher& dispatcher, Events events)
    : method_(method), dispatcher_(dispatcher), events_(std::move(events)) {}

void* GrpcStream::Begin(Operation& operation) {
  operation.pending = shared_from_this();
  return &operation;
}

void GrpcStream::Await(absl::FunctionRef<void(grpc::ServerContext*, Rpc*, void*)> request) {
  const absl::MutexLock lock(&mutex_);
  context_.AsyncNotifyWhenDone(Begin(done_));
  request(&context_, &rpc_, Begin(accept_));
}

void GrpcStream::Complete(void* tag, bool ok) {
  Operation& operation = *static_cast<Operation*>(tag);
  std::shared_ptr<GrpcStream> stream;
  {
    const absl::MutexLock lock(&operation.stream->mutex_);
    stream = std::move(operation.pending);
  }
  (stream.get()->*operation.on_complete)(ok);
}

void GrpcStream::OnAccepted(bool ok) {
  if (!ok) {
    // gRPC never delivers the done tag of a call that did not start.
    return Complete(&done_, false);
  }
  events_.began();
  caller_ = {HeaderValue(context_, "authorization"), HeaderValue(context_, "x-scope-orgid")};
  absl::Status refusal = dispatcher_.api().Admit(method_.scope, caller_).status();
  if (refusal.ok()) {
    absl::StatusOr<Dispatcher::StreamSlot> slot = dispatcher_.OpenStream();
    refusal = slot.status();
    slot_ = std::move(slot).value_or(nullptr);
  }
  if (!refusal.ok()) dispatcher_.Refused(method_, refusal);
  const absl::MutexLock lock(&mutex_);
  accepted_ = true;
  if (!refusal.ok()) input_end_ = refusal;
  if (over_) slot_ = nullptr;
  Advance();
}

void GrpcStream::OnRead(bool ok) {
  const bool streaming = method_.descriptor->client_streaming();
  const auto answers = std::make_shared<Answers>();
  grpc::ByteBuffer buffer;
  buffer.Swap(&incoming_);
  answers->request_bytes = buffer.Length();
  {
    const absl::MutexLock lock(&mutex_);
    reading_ = false;
    if (over_ || input_end_) return;
    if (ok) {
      answers_.push_back(answers);
      request_bytes_ += answers->request_bytes;
    }
    if (!ok || !streaming) {
      input_end_ =
          ok || streaming ? absl::OkStatus() : absl::InvalidArgumentError("no request came");
    }
  }
  if (ok) {
    dispatcher_.Dispatch(
        method_, caller_, answers->request_bytes,
        [&method = method_, buffer](size_t& bytes) { return DecodeBuffer(method, buffer, bytes); },
        std::make_shared<Exchange>(weak_from_this(), answers));
  }
  const absl::MutexLock lock(&mutex_);
  Advance();
}

void GrpcStream::OnWritten(bool ok) {
  const absl::MutexLock lock(&mutex_);
  writing_ = false;
  over_ |= !ok;
  Advance();
}

void GrpcStream::OnDone(bool /*ok*/) {
  {
    const absl::MutexLock lock(&mutex_);
    over_ = true;
    DropReplies();
  }
  slot_ = nullptr;
  events_.ended(this);
}

void GrpcStream::Drain() {
  const absl::MutexLock lock(&mutex_);
  draining_ = true;
  if (!input_end_) input_end_ = absl::UnavailableError("the server is stopping");
  Advance();
}

void GrpcStream::DropReplies() {
  for (const auto& answers : answers_) answers->replies.clear();
  all_backlog -= std::exchange(backlog_, 0);
}

void GrpcStream::Advance() {
  if (accepted_ && !over_ && !writing_) WriteNext();
  if (accepted_ && !over_ && !reading_ && !input_end_) ReadNext();
}

void GrpcStream::WriteNext() {
  for (; !answers_.empty(); answers_.pop_front()) {
    Answers& first = *answers_.front();
    const bool unary =
        !method_.descriptor->client_streaming() && !method_.descriptor->server_streaming();
    if (unary && !first.end) return;
    if (!first.replies.empty()) {
      const size_t bytes = first.replies.front().Length();
      backlog_ -= bytes;
      all_backlog -= bytes;
      writing_ = true;
      grpc::WriteOptions options;
      if (unary && first.end->ok()) {
        over_ = true;
        rpc_.WriteAndFinish(first.replies.front(), options, grpc::Status::OK, Begin(finish_));
        return first.replies.pop_front();
      }
      // One commit answers many batches. Their acknowledgements share a packet.
      if (first.end && first.end->ok() && answers_.size() > 1 && !answers_[1]->replies.empty()) {
        options.set_buffer_hint();
      }
      rpc_.Write(first.replies.front(), options, Begin(write_));
      return first.replies.pop_front();
    }
    if (!first.end) return;
    if (!first.end->ok()) return Finish(*first.end);
    request_bytes_ -= first.request_bytes;
  }
  if (input_end_) Finish(*input_end_);
}

void GrpcStream::ReadNext() {
  if (request_bytes_ >= kReadAheadBytes || answers_.size() >= kReadAheadRequests) return;
  reading_ = true;
  const auto wake = [weak = weak_from_this()] {
    const std::shared_ptr<GrpcStream> stream = weak.lock();
    if (stream == nullptr) return;
    const absl::MutexLock lock(&stream->mutex_);
    stream->reading_ = false;
    stream->Advance();
  };
  if (method_.scope != Scope::kIngest || dispatcher_.HasRoom(wake)) {
    rpc_.Read(&incoming_, Begin(read_));
  }
}

void GrpcStream::Finish(const absl::Status& status) {
  over_ = true;
  rpc_.Finish({static_cast<grpc::StatusCode>(status.code()), std::string(status.message()),
               RetryDelay(status) ? EncodeRpcStatus(status) : ""},
              Begin(finish_));
}

}  // namespace errsift
