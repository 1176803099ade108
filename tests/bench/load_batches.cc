#include "tests/bench/load_batches.h"

#include <google/protobuf/unknown_field_set.h>

#include "errsift/v1/logs.pb.h"

namespace errsift {
namespace {

std::string Serialised(const google::protobuf::UnknownFieldSet& fields) {
  std::string bytes;
  fields.SerializeToString(&bytes);
  return bytes;
}

// A message with one field of bytes.
std::string Field(int number, std::string_view bytes) {
  google::protobuf::UnknownFieldSet fields;
  fields.AddLengthDelimited(number)->assign(bytes);
  return Serialised(fields);
}

// The numbers are those of opentelemetry/proto/logs/v1/logs.proto.
std::string OtlpLogRecord(const WorkloadEvent& event) {
  google::protobuf::UnknownFieldSet record;
  record.AddFixed64(/*time_unix_nano*/ 1, event.time_ms * 1'000'000);
  record.AddVarint(/*severity_number*/ 2, 4 * static_cast<int>(event.level) - 3);
  record.AddLengthDelimited(/*body*/ 5, Field(/*string_value*/ 1, event.message));
  return Field(/*log_records*/ 2, Serialised(record));
}

std::string OtlpRequest(std::string_view service, const std::string& log_records) {
  const std::string name = Field(/*key*/ 1, "service.name") + Field(/*value*/ 2, Field(1, service));
  return Field(/*resource_logs*/ 1, Field(/*resource*/ 1, Field(/*attributes*/ 1, name)) +
                                        Field(/*scope_logs*/ 2, log_records));
}

void SetRecord(const WorkloadEvent& event, v1::LogRecord& record) {
  record.mutable_time()->set_seconds(event.time_ms / 1000);
  record.mutable_time()->set_nanos(static_cast<int>(event.time_ms % 1000 * 1'000'000));
  record.set_level(static_cast<v1::Level>(event.level));
  record.set_service(std::string(event.service));
  record.set_message(std::string(event.message));
}

}  // namespace

LoadBatch EncodeLoadBatch(const Workload& workload, LoadEncoding encoding, uint64_t first,
                          uint64_t records) {
  thread_local std::string text;
  text.clear();
  v1::IngestLogsRequest request;
  std::string otlp;
  std::string buffer;
  for (uint64_t i = first; i < first + records; ++i) {
    const size_t start = text.size();
    workload.Append(i, text);
    if (encoding == LoadEncoding::kLines) request.add_lines(&text[start], text.size() - start - 1);
    if (encoding == LoadEncoding::kRecords)
      SetRecord(workload.Event(i, buffer), *request.add_records());
    if (encoding == LoadEncoding::kOtlp) otlp += OtlpLogRecord(workload.Event(i, buffer));
  }
  LoadBatch batch = {.records = records, .text_bytes = text.size()};
  if (encoding == LoadEncoding::kText) {
    batch.body = text;
  } else if (encoding == LoadEncoding::kOtlp) {
    batch.body = OtlpRequest(workload.Event(first, buffer).service, otlp);
  } else if (encoding == LoadEncoding::kChunk) {
    request.mutable_chunk()->swap(text);
    batch.body = request.SerializeAsString();
    request.mutable_chunk()->swap(text);
  } else {
    batch.body = request.SerializeAsString();
  }
  return batch;
}

}  // namespace errsift
