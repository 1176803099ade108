#include "core/layout/line_reader.h"

#include <algorithm>

#include "core/layout/cutter.h"
#include "core/layout/json_array.h"

namespace errsift {
namespace {

// A larger chunk is read in parts, which bounds the memory that its lines take.
constexpr size_t kLargestPart = size_t{2} << 20;

constexpr size_t kFirstWindow = 8 << 10;

// The start of a line this long is enough to judge it by.
constexpr size_t kTellingStart = 16 << 10;

std::string_view WholeLines(std::string_view text) {
  const void* last = memrchr(text.data(), '\n', text.size());
  return text.substr(0, last == nullptr ? 0 : static_cast<const char*>(last) - text.data() + 1);
}

size_t OffsetOfLine(std::string_view text, const Lines& lines, size_t line) {
  if (lines.start(0) == text.data()) return lines.start(line) - text.data();
  size_t offset = 0;  // the lines are a cleaned copy
  for (; line > 0; --line) offset = std::min(text.find('\n', offset), text.size() - 1) + 1;
  return offset;
}

}  // namespace

void LineReader::Read(std::string_view chunk, const ReadOptions& options, RecordSink sink) {
  SetOptions(options);
  std::string flattened;
  if (reads_arrays_ && StartsJsonArray(chunk)) {
    flattened.reserve(chunk.size() + kPadding);
    flattened.assign(chunk).append(kPadding, '\n');
    JsonArrayFlattener().Rewrite({flattened.data(), chunk.size()});
    chunk = {flattened.data(), chunk.size()};
  }
  for (ChunkCutter cutter(*this); !chunk.empty();) {
    const ChunkCutter::Cut cut = cutter.Next(chunk, kLargestPart, true);
    if (cut.take > 0) ReadLines(splitter_.Split(chunk.substr(cut.skip, cut.take)), sink);
    chunk.remove_prefix(cut.skip + cut.take);
  }
}

void LineReader::ReadOne(std::string_view text, const ReadOptions& options, RecordSink sink) {
  SetOptions(options);
  ReadAsOne(splitter_.SplitCopy(text.empty() ? "\n" : text.substr(0, kBorderReach)), sink);
}

std::optional<size_t> LineReader::FindBorder(std::string_view text, size_t from, Border kind,
                                             bool is_whole) {
  const bool aligned = !seekable() && kind == Border::kSure;
  const size_t start = aligned ? 0 : from;
  for (size_t reach = kFirstWindow;; reach *= 2) {
    std::string_view window = text.substr(start, from - start + reach);
    const bool is_all = start + window.size() == text.size();
    const Search search{kind, aligned, is_all && is_whole};
    const std::string_view whole_lines = WholeLines(window);
    const bool telling =
        kind == Border::kLikely && window.size() - whole_lines.size() >= kTellingStart;
    if (!search.is_whole && !telling) window = whole_lines;

    const Lines lines = splitter_.Split(window);
    size_t first = 1;
    if (aligned) {
      const std::string_view before = window.substr(0, from);
      first += std::count(before.begin(), before.end(), '\n');
    }
    std::optional<size_t> border;
    ForEachBorder(lines, search, [&](size_t line) {
      if (line >= first && line < lines.size()) border = start + OffsetOfLine(window, lines, line);
      return !border;
    });
    if (border || is_all || reach >= kBorderReach) return border;
  }
}

size_t LineReader::SettledSize(std::string_view text) {
  text = WholeLines(text);
  const Lines lines = splitter_.Split(text);
  size_t last = 0;
  ForEachBorder(lines, {.aligned = true}, [&](size_t line) {
    last = line;
    return true;
  });
  return OffsetOfLine(text, lines, last);
}

}  // namespace errsift
