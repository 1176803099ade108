// Cuts a stream of text into chunks of whole records, however long its records are.
#pragma once

#include <cstddef>
#include <string_view>

#include "core/layout/layouts.h"

namespace errsift {

class ChunkCutter {
 public:
  // Nothing to skip or take means that more text is needed.
  struct Cut {
    size_t skip = 0;  // the bytes to discard first: the far end of a record that is too long
    size_t take = 0;  // the chunk after them
  };

  // `skipping` resumes where another cutter stopped.
  explicit ChunkCutter(RecordReader& reader, bool skipping = false)
      : reader_(reader), skipping_(skipping) {}

  // `text` is padded, and starts where the last cut ended. A chunk has about `target` bytes, and
  // at most kBorderReach more. Given that much text, or the whole rest, a cut always advances.
  Cut Next(std::string_view text, size_t target, bool is_whole);

  // Whether the last cut ended inside a record that is too long.
  bool skipping() const { return skipping_; }

 private:
  RecordReader& reader_;
  bool skipping_;
};

}  // namespace errsift
