#include "core/layout/text_reader.h"

#include <algorithm>
#include <utility>

#include "core/layout/json_array.h"
#include "core/layout/trace.h"

namespace errsift {
namespace {

constexpr size_t kLongestBanner = 8 << 10;

bool IsBlankLine(std::string_view line) { return scan::TrimLeft(line).empty(); }

std::string_view WithoutLastNewlines(std::string_view text) {
  while (text.ends_with('\n')) text.remove_suffix(1);
  return text;
}

bool IsQuiet(Level level) { return level != Level::kNone && level < Level::kWarning; }

// The line after a header, which may have two.
size_t AfterHeader(const Lines& lines, size_t line, const Head& head) {
  return !head.structured() && head.body >= lines.start(line + 1) ? line + 2 : line + 1;
}

bool MayStartArray(std::string_view line) {
  line = scan::Trim(line);
  return line == "[" || line == "[{" || StartsJsonArray(line);
}

std::string_view NextLine(const Lines& lines, size_t line) {
  return line + 1 < lines.size() ? lines[line + 1] : std::string_view();
}

// What a syslog line carries. rsyslog writes the tab before a frame as #011.
std::string_view CarriedText(std::string_view rest, std::string& buffer) {
  if (rest.starts_with(' ')) rest.remove_prefix(1);
  return rest.starts_with("#011") ? buffer.assign("\t").append(rest.substr(4)) : rest;
}

// Whether two lines have headers of one size, that end alike: with the same program and pid.
bool ShareSender(std::string_view line, std::string_view other, size_t header_size) {
  const std::string_view header = line.substr(0, header_size);
  const size_t sender = scan::TrimRight(header).rfind(' ') + 1;
  return other.size() >= header_size && other.substr(sender).starts_with(header.substr(sender));
}

// Where the carried text starts in a line of syslog; 0 in any other.
size_t SyslogHeaderSize(std::string_view line, const Head& head) {
  if (!head.layout->escapes || !head.layout->carrier || head.carried == nullptr) return 0;
  return scan::TrimRight({line.data(), head.carried}).size();
}

// Syslog gives each line of a service's stack trace a header of its own.
bool CarriesMoreOfTrace(const Lines& lines, size_t line, const Head& head) {
  const size_t size = SyslogHeaderSize(lines[line], head);
  if (size == 0 || line == 0 || !ShareSender(lines[line], lines[line - 1], size)) return false;
  std::string buffers[2];
  return ContinuesCarriedTrace(CarriedText(lines[line].substr(size), buffers[0]),
                               CarriedText(lines[line - 1].substr(size), buffers[1]));
}

// Whether a line with a header belongs to the record above it all the same.
inline bool JoinsAbove(const Lines& lines, size_t line, const Head& head) {
  return head.continues || (head.layout->escapes && CarriesMoreOfTrace(lines, line, head));
}

// `text` is the end of the record `raw`.
std::string WithoutLaterHeaders(std::string_view text, std::string_view raw, const Head& head) {
  const size_t size = SyslogHeaderSize(raw, head);
  std::string joined(text.substr(0, text.find('\n')));
  std::string buffer;
  for (text.remove_prefix(joined.size()); !text.empty();) {
    const std::string_view line = text.substr(1, text.find('\n', 1) - 1);
    const bool has_header = size > 0 && ShareSender(raw, line, size);
    joined.append("\n").append(has_header ? CarriedText(line.substr(size), buffer) : line);
    text.remove_prefix(line.size() + 1);
  }
  return joined;
}

}  // namespace

void TextReader::SetOptions(const ReadOptions& options) {
  times().SetContext(options.zone, options.now_ms);
}

void TextReader::ReadLines(const Lines lines, bool may_have_banner, RecordSink sink) {
  headers_.tools().limit = lines.limit();
  size_t line = 0;
  while (line < lines.size() && IsBlankLine(lines[line])) ++line;
  if (line == lines.size()) return;
  Head* head = heads_.data();
  Head* next = head + 1;
  bool has_header = ReadHeader(lines, line, *head);
  const size_t banner_end = !has_header && may_have_banner ? BannerEnd(lines) : 0;

  while (line < lines.size()) {
    const size_t after = has_header ? AfterHeader(lines, line, *head) : line + 1;
    const bool follows_header = after < lines.size() && ReadHeader(lines, after, *next);
    if (has_header && follows_header && !JoinsAbove(lines, after, *next)) {  // the usual case
      const std::string_view raw = lines.Join(line, after);
      Emit(*head, raw, raw.data() + raw.size(), sink);
      line = after;
      std::swap(head, next);
      continue;
    }
    const Extent extent = FindEnd(lines, after, has_header ? head : nullptr, follows_header, *next);
    const std::string_view raw = WithoutLastNewlines(lines.Join(line, extent.end));
    if (has_header) {
      Emit(*head, raw, lines.start(extent.message_end) - 1, sink);
    } else {
      EmitHeadless(*head, raw, line < banner_end, sink);
    }
    line = extent.end;
    has_header = extent.next_has_header;
    std::swap(head, next);
  }
}

// `line` follows the record's first line or its header, and has been read into `next`.
TextReader::Extent TextReader::FindEnd(const Lines& lines, size_t line, const Head* head,
                                       bool has_header, Head& next) {
  const bool takes_loose =
      mode_ == Mode::kHeaders && head != nullptr && !head->structured() && !head->continues;
  // Trouble must not be skipped with the INFO record that happens to precede it.
  const bool quiet = head != nullptr && IsQuiet(head->record.level);
  LineContext context{.previous = lines[line - 1], .previous_is_header = head != nullptr};
  size_t message_end = lines.size();
  size_t loose_lines = 0;
  size_t first_loose = 0;
  for (; line < lines.size(); has_header = ++line < lines.size() && ReadHeader(lines, line, next)) {
    const std::string_view text = lines[line];
    if (has_header) {
      if (!JoinsAbove(lines, line, next) || (quiet && text.contains(" Traceback ("))) break;
      if (next.continues) message_end = std::min(message_end, line);
    } else if (IsBlankLine(text)) {
      continue;
    } else if (context.next = NextLine(lines, line); ContinuesRecord(text, context)) {
      if (quiet && text.starts_with("Traceback ")) break;
    } else {
      if (!takes_loose || StartsCrash(text) || IsViewerNote(text)) break;
      if (quiet && !text.starts_with(' ') && MentionsTrouble(text)) break;
      if (loose_lines++ == 0) first_loose = line;
      if (loose_lines > kMostLooseLines) return {first_loose, std::min(message_end, first_loose)};
    }
    context.previous = text;
    context.previous_is_header = has_header;
  }
  return {line, std::min(message_end, line), has_header};
}

// The lines above the first record, if they are few. In a log with no levels, only comments.
size_t TextReader::BannerEnd(const Lines& lines) {
  if (!has_headers()) return 0;
  Head& head = heads_[1];
  for (size_t line = 1; line < std::min(lines.size(), kMostLooseLines); ++line) {
    if (lines.Join(0, line).size() > kLongestBanner) break;
    if (!ReadHeader(lines, line, head)) continue;
    return head.record.level != Level::kNone || lines[line - 1].starts_with('#') ? line : 0;
  }
  return 0;
}

[[gnu::always_inline]] inline void TextReader::Emit(Head& head, std::string_view raw,
                                                    const char* message_end, RecordSink sink) {
  std::string_view message;
  if (!head.structured()) {
    message = {head.body, std::max(head.body, message_end)};
    if (message.starts_with(' ')) message.remove_prefix(1);
    if (!message.empty() && std::min<uint8_t>(message.front(), message.back()) <= ' ') {
      message = scan::Trim(message);
    }
    if (head.layout->escapes || !head.layout->ends_at.empty())
      message = Rewrite(message, raw, head);
  } else {
    message = head.record.message;
    if (head.line_end < message_end) message = AppendTrace(message, {head.line_end, message_end});
  }
  delivered_ = &head;
  Deliver(head, message, raw, sink);
}

void TextReader::EmitHeadless(Head& head, std::string_view raw, bool in_banner, RecordSink sink) {
  const std::string_view text = scan::Trim(raw);
  delivered_ = &head;
  if (mode_ != Mode::kPlain && text.starts_with('{') && headers_.ReadJson(text, head)) {
    return Deliver(head, head.record.message, raw, sink);
  }
  head.Reset();
  head.layout = nullptr;
  if (mode_ != Mode::kPlain) head.record.level = headers_.LeadingLevel(raw.data());
  if ((in_banner && IsHeading(text)) ||
      (has_headers() && IsViewerNote(text) && !MentionsTrouble(text))) {
    head.record.level = Level::kInfo;
  }
  Deliver(head, text, raw, sink);
}

std::string_view TextReader::AppendTrace(std::string_view message, std::string_view trace) {
  message_.assign(message).append(scan::TrimRight(trace)).append(kPadding, '\n');
  return {message_.data(), message_.size() - kPadding};
}

std::string_view TextReader::Rewrite(std::string_view message, std::string_view raw,
                                     const Head& head) {
  const LayoutTraits& layout = *head.layout;
  if (!layout.ends_at.empty()) message = message.substr(0, message.find(layout.ends_at));
  if (!layout.escapes) return message;
  if (!message.contains('\n')) return message.contains("#0") ? Unescape(message) : message;
  return Unescape(WithoutLaterHeaders(message, raw, head));
}

std::string_view TextReader::Unescape(std::string_view message) {
  static constexpr std::pair<std::string_view, std::string_view> kEscapes[] = {
      {"#012", "\n"}, {"#011", "\t"}, {"#015", ""}, {"#033", "\x1B"}};
  std::string unescaped;
  while (!message.empty()) {
    const auto* escape =
        std::ranges::find_if(kEscapes, [&](auto& pair) { return message.starts_with(pair.first); });
    const size_t size = escape != std::end(kEscapes)
                            ? escape->first.size()
                            : std::min(message.find('#', 1), message.size());
    unescaped.append(escape != std::end(kEscapes) ? escape->second : message.substr(0, size));
    message.remove_prefix(size);
  }
  message_.clear();
  AppendWithoutColours(scan::TrimRight(unescaped), message_);
  message_.append(kPadding, '\n');
  return {message_.data(), message_.size() - kPadding};
}

void TextReader::ReadAsOne(const Lines& lines, RecordSink sink) {
  headers_.tools().limit = lines.limit();
  size_t line = 0;
  while (line + 1 < lines.size() && IsBlankLine(lines[line])) ++line;
  const std::string_view raw = WithoutLastNewlines(lines.Join(line, lines.size()));
  if (ReadHeader(lines, line, heads_[0])) {
    Emit(heads_[0], raw, lines.limit() - 1, sink);
  } else {
    EmitHeadless(heads_[0], raw, false, sink);
  }
}

void TextReader::ForEachBorder(const Lines& lines, Search search, BorderSink sink) {
  headers_.tools().limit = lines.limit();
  const bool sure = search.kind == Border::kSure;
  // A loose line is a sure border only deep inside a run of them: one side must see that the run
  // is no part of the record above, and the other that it is no banner.
  const bool needs_run = sure && has_headers();
  constexpr size_t kRun = kMostLooseLines + 2;
  size_t loose_lines = 0;
  size_t candidate = 0;
  // Lines to pass before the context can be trusted: a part of a line, then a whole one.
  int unknown = sure && !search.aligned ? 2 : 1;
  bool complete = false;
  bool before_first = true;
  LineContext context;
  Head& head = heads_[0];
  for (size_t line = 0; line < lines.size(); ++line) {
    const std::string_view text = lines[line];
    const bool is_part = line == 0 && !search.aligned;
    if (!is_part && IsBlankLine(text)) continue;
    const bool has_header = !is_part && ReadHeader(lines, line, head);
    const bool trusted = unknown == 0;
    unknown = std::max(unknown - 1, 0);
    complete = has_header && head.structured();
    // A banner is known by the record below it, so the two stay together.
    const bool below_banner =
        search.aligned && before_first && line < kMostLooseLines && has_headers();
    before_first &= !has_header;
    if (has_header) {
      if (!JoinsAbove(lines, line, head)) {
        loose_lines = 0;
        if (trusted && !below_banner && !sink(line)) return;
      }
      line = AfterHeader(lines, line, head) - 1;
    } else if (trusted) {
      if (line + 1 == lines.size() && !search.is_whole && DependsOnNextLine(text) &&
          (sure || text.size() < kLongestBanner)) {
        return;
      }
      context.next = NextLine(lines, line);
      // A chunk that starts with an array would be read as one of records.
      if (!ContinuesRecord(text, context) && !(sure && MayStartArray(text))) {
        if (!needs_run && !sink(line)) return;
        if (needs_run && ++loose_lines % kRun == 0) {
          if (loose_lines > kRun && !sink(candidate)) return;
          candidate = line;
        }
      }
    }
    context.previous = lines[line];
    context.previous_is_header = has_header;
  }
  if (complete && search.aligned) sink(lines.size());
}

}  // namespace errsift
