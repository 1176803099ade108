// The only file that includes Asio and Beast, which are slow to compile.
#include "server/http/http_server.h"

#include <algorithm>
#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>
#include <deque>
#include <optional>
#include <set>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "core/base/text.h"
#include "server/api/decode.h"

namespace errsift {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using asio::ip::tcp;
using boost::system::error_code;
using SteadyClock = std::chrono::steady_clock;

constexpr size_t kMaxHeadBytes = 32 << 10;
// Small enough for a piece to stay in the cache between being zeroed and being filled.
constexpr size_t kBodyReadBytes = 256 << 10;
// Past these many bytes over all connections, those that hold over kSmallBytes are turned away.
constexpr size_t kMostHalfReadBytes = size_t{1} << 30;
constexpr size_t kMostUnsentBytes = size_t{512} << 20;
constexpr size_t kSmallBytes = 256 << 10;

// Longer than clients keep an idle connection, so that they do not send into a closing one.
constexpr std::chrono::seconds kIdleTimeout(120);
// Closing a socket with unread input resets it, and the client may then never see the response.
constexpr std::chrono::seconds kLinger(5);
constexpr std::chrono::seconds kHttpStopGrace(5);
constexpr std::chrono::milliseconds kSweepInterval(250);
constexpr SteadyClock::time_point kNoDeadline = SteadyClock::time_point::max();

absl::Status BodyTooLargeError() {
  return absl::ResourceExhaustedError(
      absl::StrCat("the request is over the limit of ", kMaxRequestBytes >> 20,
                   " MiB; send smaller batches, as `errsift ingest` does for a file of any size"));
}

// Collects one request. Only a chunked body passes through it.
class RequestParser final : public http::basic_parser<true> {
 public:
  RequestParser() {
    header_limit(kMaxHeadBytes);
    body_limit(boost::none);
  }

  HttpRequest request;
  bool http11 = true;
  std::string body;

 private:
  using Text = beast::string_view;

  void on_request_impl(http::verb, Text verb, Text target, int version, error_code&) override {
    const size_t mark = std::min(target.find('?'), target.size());
    request.verb = verb;
    request.path = target.substr(0, mark);
    request.query = target.substr(std::min(mark + 1, target.size()));
    http11 = version >= 11;
  }
  void on_field_impl(http::field, Text name, Text value, error_code&) override {
    if (is_header_done()) return;  // a trailer
    const auto [place, is_new] =
        request.headers.try_emplace(absl::AsciiStrToLower({name.data(), name.size()}));
    place->second.append(is_new ? "" : ", ").append(value.data(), value.size());
  }
  size_t on_chunk_body_impl(uint64_t, Text piece, error_code&) override {
    body.append(piece.data(), piece.size());
    return piece.size();
  }
  size_t on_body_impl(Text piece, error_code&) override { return piece.size(); }
  void on_response_impl(int, Text, int, error_code&) override {}
  void on_header_impl(error_code&) override {}
  void on_body_init_impl(const boost::optional<uint64_t>&, error_code&) override {}
  void on_chunk_header_impl(uint64_t, Text, error_code&) override {}
  void on_finish_impl(error_code&) override {}
};

// A socket with or without TLS. One type of callback keeps the template instances few.
class Wire {
 public:
  using Done = std::function<void(const error_code&, size_t)>;

  Wire(tcp::socket socket, asio::ssl::context* tls) : socket_(std::move(socket)) {
    error_code ignored;
    socket_.set_option(tcp::no_delay(true), ignored);
    socket_.set_option(tcp::socket::keep_alive(true), ignored);
    if (tls != nullptr) tls_.emplace(socket_, *tls);
  }

  void Handshake(Done done) {
    if (!tls_) return done({}, 0);
    tls_->async_handshake(asio::ssl::stream_base::server,
                          [done = std::move(done)](const error_code& error) { done(error, 0); });
  }
  void Read(asio::mutable_buffer into, Done done) {
    if (tls_) return tls_->async_read_some(into, std::move(done));
    socket_.async_read_some(into, std::move(done));
  }
  void Write(asio::const_buffer from, Done done) {
    if (tls_) return tls_->async_write_some(from, std::move(done));
    socket_.async_write_some(from, std::move(done));
  }
  void EndOutput() {
    error_code ignored;
    socket_.shutdown(tcp::socket::shutdown_send, ignored);
  }
  void Close() {
    error_code ignored;
    socket_.close(ignored);
  }

