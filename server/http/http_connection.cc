#include "server/http/http_connection.h"

#include <algorithm>
#include <boost/beast/http/status.hpp>
#include <span>
#include <string_view>
#include <variant>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "core/base/text.h"
#include "server/api/decode.h"

namespace errsift {
namespace {

namespace http = boost::beast::http;
using boost::system::error_code;

// Small enough for a piece to stay in the cache between being zeroed and being filled.
constexpr size_t kBodyReadBytes = 256 << 10;
// Past these many bytes over all connections, those that hold over kSmallBytes are turned away.
constexpr size_t kMostHalfReadBytes = size_t{1} << 30;
constexpr size_t kMostUnsentBytes = size_t{512} << 20;
constexpr size_t kSmallBytes = 256 << 10;

// Longer than clients keep an idle connection, so that they do not send into a closing one.
constexpr std::chrono::seconds kIdleTimeout(120);
// Closing a socket with unread input resets it, and the client may then never see the response.
constexpr std::chrono::milliseconds kLinger(5000);
// Likewise, once the server is stopping or the client has ended its input.
constexpr std::chrono::milliseconds kLastLinger(250);

absl::Status BodyTooLargeError() {
  return absl::ResourceExhaustedError(
      absl::StrCat("the request is over the limit of ", kMaxRequestBytes >> 20,
                   " MiB; send smaller batches, as `errsift ingest` does for a file of any size"));
}

}  // namespace

void HttpConnection::Open(HttpSite& site, std::unique_ptr<Wire> wire) {
  const std::shared_ptr<HttpConnection> self(new HttpConnection(site, std::move(wire)));
  site.connections.insert(self);
  self->reply_ = std::make_shared<PostedReply>(site.post, self);
  self->AwaitRequest(site.timeout);
  self->wire_->Handshake(
      [self](bool ok, size_t /*size*/) { ok ? self->Advance() : self->Close(); });
}

void HttpConnection::Respond(HttpResponse response, bool whole) {
  if (phase_ == Phase::kClosed) return;
  phase_ = Phase::kAnswer;
  chunked_ = !whole && parser_->http11;
  keep_alive_ &= body_read_ && reply_->open() && (whole || chunked_);
  const bool bodiless = response.status == 304;
  Queue(FormatHead(response, whole && !bodiless));
  if (parser_->request.verb != "HEAD") WritePiece(std::move(response.body));
  answered_ = whole;
}

void HttpConnection::WritePiece(std::string piece) {
  if (piece.empty()) return;
  if (chunked_) Queue(absl::StrCat(absl::Hex(piece.size()), "\r\n"));
  Queue(std::move(piece));
  if (chunked_) Queue("\r\n");
}

void HttpConnection::EndPieces() {
  if (chunked_) Queue("0\r\n\r\n");
  answered_ = true;
}

void HttpConnection::Wake() {
  if (phase_ == Phase::kWaitForRoom) AskForRoom();
}

void HttpConnection::Advance() {
  for (Phase before = Phase::kClosed; std::exchange(before, phase_) != phase_;) Step();
  if (phase_ == Phase::kClosed) return;
  if (!writing_ && !output_.empty()) StartWrite();
  if (!reading_ && !input_ended_) StartRead();
}

void HttpConnection::Drain() {
  reply_->SetClosed();
  keep_alive_ = false;
  if (phase_ == Phase::kHead || phase_ == Phase::kLinger) return Close();
  if (phase_ != Phase::kAnswer) Refuse(absl::UnavailableError("the server is stopping"));
  Advance();
}

void HttpConnection::Expire(SteadyClock::time_point now) {
  if (now > write_deadline_) return Close();
  if (now <= deadline_) return;
  if (phase_ != Phase::kBody) return Close();
  // Not 408, after which OTLP senders and Fluent Bit would drop the batch.
  Refuse(absl::UnavailableError("the request's body stopped arriving (http.timeout)"));
  Advance();
}

void HttpConnection::Close() {
  if (std::exchange(phase_, Phase::kClosed) == Phase::kClosed) return;
  reply_->SetClosed();
  SetUnsent(0);
  SetHalfRead(0);
  exchange_ = nullptr;
  wire_->Close();
  site_.connections.erase(shared_from_this());
}

void HttpConnection::AwaitRequest(SteadyClock::duration patience) {
  phase_ = Phase::kHead;
  parser_.emplace();
  head_bytes_ = body_size_ = 0;
  body_read_ = answered_ = chunked_ = keep_alive_ = false;
  idle_since_ = SteadyClock::now();
  deadline_ = idle_since_ + patience;
}

void HttpConnection::Step() {
  if (phase_ == Phase::kHead) return ParseHead();
  if (phase_ == Phase::kBody) return parser_->chunked() ? ParseChunks() : TakeSizedBody();
  if (phase_ == Phase::kAnswer && answered_ && output_.empty()) return FinishExchange();
  if (phase_ != Phase::kLinger) return;
  if (input_ended_) return Close();
  if (!reading_) input_.clear();
}

// A read is under way only while the input holds nothing that could be parsed.
error_code HttpConnection::Parse(size_t& used) {
  error_code error = http::error::need_more;
  if (reading_ || input_.size() == 0) return error;
  const size_t size = parser_->put(boost::asio::const_buffer(input_.data()), error);
  input_.consume(size);
  used += size;
  return error;
}

void HttpConnection::ParseHead() {
  if (input_.size() > 0) deadline_ = std::min(deadline_, Deadline());
  // Beast's own limit starts anew with each piece of input.
  const error_code error = Parse(head_bytes_);
  if (head_bytes_ > kMaxHeadBytes || error == http::error::header_limit) {
    return Refuse(HttpError(431, "the request's headers are over the limit of 32 KiB"));
  }
  if (error == http::error::need_more) return input_ended_ ? Close() : void();
  if (error) {
    return Refuse(absl::InvalidArgumentError("this is not HTTP/1.1: " + error.message()));
  }
  const std::string_view coding = parser_->request.Header("transfer-encoding");
  if (!coding.empty() && !absl::EqualsIgnoreCase(ToAbsl(coding), "chunked")) {
    return Refuse(absl::UnimplementedError("the only Transfer-Encoding here is chunked"));
  }
  Decide();
}

void HttpConnection::Decide() {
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

void HttpConnection::AskForRoom() {
  phase_ = Phase::kWaitForRoom;
  if (!exchange_->HasRoom([reply = reply_] { reply->Wake(); })) return;
  phase_ = Phase::kBody;
  deadline_ = Deadline();
  parser_->body.reserve(declared_size() + kPadding);
  if (parser_->http11 && !body_read_ &&
      absl::EqualsIgnoreCase(ToAbsl(parser_->request.Header("expect")), "100-continue")) {
    Queue("HTTP/1.1 100 Continue\r\n\r\n");
  }
}

void HttpConnection::TakeSizedBody() {
  std::string& body = parser_->body;
  if (const size_t size = std::min(input_.size(), declared_size() - body_size_); size > 0) {
    body.append(static_cast<const char*>(input_.data().data()), size);
    input_.consume(size);
    body_size_ += size;
  }
  OnBodyProgress(body_size_ == declared_size());
}

void HttpConnection::ParseChunks() {
  error_code error;
  for (size_t used = 0; !error && !parser_->is_done();) error = Parse(used);
  body_size_ = parser_->body.size();
  if (error && (error != http::error::need_more || input_.size() > kMaxHeadBytes)) {
    return Refuse(absl::InvalidArgumentError("the request's chunked encoding is malformed"));
  }
  if (body_size_ > kMaxRequestBytes) return Refuse(BodyTooLargeError());
  OnBodyProgress(parser_->is_done());
}

void HttpConnection::OnBodyProgress(bool complete) {
  SetHalfRead(complete ? 0 : body_size_);
  if (complete) {
    phase_ = Phase::kAnswer;
    body_read_ = true;
    deadline_ = kNoDeadline;
    return exchange_->Serve(std::move(parser_->body), reply_);
  }
  if (site_.half_read_bytes > kMostHalfReadBytes && body_size_ > kSmallBytes) {
    return Refuse(RetryLaterError("the server's limit of 1 GiB of half-read requests is reached",
                                  absl::Seconds(1)));
  }
  if (input_ended_) Close();
}

void HttpConnection::Refuse(const absl::Status& status) {
  deadline_ = kNoDeadline;
  SetHalfRead(0);
  if (!reading_) std::string().swap(parser_->body);
  Respond(exchange_ ? exchange_->Refuse(status) : JsonErrorResponse(status), true);
}

void HttpConnection::FinishExchange() {
  exchange_ = nullptr;
  if (keep_alive_) return AwaitRequest(kIdleTimeout);
  if (body_read_ && !reply_->open()) return Close();
  phase_ = Phase::kLinger;
  idle_since_ = SteadyClock::now();
  deadline_ = idle_since_ + (reply_->open() ? kLinger : kLastLinger);
  wire_->EndOutput();
}

std::string HttpConnection::FormatHead(const HttpResponse& response, bool sized) const {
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

void HttpConnection::Queue(std::string bytes) {
  if (phase_ == Phase::kClosed) return;
  if (site_.unsent_bytes > kMostUnsentBytes && unsent_ > kSmallBytes) return Close();
  SetUnsent(unsent_ + bytes.size());
  // Small pieces go out together. The first entry must not move while it is being written.
  if (output_.size() > size_t{writing_} && output_.back().size() + bytes.size() < kSmallBytes) {
    output_.back() += bytes;
  } else {
    output_.push_back(std::move(bytes));
  }
}

void HttpConnection::StartWrite() {
  writing_ = true;
  write_deadline_ = Deadline();
  wire_->Write(std::string_view(output_.front()).substr(written_),
               [self = shared_from_this()](bool ok, size_t size) { self->OnWritten(ok, size); });
}

void HttpConnection::OnWritten(bool ok, size_t size) {
  writing_ = false;
  write_deadline_ = kNoDeadline;
  if (!ok || phase_ == Phase::kClosed) return Close();
  SetUnsent(unsent_ - size);
  written_ += size;
  if (written_ == output_.front().size()) {
    output_.pop_front();
    written_ = 0;
  }
  Advance();
}

void HttpConnection::StartRead() {
  // During an answer, a read only watches for the client to leave.
  if (phase_ == Phase::kWaitForRoom || (phase_ == Phase::kAnswer && input_.size() > 0)) return;
  const bool in_place = phase_ == Phase::kBody && !parser_->chunked();
  std::span<char> into;
  if (in_place) {
    std::string& body = parser_->body;
    body.resize(std::min(declared_size(), body_size_ + kBodyReadBytes));
    into = std::span(body).subspan(body_size_);
  } else {
    const size_t size = phase_ == Phase::kBody || phase_ == Phase::kLinger ? 64 << 10 : 8 << 10;
    into = {static_cast<char*>(input_.prepare(size).data()), size};
  }
  reading_ = true;
  wire_->Read(into, [self = shared_from_this(), in_place](bool ok, size_t size) {
    self->OnRead(ok, size, in_place);
  });
}

void HttpConnection::OnRead(bool ok, size_t size, bool in_place) {
  reading_ = false;
  if (in_place) {
    body_size_ += size;
  } else {
    input_.commit(size);
  }
  if (!ok) {
    input_ended_ = true;
    reply_->SetClosed();
  }
  if (phase_ == Phase::kBody) deadline_ = Deadline();
  Advance();
}

void HttpConnection::SetHalfRead(size_t bytes) {
  site_.half_read_bytes += bytes - std::exchange(half_read_, bytes);
}

void HttpConnection::SetUnsent(size_t bytes) {
  site_.unsent_bytes += bytes - std::exchange(unsent_, bytes);
  reply_->SetUnsent(bytes);
}

}  // namespace errsift
