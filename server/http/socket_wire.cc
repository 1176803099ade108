#include "server/http/socket_wire.h"

#include <boost/asio/ssl/stream.hpp>
#include <optional>
#include <utility>

namespace errsift {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

class SocketWire final : public Wire {
 public:
  SocketWire(tcp::socket socket, asio::ssl::context* tls) : socket_(std::move(socket)) {
    error_code ignored;
    socket_.set_option(tcp::no_delay(true), ignored);
    socket_.set_option(tcp::socket::keep_alive(true), ignored);
    if (tls != nullptr) tls_.emplace(socket_, *tls);
  }

  void Handshake(Done done) override {
    if (!tls_) return done(true, 0);
    tls_->async_handshake(asio::ssl::stream_base::server, Completion{std::move(done)});
  }
  void Read(std::span<char> into, Done done) override {
    const asio::mutable_buffer buffer(into.data(), into.size());
    if (tls_) return tls_->async_read_some(buffer, Completion{std::move(done)});
    socket_.async_read_some(buffer, Completion{std::move(done)});
  }
  void Write(std::string_view from, Done done) override {
    const asio::const_buffer buffer(from.data(), from.size());
    if (tls_) return tls_->async_write_some(buffer, Completion{std::move(done)});
    socket_.async_write_some(buffer, Completion{std::move(done)});
  }
  void EndOutput() override {
    error_code ignored;
    socket_.shutdown(tcp::socket::shutdown_send, ignored);
  }
  void Close() override {
    error_code ignored;
    socket_.close(ignored);
  }

 private:
  // One type for every operation keeps Asio's template instances few.
  struct Completion {
    Done done;
    void operator()(const error_code& error, size_t size = 0) const { done(!error, size); }
  };

  tcp::socket socket_;
  std::optional<asio::ssl::stream<tcp::socket&>> tls_;
};

}  // namespace

asio::ssl::context MakeTlsContext(const TlsIdentity& identity) {
  asio::ssl::context context(asio::ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  // OpenSSL would ask the terminal for the password of an encrypted key.
  SSL_CTX_set_default_passwd_cb(context.native_handle(), [](char*, int, int, void*) { return 0; });
  context.use_certificate_chain(asio::buffer(identity.certificate));
  context.use_private_key(asio::buffer(identity.key), asio::ssl::context::pem);
  if (!identity.client_ca.empty()) {
    context.add_certificate_authority(asio::buffer(identity.client_ca));
    context.set_verify_mode(asio::ssl::verify_peer | asio::ssl::verify_fail_if_no_peer_cert);
    // Without one, OpenSSL fails every client that tries to resume a session.
    constexpr unsigned char kSessionContext[] = "errsift";
    SSL_CTX_set_session_id_context(context.native_handle(), kSessionContext,
                                   sizeof kSessionContext);
  }
  return context;
}

std::unique_ptr<Wire> NewSocketWire(tcp::socket socket, asio::ssl::context* tls) {
  return std::make_unique<SocketWire>(std::move(socket), tls);
}

}  // namespace errsift
