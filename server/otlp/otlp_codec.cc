#include "server/otlp/otlp_codec.h"

#include <google/protobuf/arena.h>
#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "server/api/decode.h"

namespace errsift {
namespace {

using google::protobuf::FieldDescriptor;
using JsonElement = simdjson::dom::element;

// As in protobuf's binary parser.
constexpr size_t kMaxOtlpJsonDepth = 100;

// The first two hex digits of the \u escape at `at`, if that is what stands there.
int EscapedHighByte(std::string_view json, size_t at) {
  int code = 0;
  const bool escape = at + 6 <= json.size() && json.substr(at, 2) == "\\u" &&
                      absl::SimpleHexAtoi(ToAbsl(json.substr(at + 2, 4)), &code);
  return escape ? code >> 8 : 0;
}

// JavaScript writes half a surrogate pair when a string was cut inside one.
void ReplaceLoneSurrogates(std::string& json) {
  constexpr int kLead = 0xd8, kTrail = 0xdc;
  for (size_t at = 0; (at = json.find('\\', at)) != std::string::npos; at += 2) {
    const int kind = EscapedHighByte(json, at) & ~3;
    if (kind == kLead && (EscapedHighByte(json, at + 6) & ~3) == kTrail) {
      at += 6;
    } else if (kind == kLead || kind == kTrail) {
      json.replace(at + 2, 4, "fffd");
    }
  }
}

// Numbers come bare or in quotes.
template <class Number>
std::optional<Number> ReadJsonInteger(JsonElement value) {
  Number number = 0;
  if (std::string_view text; !value.get(text)) {
    return absl::SimpleAtoi(ToAbsl(text), &number) ? std::optional(number) : std::nullopt;
  }
  if (int64_t whole = 0; !value.get(whole)) {
    return std::in_range<Number>(whole) ? std::optional<Number>(whole) : std::nullopt;
  }
  // Such as 1.7e18.
  double real = 0;
  if (value.get(real) || real != std::trunc(real) ||
      real < static_cast<double>(std::numeric_limits<Number>::min()) ||
      real >= static_cast<double>(std::numeric_limits<Number>::max())) {
    return std::nullopt;
  }
  return static_cast<Number>(real);
}

std::optional<double> ReadJsonDouble(JsonElement value) {
  double number = 0;
  std::string_view text;
  const bool read = value.get(text) ? !value.get(number) : absl::SimpleAtod(ToAbsl(text), &number);
  return read ? std::optional(number) : std::nullopt;
}

std::optional<bool> ReadJsonBool(JsonElement value) {
  bool truth = false;
  return value.get(truth) ? std::nullopt : std::optional(truth);
}

bool IsOtlpIdField(const FieldDescriptor& field) { return field.name().ends_with("_id"); }

std::optional<std::string> ReadJsonBytes(JsonElement value, const FieldDescriptor& field) {
  std::string_view text;
  if (value.get(text)) return std::nullopt;
  if (field.type() == FieldDescriptor::TYPE_STRING) return std::string(text);
  if (IsOtlpIdField(field)) {
    if (text.size() % 2 != 0 || !std::ranges::all_of(text, absl::ascii_isxdigit))
      return std::nullopt;
    return absl::HexStringToBytes(ToAbsl(text));
  }
  std::string bytes;
  const bool read = absl::Base64Unescape(ToAbsl(text), &bytes) ||
                    absl::WebSafeBase64Unescape(ToAbsl(text), &bytes);
  return read ? std::optional(std::move(bytes)) : std::nullopt;
}

absl::Status WrongJsonValue(const FieldDescriptor& field, const char* wanted) {
  return absl::InvalidArgumentError(
      absl::StrCat("the request is not OTLP JSON: ", field.json_name(), " must be ", wanted));
}

absl::Status SetJsonScalar(JsonElement value, const FieldDescriptor& field, Message& message) {
  using google::protobuf::Reflection;
  const auto set = [&](auto setter, auto read, const char* wanted) {
    if (!read) return WrongJsonValue(field, wanted);
    (message.GetReflection()->*setter)(&message, &field, *std::move(read));
    return absl::OkStatus();
  };
  constexpr const char* kWhole = "a whole number within its range";
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return set(&Reflection::SetInt32, ReadJsonInteger<int32_t>(value), kWhole);
    case FieldDescriptor::CPPTYPE_UINT32:
      return set(&Reflection::SetUInt32, ReadJsonInteger<uint32_t>(value), kWhole);
    case FieldDescriptor::CPPTYPE_INT64:
      return set(&Reflection::SetInt64, ReadJsonInteger<int64_t>(value), kWhole);
    case FieldDescriptor::CPPTYPE_UINT64:
      return set(&Reflection::SetUInt64, ReadJsonInteger<uint64_t>(value), kWhole);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return set(&Reflection::SetDouble, ReadJsonDouble(value), "a number");
    case FieldDescriptor::CPPTYPE_BOOL:
      return set(&Reflection::SetBool, ReadJsonBool(value), "true or false");
    default:
      return set(&Reflection::SetString, ReadJsonBytes(value, field),
                 field.type() == FieldDescriptor::TYPE_STRING ? "a string"
                 : IsOtlpIdField(field)                       ? "a string of hex digits"
                                                              : "a string in base64");
  }
}

// The specification allows only camel case. Were the other spelling ignored, a batch would be
// acknowledged and lost.
const FieldDescriptor* FindJsonField(const google::protobuf::Descriptor& type,
                                     std::string_view key) {
  for (int i = 0; i < type.field_count(); ++i) {
    if (type.field(i)->json_name() == key || type.field(i)->name() == key) return type.field(i);
  }
  return nullptr;
}

absl::Status ReadJsonMessage(simdjson::dom::object object, Message& message);

// In these messages, only fields that hold messages are repeated.
absl::Status SetJsonField(JsonElement value, const FieldDescriptor& field, Message& message) {
  if (field.cpp_type() != FieldDescriptor::CPPTYPE_MESSAGE) {
    return SetJsonScalar(value, field, message);
  }
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  simdjson::dom::object object;
  if (!field.is_repeated()) {
    if (value.get(object)) return WrongJsonValue(field, "an object");
    return ReadJsonMessage(object, *reflection.MutableMessage(&message, &field));
  }
  simdjson::dom::array items;
  if (value.get(items)) return WrongJsonValue(field, "a list of objects");
  for (const JsonElement item : items) {
    if (item.get(object)) return WrongJsonValue(field, "a list of objects");
    RETURN_IF_ERROR(CheckRequestMemory(message));
    RETURN_IF_ERROR(ReadJsonMessage(object, *reflection.AddMessage(&message, &field)));
  }
  return absl::OkStatus();
}

absl::Status ReadJsonMessage(simdjson::dom::object object, Message& message) {
  const google::protobuf::Descriptor& type = *message.GetDescriptor();
  for (const auto [key, value] : object) {
    const FieldDescriptor* const field = FindJsonField(type, key);
    if (field != nullptr && !value.is_null()) RETURN_IF_ERROR(SetJsonField(value, *field, message));
  }
  return absl::OkStatus();
}

simdjson::error_code ParseOtlpJson(simdjson::dom::parser& parser, std::string& json,
                                   simdjson::dom::object& root) {
  json.reserve(json.size() + simdjson::SIMDJSON_PADDING);
  const std::string_view text = WithoutUtf8Bom(json);
  if (const auto error = parser.allocate(text.size(), kMaxOtlpJsonDepth)) return error;
  return parser.parse(text.data(), text.size(), false).get(root);
}

}  // namespace

