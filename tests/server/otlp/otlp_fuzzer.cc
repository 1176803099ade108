// Any body, as JSON or protobuf, is refused or gives one record for each that it holds, and calls
// that can be stored.
#include <glog/logging.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "core/base/text.h"
#include "server/api/decode.h"
#include "server/otlp/log_records.h"
#include "server/otlp/otlp_codec.h"
#include "server/otlp/span_facts.h"

namespace errsift {
namespace {

constexpr int64_t kFuzzNowMs = 1'772'359'200'000;

void CheckRequest(const otlp_logs::ExportLogsServiceRequest& request) {
  static RecordReader& reader = *Layouts::Create({}).value()->Open(kHeadlessLayout)->release();
  int unread = 0;
  for (const auto& resource : request.resource_logs()) {
    for (const auto& scope : resource.scope_logs()) unread += scope.log_records_size();
  }
  ReadOtlpLogs(request, reader, {absl::UTCTimeZone(), kFuzzNowMs}, [&](const Record& record) {
    CHECK_LE(record.message.size(), kMaxRecordBytes);
    // AddressSanitizer checks that the padding is there.
    StableHash({record.message.data(), record.message.size() + kPadding});
    --unread;
  });
  CHECK_EQ(unread, 0);
}

void CheckRequest(const otlp_trace::ExportTraceServiceRequest& request) {
  for (const size_t room : {30, 100'000}) {
    SpanPairer pairer;
    int spans_less_calls = 0;
    const auto store = [&](const CallRow& row) {
      CHECK_EQ(CheckCallRow(row), absl::OkStatus());
      CHECK_GE(--spans_less_calls, 0);
    };
    int64_t now_ms = kFuzzNowMs;
    ReadOtlpSpans(request, [&](const SpanFacts& facts) {
      ++spans_less_calls;
      pairer.Advance(now_ms += kSpanWaitMs / 3, store);
      pairer.Add(facts, now_ms, store);
      while (pairer.weight() > room) pairer.ForgetOldest(store);
    });
    pairer.Advance(now_ms + kSpanMemoryMs, store);
    CHECK_EQ(pairer.weight() + pairer.waiting(), 0U);
  }
}

template <class Request>
void DecodeAndCheck(std::string_view body) {
  const Request& prototype = Request::default_instance();
  std::string json(body);
  for (const auto& request :
       {DecodeOtlpJson(prototype, json), DecodeRequest({.prototype = &prototype}, {&body, 1})}) {
    if (request.ok()) CheckRequest(static_cast<const Request&>(**request));
  }
}

}  // namespace
}  // namespace errsift

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view body(reinterpret_cast<const char*>(data), size);
  errsift::DecodeAndCheck<errsift::otlp_logs::ExportLogsServiceRequest>(body);
  errsift::DecodeAndCheck<errsift::otlp_trace::ExportTraceServiceRequest>(body);
  return 0;
}
