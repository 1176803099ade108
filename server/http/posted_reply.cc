#include "server/http/posted_reply.h"

#include "server/http/http_connection.h"

namespace errsift {

void PostedReply::Write(std::string piece) {
  const size_t size = piece.size();
  Post(size,
       [piece = std::move(piece)](HttpConnection& to) mutable { to.WritePiece(std::move(piece)); });
}

void PostedReply::End() { Post(0, &HttpConnection::EndPieces); }

void PostedReply::Wake() { Post(0, &HttpConnection::Wake); }

void PostedReply::PostResponse(HttpResponse response, bool whole) {
  const size_t size = response.body.size();
  Post(size, [response = std::move(response), whole](HttpConnection& to) mutable {
    to.Respond(std::move(response), whole);
  });
}

void PostedReply::Post(size_t bytes, std::function<void(HttpConnection&)> action) {
  posted_ += bytes;
  // A connection that lives keeps this alive.
  post_([this, weak = connection_, bytes, action = std::move(action)] {
    const std::shared_ptr<HttpConnection> connection = weak.lock();
    if (connection == nullptr) return;
    action(*connection);
    posted_ -= bytes;
    connection->Advance();
  });
}

}  // namespace errsift
