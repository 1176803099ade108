#include "server/otlp/values.h"

#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "core/base/record.h"
#include "core/base/text.h"

namespace errsift {
namespace {

// Protobuf's and simdjson's printers take only their own trees.
void AppendQuotedText(std::string_view text, std::string& out) {
  out += '"';
  for (const char c : RepairUtf8(text.substr(0, kMaxRecordBytes))) {
    if (c == '"' || c == '\\') {
      out.append({'\\', c});
    } else if (c == '\n') {
      out += "\\n";
    } else if (static_cast<unsigned char>(c) < ' ') {
      absl::StrAppend(&out, "\\u", absl::Hex(c, absl::kZeroPad4));
    } else {
      out += c;
    }
  }
  out += '"';
}

template <class Members, class Append>
void AppendMembers(const Members& members, char open, char close, std::string& out, Append append) {
  out += open;
  for (int i = 0; i < members.size() && out.size() <= kMaxRecordBytes; ++i) {
    if (i > 0) out += ',';
    append(members[i], out);
  }
  out += close;
}

}  // namespace

std::string_view TextOfValue(const otlp::AnyValue& value) {
  return value.has_bytes_value() ? value.bytes_value() : value.string_value();
}

std::string_view FindAttribute(const OtlpAttributes& attributes,
                               std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    for (const otlp::KeyValue& attribute : attributes) {
      if (attribute.key() != key) continue;
      if (const std::string_view text = TextOfValue(attribute.value()); !text.empty()) return text;
    }
  }
  return {};
}

void AppendValueAsJson(const otlp::AnyValue& value, std::string& out) {
  if (value.has_string_value() || value.has_bytes_value()) {
    AppendQuotedText(TextOfValue(value), out);
  } else if (value.has_kvlist_value()) {
    AppendAttributesAsJson(value.kvlist_value().values(), out);
  } else if (value.has_array_value()) {
    AppendMembers(value.array_value().values(), '[', ']', out, AppendValueAsJson);
  } else if (value.has_int_value()) {
    absl::StrAppend(&out, value.int_value());
  } else if (value.has_double_value() && std::isfinite(value.double_value())) {
    absl::StrAppendFormat(&out, "%.15g", value.double_value());
  } else {
    out += !value.has_bool_value() ? "null" : value.bool_value() ? "true" : "false";
  }
}

void AppendAttributesAsJson(const OtlpAttributes& attributes, std::string& out) {
  AppendMembers(attributes, '{', '}', out, [](const otlp::KeyValue& attribute, std::string& json) {
    AppendQuotedText(attribute.key(), json);
    json += ':';
    AppendValueAsJson(attribute.value(), json);
  });
}

}  // namespace errsift
