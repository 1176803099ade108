#include <glog/logging.h>

#include <array>
#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <format>
#include <utility>

#include "tests/bench/load_senders.h"

namespace errsift {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;

// libcurl would take as much of the cores for a small request as the server does.
class HttpSender final : public LoadSender {
 public:
  HttpSender(const LoadTarget& target, const std::string& path, const std::string& content_type)
      : head_(std::format("POST {} HTTP/1.1\r\nHost: {}\r\nContent-Type: {}\r\nX-Scope-OrgID: {}",
                          path, target.address, content_type, target.tenant)) {
    const size_t colon = target.address.rfind(':');
    asio::connect(socket_, asio::ip::tcp::resolver(io_).resolve(target.address.substr(0, colon),
                                                                target.address.substr(colon + 1)));
    socket_.set_option(asio::ip::tcp::no_delay(true));
  }

  void Send(std::shared_ptr<const std::string> body) override {
    Finish();
    const std::string head = std::format("{}\r\nContent-Length: {}\r\n\r\n", head_, body->size());
    asio::write(socket_, std::array{asio::buffer(head), asio::buffer(*body)});
    unanswered_ = true;
  }

  void Finish() override {
    if (!std::exchange(unanswered_, false)) return;
    http::response<http::string_body> response;
    http::read(socket_, input_, response);
    CHECK_EQ(response.result_int(), 200U) << response.body();
  }

 private:
  const std::string head_;
  asio::io_context io_;
  asio::ip::tcp::socket socket_{io_};
  boost::beast::flat_buffer input_;
  bool unanswered_ = false;
};

}  // namespace

std::unique_ptr<LoadSender> OpenHttpSender(const LoadTarget& target, const std::string& path,
                                           const std::string& content_type) {
  return std::make_unique<HttpSender>(target, path, content_type);
}

}  // namespace errsift
