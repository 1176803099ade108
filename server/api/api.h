// The RPCs, apart from any transport. gRPC, HTTP and the CLI's own process all reach a handler
// through Authorize, which is the one access check. Add methods first; then any thread may call.
#pragma once

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "server/api/access.h"

namespace errsift {

using Message = google::protobuf::Message;

// Where the answers to one request go. Any thread may call it, and no call waits for the client.
class Responder {
 public:
  virtual ~Responder() = default;

  virtual void Send(const Message& reply) = 0;
  // Exactly once, last.
  virtual void Finish(absl::Status status) = 0;
  // False once the client has gone or the server is stopping. An endless stream polls this.
  virtual bool open() const = 0;
  // Bytes sent that the client has not yet taken.
  virtual size_t backlog() const = 0;

  template <class Reply>
  void Answer(const absl::StatusOr<Reply>& reply) {
    if (reply.ok()) Send(*reply);
    Finish(reply.status());
  }
};

// The headers of a call, as they came.
struct Caller {
  std::string authorization;
  std::string tenant;  // X-Scope-OrgID
};

// One request that passed the access check. A stream of requests is a series of calls.
struct Call {
  std::string tenant;  // valid, and empty only for a method that has none
  std::shared_ptr<const Grant> grant;
  std::shared_ptr<Message> message;
  std::shared_ptr<Responder> responder;
  // For ingest, gives `message`, or an equal one once that has been dropped. A request that waits
  // for the disk is cheaper to keep in its bytes than as hundreds of strings.
  std::function<absl::StatusOr<std::shared_ptr<Message>>()> recall;

  template <class Request>
  Request& request() const {
    return static_cast<Request&>(*message);
  }
};

// Runs on a worker and may block briefly. It may finish the call later, from any thread.
using Handler = std::function<void(const Call&)>;

enum class Tenancy : uint8_t {
  kOne,      // the request's `tenant` field, or else the header's, or else "default"
  kGranted,  // the handler answers only about the tenants that the grant covers
  kAll,      // the grant must cover all tenants
};

struct Method {
  std::string path;  // "/errsift.v1.Errsift/IngestLogs"
  const google::protobuf::MethodDescriptor* descriptor;
  const Message* prototype;  // of the request
  Scope scope;
  Tenancy tenancy;
  Handler handler;
};

// The path of a method of errsift.v1.Errsift, from its short name.
std::string MethodPath(std::string_view name);

class Api {
 public:
  // `name` is a method of errsift.v1.Errsift, or a full name such as "pkg.Service.Method".
  void Add(std::string_view name, Scope scope, Handler handler, Tenancy tenancy = Tenancy::kOne);

  // `answer` takes (const Call&, Request&) and returns absl::StatusOr of the response.
  template <class Request, class Answer>
  void AddUnary(std::string_view name, Scope scope, Answer answer,
                Tenancy tenancy = Tenancy::kOne) {
    const auto handler = [answer](const Call& call) {
      call.responder->Answer(answer(call, call.request<Request>()));
    };
    Add(name, scope, handler, tenancy);
  }

  // `answer` takes (const Call&, Request&), sends its replies and returns absl::Status.
  template <class Request, class Answer>
  void AddStreaming(std::string_view name, Scope scope, Answer answer,
                    Tenancy tenancy = Tenancy::kOne) {
    const auto handler = [answer](const Call& call) {
      call.responder->Finish(answer(call, call.request<Request>()));
    };
    Add(name, scope, handler, tenancy);
  }

  const std::map<std::string, Method, std::less<>>& methods() const { return methods_; }
  const Method* Find(std::string_view path) const;

  // Applies to every later request, also on streams that are open.
  void SetAccess(Access access);
  bool has_tokens() const;

  // The part of the check that needs no request, so that a transport can refuse before reading one.
  absl::StatusOr<std::shared_ptr<const Grant>> Admit(Scope scope, const Caller& caller) const;

  // The whole check. The call comes back without a responder.
  absl::StatusOr<Call> Authorize(const Method& method, const Caller& caller,
                                 std::shared_ptr<Message> request) const;

 private:
  std::map<std::string, Method, std::less<>> methods_;
  mutable absl::Mutex mutex_;
  Access access_ ABSL_GUARDED_BY(mutex_);
};

// RESOURCE_EXHAUSTED that is worth a retry. gRPC sends the delay as RetryInfo, HTTP as Retry-After.
absl::Status RetryLaterError(const std::string& message, absl::Duration delay);
std::optional<absl::Duration> RetryDelay(const absl::Status& status);

}  // namespace errsift
