#include "core/layout/lines.h"

#include <algorithm>

#include "core/base/record.h"
#include "core/layout/newlines.h"

namespace errsift {
namespace {

constexpr char kEscape = 0x1B;

// The length of the control sequence that `text` starts with, by ECMA-48; 0 if it is unfinished.
size_t ControlSequenceSize(std::string_view text) {
  if (text.size() < 3) return 0;
  if (text[1] == '(') return text[2] == 'B' ? 3 : 0;  // part of terminfo's colour reset
  if (text[1] != '[') return 0;
  size_t end = 2;
  while (end < text.size() && text[end] >= 0x20 && text[end] <= 0x3F) ++end;
  return end < text.size() && text[end] >= 0x40 && text[end] <= 0x7E ? end + 1 : 0;
}

}  // namespace

void AppendWithoutColours(std::string_view text, std::string& out) {
  for (size_t at = 0; (at = text.find(kEscape)) != std::string_view::npos;) {
    const size_t size = ControlSequenceSize(text.substr(at));
    out.append(text.substr(0, size == 0 ? at + 1 : at));
    text.remove_prefix(at + std::max<size_t>(size, 1));
  }
  out.append(text);
}

Lines LineSplitter::Split(std::string_view text) {
  if (!text.ends_with('\n')) return SplitCopy(text);
  return Index(text) ? Lines(text.data(), starts_.get(), count_) : Clean(text);
}

Lines LineSplitter::SplitCopy(std::string_view text) {
  copy_.assign(text);
  if (!text.empty() && !text.ends_with('\n')) copy_ += '\n';
  const size_t size = copy_.size();
  copy_.append(kPadding, '\n');
  return Index({copy_.data(), size}) ? Lines(copy_.data(), starts_.get(), count_) : Clean(text);
}

bool LineSplitter::Index(std::string_view text) {
  constexpr size_t kStep = 16 << 10;
  bool clean = true;
  count_ = 0;
  size_t from = 0;
  do {
    const size_t to = std::min(from + kStep, text.size());
    if (const size_t needed = count_ + (to - from) + 3; needed > capacity_) {
      capacity_ = 2 * needed;
      auto larger = std::make_unique_for_overwrite<uint32_t[]>(capacity_);
      if (count_ > 0) std::copy_n(starts_.get(), count_ + 1, larger.get());
      larger[0] = 0;
      starts_ = std::move(larger);
    }
    const NewlineCount found = FindNewlines(text.data(), from, to, starts_.get() + count_ + 1);
    for (size_t line = count_; line < count_ + found.count; ++line) {
      const char* start = text.data() + starts_[line];
      if (start[0] == kUtf8Bom[0] && start[1] == kUtf8Bom[1]) clean = false;
    }
    count_ += found.count;
    clean &= !found.control;
    from = to;
  } while (from < text.size());
  return clean;
}

Lines LineSplitter::Clean(std::string_view text) {
  copy_.clear();
  size_t from = 0;
  for (size_t i = 0; i < count_; ++i) {
    std::string_view line = text.substr(from, starts_[i + 1] - from - 1);
    from = starts_[i + 1];
    // A file that is truncated under its writer gets NUL bytes up to the writer's old offset.
    while (line.starts_with('\0')) line.remove_prefix(1);
    if (line.starts_with(kUtf8Bom)) line.remove_prefix(kUtf8Bom.size());
    AppendWithoutColours(line, copy_);
    while (copy_.ends_with('\r')) copy_.pop_back();
    copy_ += '\n';
    starts_[i + 1] = copy_.size();
  }
  copy_.append(kPadding, '\n');
  return {copy_.data(), starts_.get(), count_};
}

}  // namespace errsift