 private:
  tcp::socket socket_;
  std::optional<asio::ssl::stream<tcp::socket&>> tls_;
};

class HttpConnection;

// What the connections share. Only the server's thread touches it.
struct HttpSite {
  std::shared_ptr<asio::io_context> io = std::make_shared<asio::io_context>(1);
  HttpServerOptions options;
  HttpHandler handler;
  std::set<std::shared_ptr<HttpConnection>> connections;
  size_t half_read_bytes = 0;
  size_t unsent_bytes = 0;
};

// What other threads may read of a connection.
struct ConnectionGauges {
  std::atomic<bool> open = true;
  std::atomic<size_t> backlog = 0;
};

// Reads a request, writes its response, and starts over. Only the server's thread touches it.
class HttpConnection : public std::enable_shared_from_this<HttpConnection> {
 public:
  HttpConnection(HttpSite& site, tcp::socket socket, asio::ssl::context* tls)
      : site_(site), wire_(std::move(socket), tls) {}

  void Start() {
    AwaitRequest(site_.options.timeout);
    wire_.Handshake([self = shared_from_this()](const error_code& error, size_t) {
      error ? self->Close() : self->Advance();
    });
  }

  void Respond(HttpResponse response, bool whole) {
    if (phase_ == Phase::kClosed) return;
    phase_ = Phase::kAnswer;
    chunked_ = !whole && parser_->http11;
    keep_alive_ &= body_read_ && gauges_->open && (whole || chunked_);
    const bool bodiless = response.status == 304;
    Queue(FormatHead(response, whole && !bodiless));
    if (parser_->request.verb != "HEAD") WritePiece(std::move(response.body));
    answered_ = whole;
  }

  void WritePiece(std::string piece) {
    if (piece.empty()) return;
    if (chunked_) Queue(absl::StrCat(absl::Hex(piece.size()), "\r\n"));
    Queue(std::move(piece));
    if (chunked_) Queue("\r\n");
  }

  void EndPieces() {
    if (chunked_) Queue("0\r\n\r\n");
    answered_ = true;
  }

  void Wake() {
    if (phase_ == Phase::kWaitForRoom) AskForRoom();
  }

  // Does whatever can be done now, and starts the reads and writes that are due.
  void Advance() {
    for (Phase before = Phase::kClosed; std::exchange(before, phase_) != phase_;) Step();
    if (phase_ == Phase::kClosed) return;
    if (!writing_ && !output_.empty()) StartWrite();
    if (!reading_ && !input_ended_) StartRead();
  }

  // The server is stopping.
  void Drain() {
    gauges_->open = keep_alive_ = false;
    if (phase_ == Phase::kHead || phase_ == Phase::kLinger) return Close();
    if (phase_ != Phase::kAnswer) Refuse(absl::UnavailableError("the server is stopping"));
    Advance();
  }

  void Expire(SteadyClock::time_point now) {
    if (now > write_deadline_) return Close();
    if (now <= deadline_) return;
    if (phase_ != Phase::kBody) return Close();
    Refuse(HttpError(408, "the request's body stopped arriving (http.timeout)"));
    Advance();
  }

  void Close() {
    if (std::exchange(phase_, Phase::kClosed) == Phase::kClosed) return;
    gauges_->open = false;
    site_.unsent_bytes -= std::exchange(unsent_, 0);
    SetHalfRead(0);
    exchange_ = nullptr;
    wire_.Close();
    site_.connections.erase(shared_from_this());
  }

  // When it began to wait for a request, if that is all it does.
  SteadyClock::time_point idle_since() const {
    return phase_ == Phase::kHead || phase_ == Phase::kLinger ? idle_since_ : kNoDeadline;
  }

 private:
  enum class Phase : uint8_t { kHead, kWaitForRoom, kBody, kAnswer, kLinger, kClosed };

  void AwaitRequest(SteadyClock::duration patience) {
    phase_ = Phase::kHead;
    parser_.emplace();
    head_bytes_ = body_size_ = 0;
    body_read_ = answered_ = chunked_ = keep_alive_ = false;
    idle_since_ = SteadyClock::now();
    deadline_ = idle_since_ + patience;
  }

