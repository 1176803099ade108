#include "server/http/codec.h"

#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/type_resolver_util.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/text.h"
#include "server/api/decode.h"
#include "server/api/rpc_status.h"

namespace errsift {
namespace {

namespace pb_util = google::protobuf::util;

// By way of the binary form, so that the limits are those of gRPC.
absl::StatusOr<std::shared_ptr<Message>> DecodeProtoJson(const Method& method,
                                                         std::string_view json) {
  static pb_util::TypeResolver* const resolver = pb_util::NewTypeResolverForDescriptorPool(
      "type.googleapis.com", google::protobuf::DescriptorPool::generated_pool());
  json = json.empty() ? "{}" : WithoutUtf8Bom(json);
  const std::string type = method.prototype->GetTypeName();
  std::string binary;
  const auto parsed = pb_util::JsonToBinaryString(resolver, "type.googleapis.com/" + type,
                                                  {json.data(), json.size()}, &binary);
  if (!parsed.ok()) {
    const std::string cause(parsed.message());
    return absl::InvalidArgumentError(
        absl::StrCat("the request is not a ", type, " in JSON: ", ToAbsl(CutUtf8(cause, 300))));
  }
  const std::string_view pieces[] = {binary};
  return DecodeRequest(method, pieces);
}

}  // namespace

Codec ChooseJsonCodec(const Method& method, const HttpRequest& request) {
  Codec codec{[&method](const std::string& body) { return DecodeProtoJson(method, body); },
              method.descriptor->server_streaming() ? ReplyFormat::kJsonLines : ReplyFormat::kJson};
  if (request.MediaType() != kJsonType) {
    codec.refusal = HttpError(415, "send the request with Content-Type: application/json");
  } else if (!request.query.empty()) {
    codec.refusal = absl::InvalidArgumentError("this route takes its fields in the body alone");
  }
  return codec;
}

std::string_view WithoutUtf8Bom(std::string_view text) {
  return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

std::string_view ContentTypeOf(ReplyFormat format) {
  if (format == ReplyFormat::kProtobuf) return "application/x-protobuf";
  return format == ReplyFormat::kJsonLines ? "application/x-ndjson" : kJsonType;
}

absl::StatusOr<std::string> EncodeReply(const Message& reply, ReplyFormat format) {
  if (format == ReplyFormat::kProtobuf) return reply.SerializeAsString();
  pb_util::JsonPrintOptions options;
  options.always_print_primitive_fields = format != ReplyFormat::kSparseJson;
  std::string json;
  if (const auto printed = pb_util::MessageToJsonString(reply, &json, options); !printed.ok()) {
    return absl::InternalError("the reply cannot be written as JSON: " + printed.ToString());
  }
  json += '\n';
  return json;
}

HttpResponse EncodeFailure(const absl::Status& status, ReplyFormat format) {
  if (format != ReplyFormat::kProtobuf) return JsonErrorResponse(status);
  return ErrorResponse(status, ContentTypeOf(format), EncodeRpcStatus(status));
}

}  // namespace errsift
