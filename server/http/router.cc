#include "server/http/router.h"

#include <glog/logging.h>

#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "server/http/call_exchange.h"

namespace errsift {
namespace {

constexpr std::string_view kPlainTextType = "text/plain; charset=utf-8";

class PageExchange final : public HttpExchange {
 public:
  PageExchange(WorkerPool& worker, std::function<HttpResponse()> render)
      : worker_(worker), render_(std::move(render)) {}

  void Serve(std::string /*body*/, std::shared_ptr<HttpReply> reply) override {
    worker_.Run([render = std::move(render_), reply = std::move(reply)] {
      HttpResponse response =
          reply->open() ? render() : JsonErrorResponse(absl::CancelledError("the request ended"));
      response.headers.emplace_back("Cache-Control", "no-store");
      reply->Respond(std::move(response));
    });
  }

 private:
  WorkerPool& worker_;
  std::function<HttpResponse()> render_;
};

bool HasVerb(const HttpRequest& request, std::string_view verb) {
  return request.verb == verb || (verb == "GET" && request.verb == "HEAD");
}

HttpResponse WrongVerb(const std::string& verb) {
  HttpResponse response = JsonErrorResponse(HttpError(405, "this route takes only " + verb));
  response.headers.emplace_back("Allow", verb == "GET" ? "GET, HEAD" : verb);
  return response;
}

}  // namespace

Router::Router(Dispatcher& dispatcher, BrowserGuard guard, FileFinder find_file)
    : dispatcher_(dispatcher), guard_(std::move(guard)), find_file_(std::move(find_file)) {
  for (const auto& [path, method] : dispatcher.api().methods()) {
    if (path.starts_with(MethodPath(""))) AddCall(path, path, ChooseJsonCodec);
  }
  AddPage("/routes", [this](const Grant& /*grant*/) { return ListRoutes(); });
}

void Router::AddCall(const std::string& path, std::string_view method_path, CodecChooser choose) {
  const Method* const method = dispatcher_.api().Find(method_path);
  CHECK(method != nullptr) << "no such method: " << method_path;
  routes_[path] = {.method = method, .choose = std::move(choose)};
}

void Router::AddPage(const std::string& path, Page page) {
  routes_[path] = {.page = std::move(page)};
}

HttpDecision Router::Decide(const HttpRequest& request) {
  const auto found = routes_.find(request.path);
  if (found == routes_.end()) return AnswerOpenPath(request);
  const Route& route = found->second;
  if (!HasVerb(request, route.verb())) return WrongVerb(route.verb());
  const absl::Status admission = CheckSender(request);
  if (route.method != nullptr) {
    return BeginCall(dispatcher_, *route.method, route.choose(*route.method, request), request,
                     admission);
  }
  if (!admission.ok()) return JsonErrorResponse(admission);
  const auto grant = dispatcher_.api().Admit(Scope::kRead, CallerOf(request));
  if (!grant.ok()) return JsonErrorResponse(grant.status());
  return std::make_unique<PageExchange>(page_worker_,
                                        [&route, grant = *grant] { return route.page(*grant); });
}

HttpResponse Router::AnswerOpenPath(const HttpRequest& request) const {
  std::optional<HttpResponse> response;
  if (request.path == "/healthz" || request.path == "/readyz") {
    const absl::Status status = request.path == "/readyz" ? CheckReady() : absl::OkStatus();
    response = status.ok() ? MakeResponse(200, kPlainTextType, "ok\n") : JsonErrorResponse(status);
  } else {
    response = find_file_(request);
  }
  if (!response) {
    return JsonErrorResponse(absl::NotFoundError(
        absl::StrCat("there is no route ", QuoteForError(request.path), "; /routes lists them")));
  }
  return HasVerb(request, "GET") ? *std::move(response) : WrongVerb("GET");
}

absl::Status Router::CheckReady() const {
  return ready_ ? absl::OkStatus() : absl::UnavailableError("the server is starting or stopping");
}

absl::Status Router::CheckSender(const HttpRequest& request) const {
  if (!dispatcher_.api().has_tokens()) RETURN_IF_ERROR(guard_.CheckHost(request));
  RETURN_IF_ERROR(BrowserGuard::CheckOrigin(request));
  return CheckReady();
}

HttpResponse Router::ListRoutes() const {
  std::string lines;
  for (const auto& [path, route] : routes_) absl::StrAppend(&lines, route.verb(), " ", path, "\n");
  return MakeResponse(200, kPlainTextType, std::move(lines));
}

}  // namespace errsift
