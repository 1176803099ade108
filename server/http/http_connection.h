// One connection's HTTP/1.1: it reads a request, writes its response, and starts over. It has no
// socket or timer of its own. Only the server's thread touches it.
#pragma once

#include <boost/beast/core/flat_buffer.hpp>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "server/http/http_handler.h"
#include "server/http/posted_reply.h"
#include "server/http/request_parser.h"
#include "server/http/wire.h"

namespace errsift {

using SteadyClock = std::chrono::steady_clock;
inline constexpr SteadyClock::time_point kNoDeadline = SteadyClock::time_point::max();

// What the connections of one server share. It outlives them.
struct HttpSite {
  HttpHandler handler;
  TaskPoster post;
  // For a request's headers to arrive, and for a body or a response to move at all.
  SteadyClock::duration timeout;
  std::set<std::shared_ptr<HttpConnection>> connections;  // each adds and removes itself
  size_t half_read_bytes = 0;
  size_t unsent_bytes = 0;
};

class HttpConnection : public std::enable_shared_from_this<HttpConnection> {
 public:
  static void Open(HttpSite& site, std::unique_ptr<Wire> wire);

  // The server is stopping.
  void Drain();
  // Acts on the deadlines that have passed. Call it several times a second.
  void Expire(SteadyClock::time_point now);
  void Close();

  // When it began to wait for a request, if that is all it does.
  SteadyClock::time_point idle_since() const {
    return phase_ == Phase::kHead || phase_ == Phase::kLinger ? idle_since_ : kNoDeadline;
  }

  // For its PostedReply, which calls Advance after each of the others.
  void Respond(HttpResponse response, bool whole);
  void WritePiece(std::string piece);
  void EndPieces();
  void Wake();
  // Does whatever can be done now, and starts the reads and writes that are due.
  void Advance();

 private:
  enum class Phase : uint8_t { kHead, kWaitForRoom, kBody, kAnswer, kLinger, kClosed };

  HttpConnection(HttpSite& site, std::unique_ptr<Wire> wire)
      : site_(site), wire_(std::move(wire)) {}

  void AwaitRequest(SteadyClock::duration patience);
  void Step();
  boost::system::error_code Parse(size_t& used);
  void ParseHead();
  void Decide();
  void AskForRoom();
  void TakeSizedBody();
  void ParseChunks();
  void OnBodyProgress(bool complete);
  void Refuse(const absl::Status& status);
  void FinishExchange();

  std::string FormatHead(const HttpResponse& response, bool sized) const;
  void Queue(std::string bytes);
  void StartWrite();
  void OnWritten(bool ok, size_t size);
  void StartRead();
  void OnRead(bool ok, size_t size, bool in_place);

  void SetHalfRead(size_t bytes);
  void SetUnsent(size_t bytes);
  size_t declared_size() const { return parser_->content_length().value_or(0); }
  SteadyClock::time_point Deadline() const { return SteadyClock::now() + site_.timeout; }

  HttpSite& site_;
  std::shared_ptr<PostedReply> reply_;
  const std::unique_ptr<Wire> wire_;
  Phase phase_ = Phase::kHead;
  SteadyClock::time_point idle_since_, deadline_ = kNoDeadline, write_deadline_ = kNoDeadline;

  boost::beast::flat_buffer input_;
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

}  // namespace errsift
