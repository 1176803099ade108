// Reads OTLP's attributes and values. Views point into the request.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "opentelemetry/proto/common/v1/common.pb.h"

namespace errsift {

namespace otlp = opentelemetry::proto::common::v1;
using OtlpAttributes = google::protobuf::RepeatedPtrField<otlp::KeyValue>;

// Empty unless the value is a string or bytes.
std::string_view TextOfValue(const otlp::AnyValue& value);

// The text of the first of `keys` that has one.
std::string_view FindAttribute(const OtlpAttributes& attributes,
                               std::initializer_list<std::string_view> keys);

// Logs that a collector read from a pod's files have no service.name.
inline std::string_view ServiceOfResource(const otlp::Resource& resource) {
  return FindAttribute(resource.attributes(),
                       {"service.name", "k8s.deployment.name", "k8s.container.name"});
}

// Both write one line of JSON, and stop adding members once `out` is past kMaxRecordBytes.
void AppendValueAsJson(const otlp::AnyValue& value, std::string& out);
void AppendAttributesAsJson(const OtlpAttributes& attributes, std::string& out);

inline constexpr size_t kTraceIdBytes = 16;
inline constexpr size_t kSpanIdBytes = 8;

// Whether it has this many bytes, and not only zeros.
inline bool IsValidOtlpId(std::string_view id, size_t size) {
  return id.size() == size && id.find_first_not_of('\0') != std::string_view::npos;
}

}  // namespace errsift