  void Step() {
    if (phase_ == Phase::kHead) return ParseHead();
    if (phase_ == Phase::kBody) return parser_->chunked() ? ParseChunks() : TakeSizedBody();
    if (phase_ == Phase::kAnswer && answered_ && output_.empty()) return FinishExchange();
    if (phase_ != Phase::kLinger) return;
    if (input_ended_) return Close();
    if (!reading_) input_.clear();
  }

  // A read is under way only while the input holds nothing that could be parsed.
  error_code Parse(size_t& used) {
    error_code error = http::error::need_more;
    if (reading_ || input_.size() == 0) return error;
    const size_t size = parser_->put(asio::const_buffer(input_.data()), error);
    input_.consume(size);
    used += size;
    return error;
  }

  void ParseHead() {
    if (input_.size() > 0) deadline_ = std::min(deadline_, Deadline());
    // Beast's own limit starts anew with each piece of input.
    const error_code error = Parse(head_bytes_);
    if (head_bytes_ > kMaxHeadBytes || error == http::error::header_limit) {
      return Refuse(HttpError(431, "the request's headers are over the limit of 32 KiB"));
    }
    if (error == http::error::need_more) return CloseIfInputEnded();
    if (error)
      return Refuse(absl::InvalidArgumentError("this is not HTTP/1.1: " + error.message()));
    const std::string_view coding = parser_->request.Header("transfer-encoding");
    if (!coding.empty() && !absl::EqualsIgnoreCase(ToAbsl(coding), "chunked")) {
      return Refuse(absl::UnimplementedError("the only Transfer-Encoding here is chunked"));
    }
    Decide();
  }

  void Decide() {
    deadline_ = kNoDeadline;
    keep_alive_ = parser_->http11 && parser_->keep_alive();
    body_read_ = parser_->is_done();
    HttpDecision decision = site_.handler(parser_->request);
    if (auto* response = std::get_if<HttpResponse>(&decision)) {
      return Respond(std::move(*response), true);
    }
    exchange_ = std::get<std::unique_ptr<HttpExchange>>(std::move(decision));
    if (declared_size() > kMaxRequestBytes) return Refuse(BodyTooLargeError());
    AskForRoom();
  }

  void AskForRoom();

  void TakeSizedBody() {
    std::string& body = parser_->body;
    if (const size_t size = std::min(input_.size(), declared_size() - body_size_); size > 0) {
      body.append(static_cast<const char*>(input_.data().data()), size);
      input_.consume(size);
      body_size_ += size;
    }
    OnBodyProgress(body_size_ == declared_size());
  }

  void ParseChunks() {
    error_code error;
    for (size_t used = 0; !error && !parser_->is_done();) error = Parse(used);
    body_size_ = parser_->body.size();
    if (error && (error != http::error::need_more || input_.size() > kMaxHeadBytes)) {
      return Refuse(absl::InvalidArgumentError("the request's chunked encoding is malformed"));
    }
    if (body_size_ > kMaxRequestBytes) return Refuse(BodyTooLargeError());
    OnBodyProgress(parser_->is_done());
  }

  void OnBodyProgress(bool complete) {
    SetHalfRead(complete ? 0 : body_size_);
    if (complete) return Serve();
    if (site_.half_read_bytes > kMostHalfReadBytes && body_size_ > kSmallBytes) {
      return Refuse(RetryLaterError("the server's limit of 1 GiB of half-read requests is reached",
                                    absl::Seconds(1)));
    }
    CloseIfInputEnded();
  }

  void Serve();

  void Refuse(const absl::Status& status) {
    deadline_ = kNoDeadline;
    SetHalfRead(0);
    if (!reading_) std::string().swap(parser_->body);
    Respond(exchange_ ? exchange_->Refuse(status) : JsonErrorResponse(status), true);
  }

  void FinishExchange() {
    exchange_ = nullptr;
    if (keep_alive_) return AwaitRequest(kIdleTimeout);
    if (body_read_ && !gauges_->open) return Close();
    phase_ = Phase::kLinger;
    idle_since_ = SteadyClock::now();
    deadline_ = idle_since_ + (gauges_->open ? SteadyClock::duration(kLinger) : kSweepInterval);
    wire_.EndOutput();
  }

