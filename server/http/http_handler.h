// What the HTTP server asks of whoever answers its requests.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <variant>

#include "absl/status/status.h"
#include "server/http/http_message.h"

namespace errsift {

// Where one request's response goes: Respond, or else Begin, any number of Writes and End. Any
// thread may call it, no call waits for the client, and it may outlive the server.
class HttpReply {
 public:
  virtual ~HttpReply() = default;

  virtual void Respond(HttpResponse response) = 0;

  // The response's body is the first piece.
  virtual void Begin(HttpResponse response) = 0;
  virtual void Write(std::string piece) = 0;
  virtual void End() = 0;

  // False once the client has gone or the server is stopping.
  virtual bool open() const = 0;
  // Bytes that the client has not yet taken.
  virtual size_t backlog() const = 0;
};

// A request whose headers were accepted. The server calls it on its own thread, so it must not
// block, and drops it once the response is out.
class HttpExchange {
 public:
  virtual ~HttpExchange() = default;

  // Whether to read the body now. If not, `wake` runs once, on any thread, when to ask again.
  virtual bool HasRoom(const std::function<void()>& /*wake*/) { return true; }

  // The body has at most kMaxRequestBytes. If its length was declared, kPadding more fit in place.
  virtual void Serve(std::string body, std::shared_ptr<HttpReply> reply) = 0;

  // In place of Serve, when the body cannot be read.
  virtual HttpResponse Refuse(const absl::Status& status) { return JsonErrorResponse(status); }
};

// A response given at once leaves the body unread.
using HttpDecision = std::variant<HttpResponse, std::unique_ptr<HttpExchange>>;

// Runs on the server's thread, and must not block.
using HttpHandler = std::function<HttpDecision(const HttpRequest&)>;

}  // namespace errsift
