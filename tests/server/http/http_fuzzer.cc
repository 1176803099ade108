// Any bytes from a client give the same requests however the network cuts them, and the connection
// leaves nothing behind.
#include <glog/logging.h>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "server/api/decode.h"
#include "server/http/browser_guard.h"
#include "server/http/http_connection.h"
#include "server/http/ingest_route.h"

namespace errsift {
namespace {

class ScriptedWire final : public Wire {
 public:
  ScriptedWire(std::string_view input, size_t piece, TaskPoster post)
      : input_(input), piece_(piece), post_(std::move(post)) {}

  void Handshake(Done done) override { done(true, 0); }
  void Read(std::span<char> into, Done done) override {
    CHECK(!into.empty());
    post_([this, into, done = std::move(done)] {
      const size_t size = input_.copy(into.data(), std::min(piece_, into.size()));
      input_.remove_prefix(size);
      done(size > 0, size);
    });
  }
  void Write(std::string_view from, Done done) override {
    // The copy shows whether the bytes are still there.
    post_([from, done = std::move(done)] { done(true, std::string(from.substr(0, 99)).size()); });
  }
  void EndOutput() override {}
  void Close() override { input_ = {}; }

 private:
  std::string_view input_;
  const size_t piece_;
  const TaskPoster post_;
};

// Takes a request as /v1/ingest does, and notes it.
class NotingExchange final : public HttpExchange {
 public:
  NotingExchange(const HttpRequest& request, std::vector<std::string>& served)
      : path_(request.path), codec_(ChooseIngestCodec({}, request)), served_(served) {}

  bool HasRoom(const std::function<void()>& wake) override {
    if (!asked_) wake();
    return std::exchange(asked_, true);
  }

  void Serve(std::string body, std::shared_ptr<HttpReply> reply) override {
    served_.push_back(path_ + " " + body);
    const std::string_view pieces[] = {body};
    std::string inflated = InflateRequest(pieces).value_or(body);
    absl::Status status = codec_.decode(inflated).status();
    status.Update(codec_.refusal);
    if (!status.ok()) return reply->Respond(JsonErrorResponse(status));
    reply->Begin(MakeResponse(200, kJsonType, path_));
    reply->Write(std::move(body));
    reply->End();
  }

 private:
  const std::string path_;
  const Codec codec_;
  std::vector<std::string>& served_;
  bool asked_ = false;
};

std::vector<std::string> ServeInPieces(std::string_view input, size_t piece) {
  std::vector<std::string> served;
  std::deque<std::function<void()>> tasks;
  const auto decide = [&served](const HttpRequest& request) -> HttpDecision {
    absl::Status status = BrowserGuard().CheckHost(request);
    status.Update(BrowserGuard::CheckOrigin(request));
    if (!status.ok()) return JsonErrorResponse(status);
    return std::make_unique<NotingExchange>(request, served);
  };
  HttpSite site{decide, [&tasks](std::function<void()> task) { tasks.push_back(std::move(task)); }};
  HttpConnection::Open(site, std::make_unique<ScriptedWire>(input, piece, site.post));
  for (; !tasks.empty(); tasks.pop_front()) tasks.front()();
  CHECK(site.connections.empty());
  CHECK_EQ(site.half_read_bytes + site.unsent_bytes, 0U);
  return served;
}

}  // namespace
}  // namespace errsift

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  CHECK(errsift::ServeInPieces(input, size) == errsift::ServeInPieces(input, 1 + size % 13));
  return 0;
}
