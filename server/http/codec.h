// How the body of an HTTP request becomes a method's request, and how its answers are written.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "server/api/api.h"
#include "server/http/http_message.h"

namespace errsift {

enum class ReplyFormat : uint8_t {
  kJson,        // one object, with default fields printed
  kJsonLines,   // one such object per reply, sent as it comes
  kSparseJson,  // one object, without default fields
  kProtobuf,    // the binary form; a failure is a google.rpc.Status
};

struct Codec {
  // Takes the decompressed body, on a worker. Given what it left of that, it makes an equal
  // request.
  std::function<absl::StatusOr<std::shared_ptr<Message>>(std::string& body)> decode;
  ReplyFormat format = ReplyFormat::kJson;
  // Set if the headers or the query are at fault. It is reported only to a caller with a token.
  absl::Status refusal;
};

// Chooses from a request's headers, on the server's thread.
using CodecChooser = std::function<Codec(const Method&, const HttpRequest&)>;

// Proto3's JSON mapping, for any method.
Codec ChooseJsonCodec(const Method& method, const HttpRequest& request);

std::string_view WithoutUtf8Bom(std::string_view text);

std::string_view ContentTypeOf(ReplyFormat format);
absl::StatusOr<std::string> EncodeReply(const Message& reply, ReplyFormat format);
HttpResponse EncodeFailure(const absl::Status& status, ReplyFormat format);

}  // namespace errsift