  std::string FormatHead(const HttpResponse& response, bool sized) const {
    const auto reason = http::obsolete_reason(http::int_to_status(response.status));
    std::string head = absl::StrCat("HTTP/1.1 ", response.status, " ",
                                    absl::string_view(reason.data(), reason.size()),
                                    absl::FormatTime("\r\nDate: %a, %d %b %Y %H:%M:%S GMT\r\n",
                                                     absl::Now(), absl::UTCTimeZone()));
    for (const auto& [name, value] : response.headers) {
      absl::StrAppend(&head, name, ": ", value, "\r\n");
    }
    if (sized) absl::StrAppend(&head, "Content-Length: ", response.body.size(), "\r\n");
    absl::StrAppend(&head, chunked_ ? "Transfer-Encoding: chunked\r\n" : "",
                    keep_alive_ ? "" : "Connection: close\r\n", "\r\n");
    return head;
  }

  void Queue(std::string bytes) {
    if (phase_ == Phase::kClosed) return;
    if (site_.unsent_bytes > kMostUnsentBytes && unsent_ > kSmallBytes) return Close();
    unsent_ += bytes.size();
    site_.unsent_bytes += bytes.size();
    gauges_->backlog += bytes.size();
    // Small pieces go out together. The first entry must not move while it is being written.
    if (output_.size() > size_t{writing_} && output_.back().size() + bytes.size() < kSmallBytes) {
      output_.back() += bytes;
    } else {
      output_.push_back(std::move(bytes));
    }
  }

  void StartWrite() {
    writing_ = true;
    write_deadline_ = Deadline();
    wire_.Write(asio::buffer(output_.front()) + written_,
                [self = shared_from_this()](const error_code& error, size_t size) {
                  self->OnWritten(error, size);
                });
  }

  void OnWritten(const error_code& error, size_t size) {
    writing_ = false;
    write_deadline_ = kNoDeadline;
    if (error || phase_ == Phase::kClosed) return Close();
    unsent_ -= size;
    site_.unsent_bytes -= size;
    gauges_->backlog -= size;
    if ((written_ += size) == output_.front().size()) {
      output_.pop_front();
      written_ = 0;
    }
    Advance();
  }

  void StartRead() {
    // During an answer, a read only watches for the client to leave.
    if (phase_ == Phase::kWaitForRoom || (phase_ == Phase::kAnswer && input_.size() > 0)) return;
    const bool in_place = phase_ == Phase::kBody && !parser_->chunked();
    asio::mutable_buffer into;
    if (in_place) {
      std::string& body = parser_->body;
      body.resize(std::min(declared_size(), body_size_ + kBodyReadBytes));
      into = asio::buffer(body) + body_size_;
    } else {
      into =
          input_.prepare(phase_ == Phase::kBody || phase_ == Phase::kLinger ? 64 << 10 : 8 << 10);
    }
    reading_ = true;
    wire_.Read(into, [self = shared_from_this(), in_place](const error_code& error, size_t size) {
      self->OnRead(error, size, in_place);
    });
  }

  void OnRead(const error_code& error, size_t size, bool in_place) {
    reading_ = false;
    if (in_place) {
      body_size_ += size;
    } else {
      input_.commit(size);
    }
    if (error) {
      input_ended_ = true;
      gauges_->open = false;
    }
    if (phase_ == Phase::kBody) deadline_ = Deadline();
    Advance();
  }

  void CloseIfInputEnded() {
    if (input_ended_) Close();
  }
  void SetHalfRead(size_t bytes) {
    site_.half_read_bytes += bytes - std::exchange(half_read_, bytes);
  }
  size_t declared_size() const { return parser_->content_length().value_or(0); }
  SteadyClock::time_point Deadline() const { return SteadyClock::now() + site_.options.timeout; }

  friend class PostedReply;

  HttpSite& site_;
  Wire wire_;
  const std::shared_ptr<ConnectionGauges> gauges_ = std::make_shared<ConnectionGauges>();
  Phase phase_ = Phase::kHead;
  SteadyClock::time_point idle_since_, deadline_ = kNoDeadline, write_deadline_ = kNoDeadline;

  beast::flat_buffer input_;
  bool reading_ = false;
  bool input_ended_ = false;

  std::deque<std::string> output_;
  size_t written_ = 0;  // of the first entry
  size_t unsent_ = 0;
  bool writing_ = false;

