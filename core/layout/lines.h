// Turns bytes into clean lines: each ends with a newline, and has no colour codes, no carriage
// return at its end, and no byte order mark or NUL bytes at its start.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace errsift {

// A view of clean lines. At least kPadding readable bytes follow the last one's newline.
class Lines {
 public:
  // Line i is text[starts[i], starts[i + 1]), with its newline.
  Lines(const char* text, const uint32_t* starts, size_t count)
      : text_(text), starts_(starts), count_(count) {}

  size_t size() const { return count_; }
  const char* start(size_t line) const { return text_ + starts_[line]; }
  const char* limit() const { return start(count_); }

  // Lines [first, last) as one text, without the last newline.
  std::string_view Join(size_t first, size_t last) const {
    return {start(first), starts_[last] - starts_[first] - 1};
  }
  std::string_view operator[](size_t line) const { return Join(line, line + 1); }
  Lines Slice(size_t first, size_t last) const { return {text_, starts_ + first, last - first}; }

 private:
  const char* text_;
  const uint32_t* starts_;
  size_t count_;
};

// For one thread. A result is valid until the next call, and while the text lives. It has one line
// for each line of the text, which must be shorter than 4 GiB.
class LineSplitter {
 public:
  // `text` is followed by kPadding readable bytes. Clean text is not copied.
  Lines Split(std::string_view text);

  // Needs no padding.
  Lines SplitCopy(std::string_view text);

 private:
  // Returns whether the text is clean.
  bool Index(std::string_view text);
  Lines Clean(std::string_view text);

  std::string copy_;
  std::unique_ptr<uint32_t[]> starts_;
  size_t capacity_ = 0;
  size_t count_ = 0;
};

// Appends `text` without its ANSI control sequences.
void AppendWithoutColours(std::string_view text, std::string& out);

inline constexpr std::string_view kUtf8Bom = "\xEF\xBB\xBF";

}  // namespace errsift
