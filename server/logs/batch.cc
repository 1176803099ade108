#include "server/logs/batch.h"

#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "server/api/convert.h"

namespace errsift {
namespace {

Record ReadStructured(const v1::LogRecord& sent, Workbench& bench) {
  Record record;
  if (sent.has_time()) record.time_ms = FromTimestamp(sent.time(), "time").value_or(kNoTime);
  record.level = FromApiLevel(sent.level());
  record.cut = sent.message().size() > kMaxRecordBytes;
  record.service = sent.service();
  record.release = sent.release();
  record.trace_id = sent.trace_id();
  record.raw = record.message = bench.Pad(CutUtf8(sent.message(), kMaxRecordBytes));
  return record;
}

}  // namespace

absl::StatusOr<Batch> Batch::Create(const Lines& lines, const Records& records, std::string& chunk,
                                    std::string_view layout) {
  Batch batch;
  batch.bytes_ = chunk.size();
  for (const std::string& line : lines) batch.bytes_ += line.size();
  for (const v1::LogRecord& record : records) batch.bytes_ += record.message().size();
  if (batch.bytes_ > kMaxBatchBytes) {
    return absl::ResourceExhaustedError(absl::StrCat("the batch holds ", batch.bytes_,
                                                     " bytes of text, over the limit of ",
                                                     kMaxBatchBytes >> 20, " MiB"));
  }
  if (const size_t size = chunk.size(); size > 0) {
    chunk.append(kPadding, '\0');
    chunk.resize(size);
    batch.chunk_ = chunk;
  }
  batch.lines_ = &lines;
  batch.records_ = &records;
  batch.layout_ = layout;
  return batch;
}

absl::Status Batch::Read(Workbench& bench, const ReadOptions& options, RecordSink sink) const {
  const std::string chunk_layout = chunk_.empty() ? "" : bench.layouts().Detect(chunk_, layout_);
  if (!chunk_.empty()) RETURN_IF_ERROR(bench.Reader(chunk_layout).status());
  if (!lines_->empty()) {
    ASSIGN_OR_RETURN(RecordReader* const reader,
                     bench.Reader(bench.layouts().Detect(lines_->Get(0), layout_)));
    for (const std::string& line : *lines_) reader->ReadOne(line, options, sink);
  }
  for (const v1::LogRecord& record : *records_) sink(ReadStructured(record, bench));
  if (!chunk_.empty()) (*bench.Reader(chunk_layout))->Read(chunk_, options, sink);
  return absl::OkStatus();
}

}  // namespace errsift