  // Of the present request.
  std::optional<RequestParser> parser_;
  std::unique_ptr<HttpExchange> exchange_;
  size_t head_bytes_ = 0;
  size_t body_size_ = 0;  // so far
  size_t half_read_ = 0;  // this connection's share of the site's
  bool body_read_ = false;
  bool keep_alive_ = false;
  bool chunked_ = false;   // the response is
  bool answered_ = false;  // the whole response is queued
};

// Carries calls from any thread to a connection, for as long as that lives.
class PostedReply final : public HttpReply {
 public:
  explicit PostedReply(HttpConnection& connection)
      : io_(connection.site_.io),
        connection_(connection.weak_from_this()),
        gauges_(connection.gauges_) {}

  void Respond(HttpResponse response) override { PostResponse(std::move(response), true); }
  void Begin(HttpResponse response) override { PostResponse(std::move(response), false); }
  void Write(std::string piece) override {
    const size_t size = piece.size();
    Post(size, [piece = std::move(piece)](HttpConnection& to) mutable {
      to.WritePiece(std::move(piece));
    });
  }
  void End() override { Post(0, &HttpConnection::EndPieces); }
  void Wake() const { Post(0, &HttpConnection::Wake); }

  bool open() const override { return gauges_->open; }
  size_t backlog() const override { return gauges_->backlog; }

 private:
  void PostResponse(HttpResponse response, bool whole) {
    const size_t size = response.body.size();
    Post(size, [response = std::move(response), whole](HttpConnection& to) mutable {
      to.Respond(std::move(response), whole);
    });
  }

  void Post(size_t bytes, std::function<void(HttpConnection&)> action) const {
    gauges_->backlog += bytes;
    asio::post(*io_, [weak = connection_, bytes, action = std::move(action)] {
      const std::shared_ptr<HttpConnection> connection = weak.lock();
      if (connection == nullptr) return;
      action(*connection);
      connection->gauges_->backlog -= bytes;
      connection->Advance();
    });
  }

  const std::shared_ptr<asio::io_context> io_;
  const std::weak_ptr<HttpConnection> connection_;
  const std::shared_ptr<ConnectionGauges> gauges_;
};

void HttpConnection::AskForRoom() {
  phase_ = Phase::kWaitForRoom;
  if (!exchange_->HasRoom([reply = PostedReply(*this)] { reply.Wake(); })) return;
  phase_ = Phase::kBody;
  deadline_ = Deadline();
  parser_->body.reserve(declared_size() + kPadding);
  if (parser_->http11 && !body_read_ &&
      absl::EqualsIgnoreCase(ToAbsl(parser_->request.Header("expect")), "100-continue")) {
    Queue("HTTP/1.1 100 Continue\r\n\r\n");
  }
}

void HttpConnection::Serve() {
  phase_ = Phase::kAnswer;
  body_read_ = true;
  deadline_ = kNoDeadline;
  exchange_->Serve(std::move(parser_->body), std::make_shared<PostedReply>(*this));
}

// Throws if the certificate or the key is unusable.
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

}  // namespace

class HttpServer::Listener {
 public:
  // Throws if it cannot listen.
  Listener(const HttpServerOptions& options, HttpHandler handler)
      : site_{.options = options, .handler = std::move(handler)} {
    if (options.tls.enabled()) tls_ = MakeTlsContext(options.tls);
    const auto found = tcp::resolver(*site_.io).resolve(options.host, absl::StrCat(options.port));
    // Of a name such as localhost, every client can reach the IPv4 address.
    const auto v4 = std::find_if(found.begin(), found.end(), [](const auto& entry) {
      return entry.endpoint().address().is_v4();
    });
    acceptor_ = tcp::acceptor(*site_.io, (v4 == found.end() ? found.begin() : v4)->endpoint());
    port_ = acceptor_.local_endpoint().port();
    Sweep();
    thread_ = std::thread([this] { site_.io->run(); });
  }

  ~Listener() {
    asio::post(*site_.io, [this] {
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
      const bool full = error || site_.connections.size() >= site_.options.max_connections;
      const bool has_room = !full || CloseLongestIdle();
      if (!error && has_room) {
        const auto connection =
            std::make_shared<HttpConnection>(site_, std::move(socket), tls_ ? &*tls_ : nullptr);
        site_.connections.insert(connection);
        connection->Start();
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

  HttpSite site_;
  std::optional<asio::ssl::context> tls_;
  tcp::acceptor acceptor_{*site_.io};
  asio::steady_timer timer_{*site_.io};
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
