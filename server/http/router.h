// Decides what answers each HTTP request. A route is a method of the Api or a page for a token with
// the read scope, so none can be added without the access check. Only the probes and the portal's
// files, which hold no data, are open to all. Add routes first; then the server may call.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/worker_pool.h"
#include "server/api/dispatcher.h"
#include "server/http/browser_guard.h"
#include "server/http/codec.h"
#include "server/http/http_handler.h"

namespace errsift {

class Router {
 public:
  // Runs on a worker, and shows only the tenants that the grant covers.
  using Page = std::function<HttpResponse(const Grant&)>;
  using FileFinder = std::function<std::optional<HttpResponse>(const HttpRequest&)>;

  // Starts with the JSON mapping of every method of errsift.v1.Errsift. The dispatcher outlives it.
  Router(Dispatcher& dispatcher, BrowserGuard guard, FileFinder find_file);

  // POST `path` calls the method whose gRPC path is `method_path`.
  void AddCall(const std::string& path, std::string_view method_path, CodecChooser choose);
  void AddPage(const std::string& path, Page page);

  // While not ready, every route but /healthz and the portal's files answers 503.
  void SetReady(bool ready) { ready_ = ready; }

  HttpDecision Decide(const HttpRequest& request);

 private:
  struct Route {
    const Method* method = nullptr;  // or else it is a page
    CodecChooser choose;
    Page page;

    const char* verb() const { return method == nullptr ? "GET" : "POST"; }
  };

  HttpResponse AnswerOpenPath(const HttpRequest& request) const;
  absl::Status CheckReady() const;
  absl::Status CheckSender(const HttpRequest& request) const;
  HttpResponse ListRoutes() const;

  Dispatcher& dispatcher_;
  const BrowserGuard guard_;
  const FileFinder find_file_;
  std::map<std::string, Route, std::less<>> routes_;
  std::atomic<bool> ready_ = false;
  WorkerPool page_worker_{1, 0};  // last, so that it stops first
};

}  // namespace errsift
