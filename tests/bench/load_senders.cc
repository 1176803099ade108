#include "tests/bench/load_senders.h"

#include <curl/curl.h>
#include <glog/logging.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>

#include <random>
#include <utility>

#include "errsift/v1/logs.pb.h"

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

// A call of any RPC, in bytes that are already serialised.
class RawCall {
 public:
  RawCall(grpc::GenericStub& stub, const std::string& method, const std::string& tenant) {
    context_.AddMetadata("x-scope-orgid", tenant);
    call_ = stub.PrepareCall(&context_, method, &queue_);
    call_->StartCall(this);
    Expect(Wait());
  }

  // Protobuf reads two messages in a row as one, so `more` adds fields without copying the body.
  void Write(Body body, const std::string& more, bool last) {
    auto* const owner = new Body(std::move(body));
    const grpc::Slice slices[] = {{const_cast<char*>((*owner)->data()), (*owner)->size(),
                                   [](void* held) { delete static_cast<Body*>(held); }, owner},
                                  grpc::Slice(more)};
    grpc::WriteOptions options;
    if (last) options.set_last_message();
    call_->Write(grpc::ByteBuffer(slices, 2), options, this);
    Expect(Wait());
  }

  void ReadOne() { Expect(Read()); }

  void EndWrites() {
    call_->WritesDone(this);
    Wait();
  }

  void Finish() {
    while (Read()) continue;
    grpc::Status status;
    call_->Finish(&status, this);
    Wait();
    CHECK(status.ok()) << status.error_message();
  }

 private:
  bool Read() {
    grpc::ByteBuffer reply;
    call_->Read(&reply, this);
    return Wait();
  }

  bool Wait() {
    void* tag = nullptr;
    bool ok = false;
    return queue_.Next(&tag, &ok) && ok;
  }

  void Expect(bool ok) {
    if (ok) return;
    Finish();
    LOG(FATAL) << "the server ended the call early";
  }

  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> call_;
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
    call_.Write(std::move(body), numbering_.SerializeAsString(), /*last=*/false);
  }

  void Finish() override {
    call_.EndWrites();
    call_.Finish();
  }

 private:
  grpc::GenericStub stub_;
  RawCall call_;
  size_t window_;
  v1::IngestLogsRequest numbering_;
};

class CallSender : public LoadSender {
 public:
  CallSender(const LoadTarget& target, std::string method)
      : stub_(Connect(target)), tenant_(target.tenant), method_(std::move(method)) {}

  void Send(Body body) override {
    RawCall call(stub_, method_, tenant_);
    call.Write(std::move(body), "", /*last=*/true);
    call.Finish();
  }

 private:
  grpc::GenericStub stub_;
  std::string tenant_;
  std::string method_;
};

class HttpSender : public LoadSender {
 public:
  HttpSender(const LoadTarget& target, const std::string& path, const std::string& content_type) {
    for (const std::string& header : {"Content-Type: " + content_type,
                                      "X-Scope-OrgID: " + target.tenant, std::string("Expect:")}) {
      headers_.reset(curl_slist_append(headers_.release(), header.c_str()));
    }
    const curl_write_callback keep = [](char* data, size_t, size_t size, void* reply) {
      static_cast<std::string*>(reply)->append(data, size);
      return size;
    };
    curl_easy_setopt(curl_.get(), CURLOPT_URL, ("http://" + target.address + path).c_str());
    curl_easy_setopt(curl_.get(), CURLOPT_PROXY, "");
    curl_easy_setopt(curl_.get(), CURLOPT_HTTPHEADER, headers_.get());
    curl_easy_setopt(curl_.get(), CURLOPT_UPLOAD_BUFFERSIZE, 1L << 19);
    curl_easy_setopt(curl_.get(), CURLOPT_WRITEFUNCTION, keep);
    curl_easy_setopt(curl_.get(), CURLOPT_WRITEDATA, &reply_);
  }

  void Send(Body body) override {
    reply_.clear();
    curl_easy_setopt(curl_.get(), CURLOPT_POSTFIELDSIZE, static_cast<long>(body->size()));
    curl_easy_setopt(curl_.get(), CURLOPT_POSTFIELDS, body->data());
    const CURLcode result = curl_easy_perform(curl_.get());
    long status = 0;
    curl_easy_getinfo(curl_.get(), CURLINFO_RESPONSE_CODE, &status);
    CHECK(result == CURLE_OK && status / 100 == 2)
        << curl_easy_strerror(result) << ", status " << status << ": " << reply_;
  }

 private:
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, void (*)(CURL*)> curl_{curl_easy_init(), curl_easy_cleanup};
  std::string reply_;
};

}  // namespace

std::unique_ptr<LoadSender> OpenIngestSender(const LoadTarget& target, size_t window) {
  return std::make_unique<IngestSender>(target, window);
}

std::unique_ptr<LoadSender> OpenOtlpSender(const LoadTarget& target) {
  return std::make_unique<CallSender>(target,
                                      "/opentelemetry.proto.collector.logs.v1.LogsService/Export");
}

std::unique_ptr<LoadSender> OpenQuerySender(const LoadTarget& target) {
  return std::make_unique<CallSender>(target, "/errsift.v1.Errsift/ClusterWindow");
}

std::unique_ptr<LoadSender> OpenHttpSender(const LoadTarget& target, const std::string& path,
                                           const std::string& content_type) {
  return std::make_unique<HttpSender>(target, path, content_type);
}

}  // namespace errsift
