#include <glog/logging.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>

#include <optional>
#include <random>
#include <utility>

#include "errsift/v1/logs.pb.h"
#include "tests/bench/load_senders.h"

namespace errsift {
namespace {

using Body = std::shared_ptr<const std::string>;

std::shared_ptr<grpc::Channel> Connect(const LoadTarget& target) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  auto channel =
      grpc::CreateCustomChannel(target.address, grpc::InsecureChannelCredentials(), arguments);
  CHECK(channel->WaitForConnected(std::chrono::system_clock::now() + std::chrono::seconds(30)))
      << "cannot reach " << target.address;
  return channel;
}

// Protobuf reads two messages in a row as one, so `more` adds fields without copying the body.
grpc::ByteBuffer BufferOf(Body body, const std::string& more) {
  auto* const owner = new Body(std::move(body));
  const grpc::Slice slices[] = {{const_cast<char*>((*owner)->data()), (*owner)->size(),
                                 [](void* held) { delete static_cast<Body*>(held); }, owner},
                                grpc::Slice(more)};
  return {slices, 2};
}

// Waits for the one operation that is under way.
bool Completes(grpc::CompletionQueue& queue) {
  void* tag = nullptr;
  bool ok = false;
  return queue.Next(&tag, &ok) && ok;
}

// A streaming call, in bytes that are already serialised. A write goes on until the next step.
class RawCall {
 public:
  RawCall(grpc::GenericStub& stub, const std::string& method, const std::string& tenant) {
    context_.AddMetadata("x-scope-orgid", tenant);
    call_ = stub.PrepareCall(&context_, method, &queue_);
    call_->StartCall(this);
  }

  void Write(const grpc::ByteBuffer& request) {
    Expect(Settle());
    call_->Write(request, this);
    writing_ = true;
  }

  void ReadOne() { Expect(Settle() && Read()); }

  void Finish() {
    if (Settle()) {
      call_->WritesDone(this);
      Completes(queue_);
    }
    while (Read()) continue;
    grpc::Status status;
    call_->Finish(&status, this);
    Completes(queue_);
    CHECK(status.ok()) << status.error_message();
  }

 private:
  bool Settle() { return !std::exchange(writing_, false) || Completes(queue_); }

  bool Read() {
    grpc::ByteBuffer reply;
    call_->Read(&reply, this);
    return Completes(queue_);
  }

  void Expect(bool ok) {
    if (ok) return;
    Finish();
    LOG(FATAL) << "the server ended the call early";
  }

  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> call_;
  bool writing_ = true;  // at first, the headers
};

class IngestSender : public LoadSender {
 public:
  IngestSender(const LoadTarget& target, size_t window)
      : stub_(Connect(target)),
        call_(stub_, "/errsift.v1.Errsift/IngestLogs", target.tenant),
        window_(window) {
    std::random_device random;
    numbering_.set_producer_id("load-" + std::to_string(uint64_t{random()} << 32 | random()));
  }

  void Send(Body body) override {
    if (numbering_.sequence() >= window_) call_.ReadOne();
    numbering_.set_sequence(numbering_.sequence() + 1);
    call_.Write(BufferOf(std::move(body), numbering_.SerializeAsString()));
  }

  void Finish() override { call_.Finish(); }

 private:
  grpc::GenericStub stub_;
  RawCall call_;
  size_t window_;
  v1::IngestLogsRequest numbering_;
};

// A unary call, as OpenTelemetry's exporters make it.
class OtlpSender : public LoadSender {
 public:
  explicit OtlpSender(const LoadTarget& target) : stub_(Connect(target)), tenant_(target.tenant) {}

  void Send(Body body) override {
    Finish();
    context_.emplace().AddMetadata("x-scope-orgid", tenant_);
    call_ = stub_.PrepareUnaryCall(&*context_,
                                   "/opentelemetry.proto.collector.logs.v1.LogsService/Export",
                                   BufferOf(std::move(body), ""), &queue_);
    call_->StartCall();
    call_->Finish(&reply_, &status_, this);
  }

  void Finish() override {
    if (call_ == nullptr) return;
    CHECK(Completes(queue_) && status_.ok()) << status_.error_message();
    call_ = nullptr;
  }

 private:
  grpc::GenericStub stub_;
  std::string tenant_;
  grpc::CompletionQueue queue_;
  std::optional<grpc::ClientContext> context_;
  std::unique_ptr<grpc::GenericClientAsyncResponseReader> call_;
  grpc::ByteBuffer reply_;
  grpc::Status status_;
};

class QuerySender : public LoadSender {
 public:
  explicit QuerySender(const LoadTarget& target) : stub_(Connect(target)), tenant_(target.tenant) {}

  void Send(Body body) override {
    RawCall call(stub_, "/errsift.v1.Errsift/ClusterWindow", tenant_);
    call.Write(BufferOf(std::move(body), ""));
    call.Finish();
  }

  void Finish() override {}

 private:
  grpc::GenericStub stub_;
  std::string tenant_;
};

}  // namespace

std::unique_ptr<LoadSender> OpenIngestSender(const LoadTarget& target, size_t window) {
  return std::make_unique<IngestSender>(target, window);
}

std::unique_ptr<LoadSender> OpenOtlpSender(const LoadTarget& target) {
  return std::make_unique<OtlpSender>(target);
}

std::unique_ptr<LoadSender> OpenQuerySender(const LoadTarget& target) {
  return std::make_unique<QuerySender>(target);
}

}  // namespace errsift