absl::StatusOr<std::shared_ptr<Message>> DecodeOtlpJson(const Message& prototype,
                                                        std::string& json) {
  if (json.empty()) json = "{}";
  simdjson::dom::parser parser;
  simdjson::dom::object root;
  simdjson::error_code error = ParseOtlpJson(parser, json, root);
  if (error == simdjson::UTF8_ERROR || error == simdjson::STRING_ERROR) {
    json = RepairUtf8(json);
    ReplaceLoneSurrogates(json);
    error = ParseOtlpJson(parser, json, root);
  }
  if (error) {
    return absl::InvalidArgumentError(
        absl::StrCat("the request is not OTLP JSON: ", error == simdjson::DEPTH_ERROR
                                                           ? "it is nested over 100 deep"
                                                           : simdjson::error_message(error)));
  }
  std::shared_ptr<Message> request = NewRequest(prototype);
  RETURN_IF_ERROR(ReadJsonMessage(root, *request));
  return request;
}

Codec ChooseOtlpCodec(const Method& method, const HttpRequest& request) {
  const std::string type = request.MediaType();
  Codec codec{.format = ReplyFormat::kSparseJson};
  if (type == kJsonType) {
    codec.decode = [&method](std::string& body) { return DecodeOtlpJson(*method.prototype, body); };
  } else if (type == ContentTypeOf(ReplyFormat::kProtobuf)) {
    codec.format = ReplyFormat::kProtobuf;
    codec.decode = [&method](const std::string& body) {
      const std::string_view pieces[] = {body};
      return DecodeRequest(method, pieces);
    };
  } else {
    codec.refusal =
        HttpError(415, "OTLP's Content-Type is application/x-protobuf or application/json");
  }
  if (!request.query.empty()) {
    codec.refusal =
        absl::InvalidArgumentError("OTLP takes no query; name the tenant in X-Scope-OrgID");
  }
  return codec;
}

}  // namespace errsift
