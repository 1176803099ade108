// Turns a workload into the request bodies of each way to send logs.
#pragma once

#include <cstdint>
#include <string>

#include "tests/bench/workload.h"

namespace errsift {

enum class LoadEncoding {
  kLines,    // IngestLogsRequest.lines
  kRecords,  // IngestLogsRequest.records
  kChunk,    // IngestLogsRequest.chunk
  kOtlp,     // ExportLogsServiceRequest
  kText,     // lines, as in a file
};

struct LoadBatch {
  std::string body;
  uint64_t records = 0;
  uint64_t text_bytes = 0;  // of the same records in a file, which is what speeds are measured in
};

LoadBatch EncodeLoadBatch(const Workload& workload, LoadEncoding encoding, uint64_t first,
                          uint64_t records);

}  // namespace errsift
