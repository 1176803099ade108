#include "client/connection/connection.h"

#include <google/protobuf/io/coded_stream.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

namespace errsift {
namespace {

constexpr absl::Duration kStopPoll = absl::Milliseconds(100);

bool IsLocalAddress(std::string_view address) {
  const std::string_view host = address.substr(0, address.rfind(':'));
  return host == "localhost" || host == "[::1]" ||
         (host.starts_with("127.") &&
          host.find_first_not_of("0123456789.") == std::string_view::npos);
}

bool Stopped(const RpcCall& call) { return call.stop != nullptr && *call.stop; }

grpc::ByteBuffer EncodeRequest(const RpcCall& call) {
  std::string head = call.request->SerializeAsString();
  if (!call.chunk.empty()) {
    using google::protobuf::io::CodedOutputStream;
    constexpr uint32_t kLengthDelimited = 2;
    const uint32_t field = call.request->GetDescriptor()->FindFieldByName("chunk")->number();
    uint8_t prefix[16];
    uint8_t* end = CodedOutputStream::WriteTagToArray(field << 3 | kLengthDelimited, prefix);
    end = CodedOutputStream::WriteVarint64ToArray(call.chunk.size(), end);
    head.append(prefix, end);
  }
  const grpc::Slice slices[] = {grpc::Slice(head),
                                grpc::Slice(call.chunk.data(), call.chunk.size())};
  return {slices, call.chunk.empty() ? 1U : 2U};
}

// Runs a call's operations one at a time.
class BlockingQueue {
 public:
  BlockingQueue(const RpcCall& call, grpc::ClientContext& context)
      : call_(call), context_(context) {}
  ~BlockingQueue() {
    queue_.Shutdown();
    Await();
  }

  grpc::CompletionQueue* get() { return &queue_; }

  bool Await() {
    void* tag = nullptr;
    bool ok = false;
    while (queue_.AsyncNext(&tag, &ok, absl::ToChronoTime(absl::Now() + kStopPoll)) ==
           grpc::CompletionQueue::TIMEOUT) {
      if (Stopped(call_)) context_.TryCancel();
    }
    return ok;
  }

 private:
  const RpcCall& call_;
  grpc::ClientContext& context_;
  grpc::CompletionQueue queue_;
};

}  // namespace

struct Connection::Attempt {
  absl::Status status;
  bool retryable = false;
};

Connection::Connection(ConnectOptions options, std::shared_ptr<grpc::Channel> channel)
    : options_(std::move(options)), channel_(std::move(channel)) {}

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(ConnectOptions options) {
  if (options.address.contains("://") && !options.address.starts_with("dns:")) {
    return absl::InvalidArgumentError("the server's address is HOST:PORT, not a URL");
  }
  if (!options.address.contains(':')) options.address += ":7733";
  if (!std::all_of(options.token.begin(), options.token.end(), absl::ascii_isgraph)) {
    return absl::InvalidArgumentError("the token holds a space, or a character that is not ASCII");
  }
  const bool local = IsLocalAddress(options.address);
  if (!options.token.empty() && !options.tls && !local && !options.insecure) {
    return absl::InvalidArgumentError(absl::StrCat("refusing to send a token to ", options.address,
                                                   " in the clear: use --tls, or say --insecure"));
  }
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, local ? 0 : 1);
  // Ours are the only retries, so gRPC need not keep each request.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 5000);  // this is the time limit to connect
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 10'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  const auto credentials =
      options.tls ? grpc::SslCredentials({options.ca, options.key, options.certificate})
                  : grpc::InsecureChannelCredentials();
  auto channel = grpc::CreateCustomChannel(options.address, credentials, arguments);
  return std::unique_ptr<Connection>(new Connection(std::move(options), std::move(channel)));
}

Connection::Attempt Connection::Try(const RpcCall& call,
                                    absl::FunctionRef<absl::Status()> on_reply) {
  grpc::ClientContext context;
  if (!options_.token.empty()) context.AddMetadata("authorization", "Bearer " + options_.token);
  if (call.timeout != absl::InfiniteDuration()) {
    context.set_deadline(absl::ToChronoTime(absl::Now() + call.timeout));
  }
  BlockingQueue queue(call, context);
  const auto rpc = grpc::GenericStub(channel_).PrepareCall(
      &context, std::string("/errsift.v1.Errsift/").append(call.method), queue.get());
  rpc->StartCall(this);
  absl::Status own;
  if (queue.Await()) {
    rpc->WriteLast(EncodeRequest(call), {}, this);
    queue.Await();
    for (grpc::ByteBuffer buffer; own.ok() && (rpc->Read(&buffer, this), queue.Await());) {
      reached_ = true;
      using Traits = grpc::SerializationTraits<google::protobuf::Message>;
      own = Traits::Deserialize(&buffer, call.reply).ok()
                ? on_reply()
                : absl::InternalError("the server's reply is malformed");
    }
  }
  if (!own.ok()) context.TryCancel();
  grpc::Status end;
  rpc->Finish(&end, this);
  queue.Await();
  if (!own.ok()) return {own};

  const auto code = static_cast<absl::StatusCode>(end.error_code());
  std::string message = end.error_message();
  if (message.starts_with("failed to connect") || message.starts_with("DNS resolution failed")) {
    // gRPC wraps the cause in its own account of the attempt.
    message = absl::StrCat("cannot reach a server at ", options_.address, ":",
                           message.substr(message.rfind(':') + 1));
  } else if (code != absl::StatusCode::kUnavailable) {
    reached_ = true;
  }
  // A server that stops or dies mid-call shows as any of the first four.
  const bool retryable =
      code == absl::StatusCode::kUnavailable || code == absl::StatusCode::kDeadlineExceeded ||
      code == absl::StatusCode::kCancelled || code == absl::StatusCode::kUnknown ||
      (code == absl::StatusCode::kResourceExhausted && !end.error_details().empty());
  return {{code, message}, retryable};
}

absl::Status Connection::Call(const RpcCall& call, absl::FunctionRef<absl::Status()> on_reply) {
  return Try(call, on_reply).status;
}

absl::Status Connection::CallWithRetry(const RpcCall& call, absl::Duration patience) {
  const absl::Time deadline = absl::Now() + patience;
  for (absl::Duration pause = absl::Milliseconds(20);;
       pause = std::min(2 * pause, absl::Seconds(1))) {
    const Attempt attempt = Try(call, absl::OkStatus);
    const absl::Time next = absl::Now() + pause;
    if (!attempt.retryable || next > deadline) return attempt.status;
    while (!Stopped(call) && absl::Now() < next)
      absl::SleepFor(std::min(kStopPoll, next - absl::Now()));
    if (Stopped(call)) return absl::CancelledError("stopped before the server answered");
  }
}

}  // namespace errsift
