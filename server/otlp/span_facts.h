// Reads what matters for calls from an OTLP span, by OpenTelemetry's semantic conventions, old and
// new.
#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "opentelemetry/proto/collector/trace/v1/trace_service.pb.h"
#include "server/otlp/span_pairer.h"

namespace errsift {

namespace otlp_trace = opentelemetry::proto::collector::trace::v1;

// Returns how many spans it left out for invalid ids or times. The views last as long as the sink's
// call.
int64_t ReadOtlpSpans(const otlp_trace::ExportTraceServiceRequest& request,
                      absl::FunctionRef<void(const SpanFacts&)> sink);

}  // namespace errsift
