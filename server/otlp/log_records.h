// Turns OTLP's log records into errsift's.
#pragma once

#include <cstdint>

#include "core/layout/layouts.h"
#include "opentelemetry/proto/collector/logs/v1/logs_service.pb.h"

namespace errsift {

namespace otlp_logs = opentelemetry::proto::collector::logs::v1;

// `line_reader` reads a body that is a map, or that came with no severity and so may be a whole log
// line. A record that says nothing at all reaches the sink with an empty message.
void ReadOtlpLogs(const otlp_logs::ExportLogsServiceRequest& request, RecordReader& line_reader,
                  const ReadOptions& options, RecordSink sink);

}  // namespace errsift
