// Carries calls from any thread to a connection on the server's, for as long as that lives.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "server/http/http_handler.h"

namespace errsift {

class HttpConnection;

// Runs a task on the server's thread, or never if that has ended. Any thread may call it.
using TaskPoster = std::function<void(std::function<void()>)>;

class PostedReply final : public HttpReply {
 public:
  PostedReply(TaskPoster post, std::weak_ptr<HttpConnection> connection)
      : post_(std::move(post)), connection_(std::move(connection)) {}

  void Respond(HttpResponse response) override { PostResponse(std::move(response), true); }
  void Begin(HttpResponse response) override { PostResponse(std::move(response), false); }
  void Write(std::string piece) override;
  void End() override;
  bool open() const override { return open_; }
  size_t backlog() const override { return posted_ + unsent_; }

  void Wake();

  // The connection calls these.
  void SetClosed() { open_ = false; }
  void SetUnsent(size_t bytes) { unsent_ = bytes; }

 private:
  void PostResponse(HttpResponse response, bool whole);
  void Post(size_t bytes, std::function<void(HttpConnection&)> action);

  const TaskPoster post_;
  const std::weak_ptr<HttpConnection> connection_;
  std::atomic<bool> open_ = true;
  std::atomic<size_t> posted_ = 0;  // bytes on their way to the connection
  std::atomic<size_t> unsent_ = 0;
};

}  // namespace errsift
