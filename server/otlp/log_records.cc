#include "server/otlp/log_records.h"

#include <array>
#include <string>
#include <string_view>

#include "core/base/text.h"
#include "core/layout/failure.h"
#include "server/otlp/values.h"

namespace errsift {
namespace {

Failure FindFailure(const OtlpAttributes& attributes) {
  bool any = false;
  for (const otlp::KeyValue& attribute : attributes) {
    const std::string_view key = attribute.key();
    any |= key.starts_with("exception") || key.starts_with("err") || key.starts_with("stack");
  }
  if (!any) return {};
  return {
      .type = FindAttribute(attributes, {"exception.type", "error.type"}),
      .error = FindAttribute(attributes, {"exception.message", "error.message", "error", "err"}),
      .stack = FindAttribute(attributes, {"exception.stacktrace", "stacktrace", "stack"})};
}

Level LevelOfOtlpRecord(const otlp_logs::LogRecord& sent) {
  const int number = sent.severity_number();
  if (number >= 1 && number <= 24) return static_cast<Level>((number + 3) / 4);
  return sent.severity_text().empty() ? Level::kNone : ParseLevel(sent.severity_text());
}

class OtlpRecordReader {
 public:
  OtlpRecordReader(RecordReader& line_reader, const ReadOptions& options, RecordSink sink)
      : line_reader_(line_reader), options_(options), sink_(sink) {}

  void SetResource(const otlp::Resource& resource) {
    service_ = ServiceOfResource(resource);
    release_ = FindAttribute(resource.attributes(), {"service.version"});
  }

  void Read(const otlp_logs::LogRecord& sent) {
    const Level level = LevelOfOtlpRecord(sent);
    const otlp::AnyValue& body = sent.body();
    Record read{.message = TextOfValue(body)};
    const bool is_text = body.has_string_value() || body.has_bytes_value();
    if (!is_text && body.value_case() != otlp::AnyValue::VALUE_NOT_SET) {
      json_.clear();
      AppendValueAsJson(body, json_);
      read.message = json_;
    }
    if (read.message.empty() || (is_text && level != Level::kNone)) return Emit(sent, level, read);
    line_reader_.ReadOne(read.message, options_,
                         [&](const Record& line) { Emit(sent, level, line); });
  }

 private:
  // What OTLP's own fields say outranks what was read from the body.
  void Emit(const otlp_logs::LogRecord& sent, Level level, Record record) {
    constexpr uint64_t kNanosPerMs = 1'000'000;
    if (sent.time_unix_nano() != 0) {
      record.time_ms = static_cast<int64_t>(sent.time_unix_nano() / kNanosPerMs);
    } else if (record.time_ms == kNoTime && sent.observed_time_unix_nano() != 0) {
      record.time_ms = static_cast<int64_t>(sent.observed_time_unix_nano() / kNanosPerMs);
    }
    if (level != Level::kNone) record.level = level;
    if (!service_.empty()) record.service = service_;
    if (!release_.empty()) record.release = release_;
    if (IsValidOtlpId(sent.trace_id(), kTraceIdBytes)) record.trace_id = InHex(sent.trace_id());

    ComposeMessage(record.message.empty() ? sent.event_name() : record.message,
                   FindFailure(sent.attributes()), message_);
    if (message_.empty() && !sent.attributes().empty()) {
      AppendAttributesAsJson(sent.attributes(), message_);
    }
    record.cut |= message_.size() > kMaxRecordBytes;
    const size_t size = record.cut ? CutUtf8(message_, kMaxRecordBytes).size() : message_.size();
    message_.append(kPadding, '\0');
    record.raw = record.message = {message_.data(), size};
    sink_(record);
  }

  // Abseil's would allocate for each record.
  std::string_view InHex(std::string_view id) {
    for (size_t i = 0; i < hex_.size(); ++i) {
      hex_[i] = "0123456789abcdef"[static_cast<uint8_t>(id[i / 2]) >> (i % 2 == 0 ? 4 : 0) & 15];
    }
    return {hex_.data(), hex_.size()};
  }

  RecordReader& line_reader_;
  const ReadOptions& options_;
  const RecordSink sink_;
  std::string_view service_, release_;
  std::string json_, message_;
  std::array<char, 2 * kTraceIdBytes> hex_{};
};

}  // namespace

void ReadOtlpLogs(const otlp_logs::ExportLogsServiceRequest& request, RecordReader& line_reader,
                  const ReadOptions& options, RecordSink sink) {
  OtlpRecordReader reader(line_reader, options, sink);
  for (const otlp_logs::ResourceLogs& resource : request.resource_logs()) {
    reader.SetResource(resource.resource());
    for (const otlp_logs::ScopeLogs& scope : resource.scope_logs()) {
      for (const otlp_logs::LogRecord& record : scope.log_records()) reader.Read(record);
    }
  }
}

}  // namespace errsift
