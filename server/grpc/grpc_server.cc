#include "server/grpc/grpc_server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <thread>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "grpc/health/v1/health.pb.h"
#include "server/api/decode.h"
#include "server/grpc/grpc_stream.h"

namespace errsift {
namespace {

// How long a stop waits for answers to go out.
constexpr std::chrono::seconds kStopGrace(5);

// What generated code does for an asynchronous raw method, from a descriptor instead. Every kind of
// method is a two-way stream on the wire. The callback API is no choice in gRPC 1.51: its threads
// sleep for 100 ms after each idle second.
class RawService final : public grpc::Service {
 public:
  int Add(const Method& method) {
    AddMethod(new grpc::internal::RpcServiceMethod(
        method.path.c_str(), grpc::internal::RpcMethod::BIDI_STREAMING, nullptr));
    MarkMethodRaw(size_);
    return size_++;
  }

  using grpc::Service::RequestAsyncBidiStreaming;

 private:
  int size_ = 0;
};

std::shared_ptr<grpc::ServerCredentials> ServerCredentialsFor(const TlsIdentity& tls) {
  if (!tls.enabled()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options(
      tls.client_ca.empty() ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                            : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = tls.client_ca;
  options.pem_key_cert_pairs.push_back({tls.key, tls.certificate});
  return grpc::SslServerCredentials(options);
}

void SetServerArguments(grpc::ServerBuilder& builder) {
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  // Two servers would silently share a port.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);
  // Pings find the peers that died with their streams open, and let clients do the same.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 1000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  // A request's size is unknown until it is read. This bounds the half-read ones.
  grpc::ResourceQuota quota("errsift");
  builder.SetResourceQuota(quota.Resize(size_t{2} << 30).SetMaxThreads(64));
}

}  // namespace

class GrpcServer::State {
 public:
  explicit State(Dispatcher& dispatcher) : dispatcher_(dispatcher) {}

  absl::Status Start(const std::string& address, const TlsIdentity& tls) {
    grpc::EnableDefaultHealthCheckService(true);
    // gRPC's health service has no descriptor, without which reflection cannot describe it.
    grpc::health::v1::HealthCheckRequest::descriptor();
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    SetServerArguments(builder);
    builder.AddListeningPort(address, ServerCredentialsFor(tls), &port_);
    std::vector<Route> routes;
    for (const auto& [path, method] : dispatcher_.api().methods()) {
      RawService& service = services_[method.descriptor->service()->full_name()];
      routes.push_back({&method, &service, service.Add(method)});
    }
    for (auto& [name, service] : services_) builder.RegisterService(&service);
    // A queue's thread only moves bytes, at over 2 GB/s.
    queues_.resize(std::max(1U, std::thread::hardware_concurrency() / 4));
    for (auto& queue : queues_) queue = builder.AddCompletionQueue();
    server_ = builder.BuildAndStart();
    for (const auto& queue : queues_) {
      threads_.emplace_back([this, routes, queue = queue.get()] { Serve(routes, *queue); });
    }
    if (server_ == nullptr) return absl::UnavailableError("cannot listen for gRPC on " + address);
    for (const auto& [name, service] : services_) {
      server_->GetHealthCheckService()->SetServingStatus(name, true);
    }
    return absl::OkStatus();
  }

  void Stop() {
    if (server_ != nullptr) server_->GetHealthCheckService()->Shutdown();
    {
      const absl::MutexLock lock(&mutex_);
      stopping_ = true;
      for (const auto& [key, stream] : streams_) stream->Drain();
    }
    if (server_ != nullptr) server_->Shutdown(std::chrono::system_clock::now() + kStopGrace);
    {
      const absl::MutexLock lock(&mutex_, absl::Condition(this, &State::NoStreams));
      for (const auto& queue : queues_) queue->Shutdown();
    }
    for (std::thread& thread : threads_) thread.join();
  }

  int port() const { return port_; }

 private:
  struct Route {
    const Method* method;
    RawService* service;
    int index;
  };

  bool NoStreams() const ABSL_SHARED_LOCKS_REQUIRED(mutex_) { return streams_.empty(); }

  void Serve(const std::vector<Route>& routes, grpc::ServerCompletionQueue& queue) {
    // gRPC holds the calls that come while none is awaited, so one per method is enough.
    if (server_ != nullptr) {
      for (const Route& route : routes) AwaitCall(route, queue);
    }
    void* tag = nullptr;
    for (bool ok = false; queue.Next(&tag, &ok);) GrpcStream::Complete(tag, ok);
  }

  void AwaitCall(const Route& route, grpc::ServerCompletionQueue& queue) {
    const absl::MutexLock lock(&mutex_);
    if (stopping_) return;
    GrpcStream::Events events{[this, route, &queue] { AwaitCall(route, queue); },
                              [this](GrpcStream* ended) {
                                const absl::MutexLock ending(&mutex_);
                                streams_.erase(ended);
                              }};
    const auto stream = std::make_shared<GrpcStream>(*route.method, dispatcher_, std::move(events));
    streams_[stream.get()] = stream;
    stream->Await([&](grpc::ServerContext* context, GrpcStream::Rpc* rpc, void* tag) {
      route.service->RequestAsyncBidiStreaming(route.index, context, rpc, &queue, &queue, tag);
    });
  }

  Dispatcher& dispatcher_;
  int port_ = 0;
  std::map<std::string, RawService> services_;
  std::vector<std::unique_ptr<grpc::ServerCompletionQueue>> queues_;
  std::unique_ptr<grpc::Server> server_;
  std::vector<std::thread> threads_;

  absl::Mutex mutex_;  // taken before a stream's
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::map<GrpcStream*, std::shared_ptr<GrpcStream>> streams_ ABSL_GUARDED_BY(mutex_);
};

absl::StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(const std::string& address,
                                                              const TlsIdentity& tls,
                                                              Dispatcher& dispatcher) {
  std::unique_ptr<GrpcServer> server(new GrpcServer(std::make_unique<State>(dispatcher)));
  RETURN_IF_ERROR(server->state_->Start(address, tls));
  return server;
}

GrpcServer::GrpcServer(std::unique_ptr<State> state) : state_(std::move(state)) {}
GrpcServer::~GrpcServer() { state_->Stop(); }
int GrpcServer::port() const { return state_->port(); }

}  // namespace errsift
