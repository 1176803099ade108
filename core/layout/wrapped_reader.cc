#include "core/layout/wrapped_reader.h"

namespace errsift {

void WrappedReader::SetOptions(const ReadOptions& options) {
  inner_->SetOptions(options);
  times_.SetContext(options.zone, options.now_ms);
}

Record WrappedReader::Complete(Record record, const Unwrapper::Origin& origin) {
  Stamp stamp;
  if (origin.time != nullptr && !inner_->head().stamp.exact && times_.Read(origin.time, stamp)) {
    record.time_ms = stamp.ms;
  }
  if (record.service.empty()) record.service = origin.service;
  return record;
}

void WrappedReader::ReadLines(const Lines& lines, RecordSink sink) {
  const Lines inner = unwrapper_.Unwrap(lines);
  const std::span<const Unwrapper::Origin> origins = unwrapper_.origins();
  for (size_t first = 0, last = 0; first < inner.size(); first = last) {
    while (last < inner.size() && origins[last].source == origins[first].source) ++last;
    size_t line = first;
    const auto complete = [&](const Record& record) {
      while (inner.start(line) < record.raw.data()) ++line;
      sink(Complete(record, origins[line]));
    };
    inner_->ReadLines(inner.Slice(first, last), first == 0, complete);
  }
}

void WrappedReader::ReadAsOne(const Lines& lines, RecordSink sink) {
  inner_->ReadAsOne(unwrapper_.Unwrap(lines),
                    [&](const Record& record) { sink(Complete(record, unwrapper_.origins()[0])); });
}

void WrappedReader::ForEachBorder(const Lines& lines, Search search, BorderSink sink) {
  const Lines inner = unwrapper_.Unwrap(lines);
  const std::span<const Unwrapper::Origin> origins = unwrapper_.origins();
  // Lines outside the window may belong with those near its ends. A pause must not hold back so
  // many, so an aligned search does without the margin at the end.
  const bool blind = search.kind == Border::kSure && !search.aligned;
  const size_t least = blind ? 2 * kInterleaveReach + 4 : search.aligned ? 1 : 2;
  const size_t margin = blind && !search.is_whole ? kInterleaveReach + 2 : 0;
  inner_->ForEachBorder(inner, search, [&](size_t line) {
    if (line == inner.size()) return unwrapper_.ends_in_part() || sink(lines.size());
    const Unwrapper::Origin& origin = origins[line];
    if (origin.line + margin >= lines.size()) return false;
    const bool cuttable = origin.cuttable || search.kind == Border::kLikely;
    return !cuttable || origin.line < least || sink(origin.line);
  });
}

}  // namespace errsift
