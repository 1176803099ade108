// One gRPC call of any kind, as a stream of requests whose replies go out in order. It reads ahead
// while there is room, which is all the back-pressure there is. Thread-safe.
#pragma once

#include <grpcpp/grpcpp.h>
#include <grpcpp/support/async_stream.h>

#include <deque>
#include <functional>
#include <memory>
#include <optional>

#include "absl/synchronization/mutex.h"
#include "server/api/dispatcher.h"

namespace errsift {

class GrpcStream : public std::enable_shared_from_this<GrpcStream> {
 public:
  using Rpc = grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

  // What happens to the stream. Both run on the completion queue's thread.
  struct Events {
    std::function<void()> began;             // a client has taken it
    std::function<void(GrpcStream*)> ended;  // it will start no further operation
  };

  GrpcStream(const Method& method, Dispatcher& dispatcher, Events events);

  // `request` asks gRPC for the method's next call, with this tag.
  void Await(absl::FunctionRef<void(grpc::ServerContext*, Rpc*, void* tag)> request);

  // Handles a tag that came out of a completion queue.
  static void Complete(void* tag, bool ok);

  void Drain();

 private:
  class Exchange;
  // An operation in flight, which keeps the stream alive.
  struct Operation {
    GrpcStream* stream;
    void (GrpcStream::*on_complete)(bool ok);
    std::shared_ptr<GrpcStream> pending;
  };
  // One request's answers.
  struct Answers {
    size_t request_bytes = 0;
    std::deque<grpc::ByteBuffer> replies;
    std::optional<absl::Status> end;
  };

  void OnAccepted(bool ok);
  void OnRead(bool ok);
  void OnWritten(bool ok);
  void OnFinished(bool /*ok*/) {}
  void OnDone(bool ok);

  void* Begin(Operation& operation) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Advance() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void WriteNext() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void ReadNext() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Finish(const absl::Status& status) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void DropReplies() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Method& method_;
  Dispatcher& dispatcher_;
  const Events events_;
  grpc::ServerContext context_;
  Rpc rpc_{&context_};

  // Only the queue's thread touches these.
  Caller caller_;
  Dispatcher::StreamSlot slot_;
  grpc::ByteBuffer incoming_;

  absl::Mutex mutex_;
  Operation accept_{this, &GrpcStream::OnAccepted}, read_{this, &GrpcStream::OnRead},
      write_{this, &GrpcStream::OnWritten}, finish_{this, &GrpcStream::OnFinished},
      done_{this, &GrpcStream::OnDone};
  std::deque<std::shared_ptr<Answers>> answers_ ABSL_GUARDED_BY(mutex_);
  size_t request_bytes_ ABSL_GUARDED_BY(mutex_) = 0;  // of `answers_`
  size_t backlog_ ABSL_GUARDED_BY(mutex_) = 0;        // bytes of replies not yet written
  bool accepted_ ABSL_GUARDED_BY(mutex_) = false;
  bool reading_ ABSL_GUARDED_BY(mutex_) = false;  // or waiting for room to
  bool writing_ ABSL_GUARDED_BY(mutex_) = false;
  bool over_ ABSL_GUARDED_BY(mutex_) = false;  // finished or cancelled
  // Set once no more requests will be read: the status after the last answer.
  std::optional<absl::Status> input_end_ ABSL_GUARDED_BY(mutex_);
  bool draining_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace errsift
