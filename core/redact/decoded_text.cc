#include "core/redact/decoded_text.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"

namespace errsift {
namespace {

// Two hex digits that spell punctuation or a space.
std::optional<char> HexPunctuation(std::string_view digits) {
  unsigned char byte = 0;
  const char* const end = digits.data() + std::min<size_t>(digits.size(), 2);
  std::from_chars(digits.data(), end, byte, 16);
  if (byte != ' ' && !absl::ascii_ispunct(byte)) return std::nullopt;
  return static_cast<char>(byte);
}

}  // namespace

struct DecodedText::Escape {
  size_t size = 0;  // 0 if the text starts with no escape
  std::optional<char> stands_for;
};

DecodedText::DecodedText(std::string_view source, std::string_view leads,
                         Escape (*read)(std::string_view))
    : source_(source) {
  // One memchr per lead byte is ten times as fast as find_first_of, and most texts have none.
  std::vector<std::pair<size_t, Escape>> escapes;
  for (const char lead : leads) {
    for (size_t at = source.find(lead); at != std::string_view::npos;
         at = source.find(lead, at + 1)) {
      if (const Escape escape = read(source.substr(at)); escape.size > 0) {
        escapes.emplace_back(at, escape);
      }
    }
  }
  if (escapes.empty()) return;
  std::sort(escapes.begin(), escapes.end(),
            [](const auto& a, const auto& b) { return a.first < b.first; });
  size_t done = 0;
  for (const auto& [at, escape] : escapes) {
    if (at < done) continue;
    decoded_.append(source.substr(done, at - done));
    const size_t begin = decoded_.size();
    if (escape.stands_for) decoded_.push_back(*escape.stands_for);
    done = at + escape.size;
    edits_.push_back({{at, done}, {begin, decoded_.size()}});
  }
  decoded_.append(source.substr(done));
}

DecodedText DecodedText::WithoutColours(std::string_view source) {
  return {source, "\x1b\\#", [](std::string_view text) -> Escape {
            for (const std::string_view start : {"\x1b[", "\\u001b[", "\\u001B[", "\\\\u001b[",
                                                 "\\x1b[", "\\x1B[", "\\033[", "\\e[", "#033["}) {
              if (!text.starts_with(start)) continue;
              const size_t last = text.find_first_not_of("0123456789;", start.size());
              if (last < text.size() && absl::ascii_isalpha(text[last])) return {last + 1, {}};
            }
            return {};
          }};
}

DecodedText DecodedText::Unescaped(std::string_view source) {
  return {source, "%\\&", [](std::string_view text) -> Escape {
            for (const std::string_view start : {"%", "\\u00", "\\x"}) {
              if (!text.starts_with(start)) continue;
              const std::optional<char> byte = HexPunctuation(text.substr(start.size()));
              if (byte) return {start.size() + 2, byte};
            }
            static constexpr std::pair<std::string_view, char> kNamed[] = {
                {"\\/", '/'},     {"&quot;", '"'}, {"&#34;", '"'}, {"&#39;", '\''},
                {"&#x27;", '\''}, {"&amp;", '&'},  {"&lt;", '<'},  {"&gt;", '>'}};
            for (const auto& [name, byte] : kNamed) {
              if (text.starts_with(name)) return {name.size(), byte};
            }
            return {};
          }};
}

SecretSpan DecodedText::SourceOfByte(size_t at) const {
  const auto after = std::partition_point(
      edits_.begin(), edits_.end(), [&](const Edit& edit) { return edit.decoded.begin <= at; });
  if (after == edits_.begin()) return {at, at + 1};
  const Edit& edit = *std::prev(after);
  if (at < edit.decoded.end) return edit.source;
  const size_t source = edit.source.end + (at - edit.decoded.end);
  return {source, source + 1};
}

SecretSpan DecodedText::ToSource(SecretSpan span) const {
  return {SourceOfByte(span.begin).begin, SourceOfByte(span.end - 1).end};
}

}  // namespace errsift
