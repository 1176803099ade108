#include "server/http/http_server.h"

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl/error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <functional>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "server/http/http_connection.h"
#include "server/http/socket_wire.h"

namespace errsift {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::chrono::seconds kHttpStopGrace(5);
constexpr std::chrono::milliseconds kSweepInterval(250);

}  // namespace

class HttpServer::Listener {
 public:
  // Throws if it cannot listen.
  Listener(const HttpServerOptions& options, HttpHandler handler)
      : site_{std::move(handler),
              [io = io_](std::function<void()> task) { asio::post(*io, std::move(task)); },
              options.timeout},
        max_connections_(options.max_connections) {
    if (options.tls.enabled()) tls_ = MakeTlsContext(options.tls);
    const auto found = tcp::resolver(*io_).resolve(options.host, absl::StrCat(options.port));
    // Of a name such as localhost, every client can reach the IPv4 address.
    const auto v4 = std::find_if(found.begin(), found.end(), [](const auto& entry) {
      return entry.endpoint().address().is_v4();
    });
    acceptor_ = tcp::acceptor(*io_, (v4 == found.end() ? found.begin() : v4)->endpoint());
    port_ = acceptor_.local_endpoint().port();
    Sweep();
    thread_ = std::thread([this] { io_->run(); });
  }

  ~Listener() {
    site_.post([this] {
      stop_deadline_ = SteadyClock::now() + kHttpStopGrace;
      error_code ignored;
      acceptor_.close(ignored);
      for (const auto& connection : Connections()) connection->Drain();
      timer_.cancel();
    });
    thread_.join();
  }

  int port() const { return port_; }

 private:
  bool stopping() const { return stop_deadline_ != kNoDeadline; }

  // A copy, because a connection that closes leaves the set.
  std::vector<std::shared_ptr<HttpConnection>> Connections() const {
    return {site_.connections.begin(), site_.connections.end()};
  }

  void Accept() {
    accepting_ = true;
    acceptor_.async_accept([this](const error_code& error, tcp::socket socket) {
      accepting_ = false;
      if (stopping()) return;
      const bool full = error || site_.connections.size() >= max_connections_;
      const bool has_room = !full || CloseLongestIdle();
      if (!error && has_room) {
        HttpConnection::Open(site_, NewSocketWire(std::move(socket), tls_ ? &*tls_ : nullptr));
      }
      // Out of file descriptors, it would spin. The next sweep tries again.
      if (!error || has_room) Accept();
    });
  }

  bool CloseLongestIdle() {
    const auto longest = std::min_element(
        site_.connections.begin(), site_.connections.end(),
        [](const auto& a, const auto& b) { return a->idle_since() < b->idle_since(); });
    if (longest == site_.connections.end() || (*longest)->idle_since() == kNoDeadline) return false;
    std::shared_ptr(*longest)->Close();
    return true;
  }

  // Runs until the server has stopped, and so keeps the thread alive.
  void Sweep() {
    const SteadyClock::time_point now = SteadyClock::now();
    for (const auto& connection : Connections()) {
      now > stop_deadline_ ? connection->Close() : connection->Expire(now);
    }
    if (stopping() && site_.connections.empty()) return;
    if (!stopping() && !accepting_) Accept();
    timer_.expires_after(stopping() ? kSweepInterval / 25 : kSweepInterval);
    timer_.async_wait([this](const error_code&) { Sweep(); });
  }

  // Shared with replies, which may outlive the server.
  const std::shared_ptr<asio::io_context> io_ = std::make_shared<asio::io_context>(1);
  HttpSite site_;
  const size_t max_connections_;
  std::optional<asio::ssl::context> tls_;
  tcp::acceptor acceptor_{*io_};
  asio::steady_timer timer_{*io_};
  int port_ = 0;
  bool accepting_ = false;
  SteadyClock::time_point stop_deadline_ = kNoDeadline;
  std::thread thread_;
};

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const HttpServerOptions& options,
                                                              HttpHandler handler) {
  try {
    return std::unique_ptr<HttpServer>(
        new HttpServer(std::make_unique<Listener>(options, std::move(handler))));
  } catch (const boost::system::system_error& failure) {
    const bool of_tls = failure.code().category() == asio::error::get_ssl_category();
    return absl::UnavailableError(
        absl::StrCat("cannot listen for HTTP on ", options.host, ":", options.port, ": ",
                     of_tls ? "the tls files are unusable: " : "", failure.code().message()));
  }
}

HttpServer::HttpServer(std::unique_ptr<Listener> listener) : listener_(std::move(listener)) {}
HttpServer::~HttpServer() = default;
int HttpServer::port() const { return listener_->port(); }

}  // namespace errsift
