// Joins lines into records. A line with a header always starts one, and a plain continuation, such
// as a stack frame, never does. Any other line is called loose.
#pragma once

#include <array>
#include <memory>
#include <string>

#include "core/layout/header.h"
#include "core/layout/line_reader.h"

namespace errsift {

// A longer run of loose lines is plain text that follows a record, and no part of it.
inline constexpr size_t kMostLooseLines = 200;

class TextReader final : public LineReader {
 public:
  enum class Mode : uint8_t {
    kHeaders,   // loose lines belong to the header above them
    kJson,      // a loose line is a record
    kHeadless,  // the same, and the first lines are no banner
    kPlain,     // no line has a header
  };

  TextReader(std::shared_ptr<const LayoutDefinitions> definitions, Mode mode, bool day_first)
      : mode_(mode), headers_(std::move(definitions), day_first, mode != Mode::kHeaders) {}

  void SetOptions(const ReadOptions& options) override;
  void ReadLines(const Lines& lines, RecordSink sink) override { ReadLines(lines, true, sink); }
  void ReadLines(Lines lines, bool may_have_banner, RecordSink sink);
  void ReadAsOne(const Lines& lines, RecordSink sink) override;
  void ForEachBorder(const Lines& lines, Search search, BorderSink sink) override;

  // The head of the record that the sink is being given. Its layout is null if it had no header.
  const Head& head() const { return *delivered_; }
  TimeReader& times() { return headers_.tools().times; }

 private:
  struct Extent {
    size_t end = 0;          // the line after the record
    size_t message_end = 0;  // the line after its message
    bool next_has_header = false;
  };

  bool has_headers() const { return mode_ == Mode::kHeaders || mode_ == Mode::kJson; }
  bool ReadHeader(const Lines& lines, size_t line, Head& head) {
    return mode_ != Mode::kPlain && headers_.Read(lines[line], head);
  }
  Extent FindEnd(const Lines& lines, size_t line, const Head* head, bool has_header, Head& next);
  size_t BannerEnd(const Lines& lines);
  void Emit(Head& head, std::string_view raw, const char* message_end, RecordSink sink);
  void EmitHeadless(Head& head, std::string_view raw, bool in_banner, RecordSink sink);
  [[gnu::noinline]] std::string_view Unescape(std::string_view message);
  [[gnu::noinline]] std::string_view AppendTrace(std::string_view message, std::string_view trace);
  std::string_view Rewrite(std::string_view message, std::string_view raw, const Head& head);

  const Mode mode_;
  HeaderReader headers_;
  std::array<Head, 2> heads_;  // a record ends only when the next has been read
  const Head* delivered_ = nullptr;
  std::string message_;
};

}  // namespace errsift
