// Reads a layout inside wrappers. A record never spans two containers or streams, and takes the
// wrapper's time unless its own names a year and a zone.
#pragma once

#include <memory>
#include <vector>

#include "core/layout/text_reader.h"
#include "core/layout/wrapper.h"

namespace errsift {

class WrappedReader final : public LineReader {
 public:
  WrappedReader(std::vector<Wrapper> wrappers, std::unique_ptr<TextReader> inner)
      : unwrapper_(std::move(wrappers)), inner_(std::move(inner)) {}

  void SetOptions(const ReadOptions& options) override;
  void ReadLines(const Lines& lines, RecordSink sink) override;
  void ReadAsOne(const Lines& lines, RecordSink sink) override;
  void ForEachBorder(const Lines& lines, Search search, BorderSink sink) override;

 private:
  Record Complete(Record record, const Unwrapper::Origin& origin);

  Unwrapper unwrapper_;
  std::unique_ptr<TextReader> inner_;
  TimeReader times_{false};
};

}  // namespace errsift
