// What the readers of all layouts share: they see clean lines, and name borders by line number.
#pragma once

#include "core/layout/head.h"
#include "core/layout/layouts.h"
#include "core/layout/lines.h"

namespace errsift {

class LineReader : public RecordReader {
 public:
  struct Search {
    Border kind = Border::kSure;
    bool aligned = false;   // line 0 starts a record; if not, it may be the end of a line
    bool is_whole = false;  // no line follows
  };
  // Returns whether to go on.
  using BorderSink = absl::FunctionRef<bool(size_t line)>;

  void Read(std::string_view chunk, const ReadOptions& options, RecordSink sink) final;
  void ReadOne(std::string_view text, const ReadOptions& options, RecordSink sink) final;
  std::optional<size_t> FindBorder(std::string_view text, size_t from, Border kind,
                                   bool is_whole) final;
  size_t SettledSize(std::string_view text) final;
  bool seekable() const override { return true; }

  virtual void SetOptions(const ReadOptions& options) = 0;
  virtual void ReadLines(const Lines& lines, RecordSink sink) = 0;
  virtual void ReadAsOne(const Lines& lines, RecordSink sink) = 0;  // given at least one line

  // In rising order, and never line 0. lines.size() says that the last record is complete.
  virtual void ForEachBorder(const Lines& lines, Search search, BorderSink sink) = 0;

  // Whether chunks may be JSON arrays.
  void set_reads_arrays(bool value) { reads_arrays_ = value; }

 protected:
  // Gives the sink the head's record, with its time and this text, cut if it is too long.
  static void Deliver(Head& head, std::string_view message, std::string_view raw, RecordSink sink) {
    Record& record = head.record;
    record.time_ms = head.stamp.ms;
    record.cut = raw.size() > kMaxRecordBytes;
    record.message = {message.data(), std::min(message.size(), kMaxRecordBytes)};
    record.raw = {raw.data(), std::min(raw.size(), kMaxRecordBytes)};
    sink(record);
  }

 private:
  LineSplitter splitter_;
  bool reads_arrays_ = false;
};

}  // namespace errsift
