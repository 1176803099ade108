// Cuts a line into words and punctuation, and finds the quotes and key=value fields among them.
// Masking and clustering both read text this way.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace errsift {

// Stands for a value in a template.
inline constexpr std::string_view kMask = "<*>";

// Joins the lines of a message, and starts a stack frame, in a template.
inline constexpr std::string_view kLineBreak = " | ";
inline constexpr std::string_view kFrameStart = " | at ";

// These enclose text that always splits a category.
inline constexpr std::string_view kTagOpen = "⟦";
inline constexpr std::string_view kTagClose = "⟧";

// The tags that end a template, with the space before them.
std::string_view TagsOf(std::string_view template_text);

struct Piece {
  enum Kind : uint8_t {
    kWord,      // with any inner punctuation: "can't", "a.example.com", a path, a URL
    kUnspaced,  // a stretch of Chinese or Japanese
    kValue,     // "<*>" or "<redacted>"
    kSpace,     // any run of blanks and control characters
    kMark,      // one other character
  };

  std::string_view text;
  Kind kind;

  bool Is(char mark) const { return kind == kMark && text[0] == mark; }
  bool IsText() const { return kind <= kValue; }
};

// Replaces `pieces` by views that cover the line.
void CutPieces(std::string_view line, std::vector<Piece>& pieces);

// Reads outside the line as a space, so that callers can look around freely.
inline Piece PieceAt(std::span<const Piece> pieces, size_t at) {
  return at < pieces.size() ? pieces[at] : Piece{" ", Piece::kSpace};
}

inline size_t PastSpace(std::span<const Piece> pieces, size_t at) {
  return at + (at < pieces.size() && pieces[at].kind == Piece::kSpace ? 1 : 0);
}

// The text from pieces[begin] up to pieces[end], which must be adjacent views. An empty one still
// points at pieces[begin].
std::string_view TextOf(std::span<const Piece> pieces, size_t begin, size_t end);

// The index of the mark that closes a quote opened at `open`, or 0 if none opens there.
size_t FindClosingQuote(std::span<const Piece> pieces, size_t open);

// The index of the brace that closes the one at `open`, or 0.
size_t FindClosingBrace(std::span<const Piece> pieces, size_t open);

// Indices of pieces. The value is empty in "a= b=1".
struct KeyValue {
  size_t key;
  size_t value_begin;  // inside any quotes or brackets
  size_t value_end;
  size_t end;
};

// Tells where a colon makes a field: inside braces or Go's "map[...]", and in a list of three or
// more fields such as "user: ada, plan: free, rows: 3".
class ColonFields {
 public:
  explicit ColonFields(std::span<const Piece> pieces) : pieces_(pieces) {}

  // Whether a key at `at` may take a colon. Marks must be visited in order.
  bool Visit(size_t at);

 private:
  std::span<const Piece> pieces_;
  int braces_ = 0;
  bool in_map_ = false;
  size_t list_end_ = 0;
};

// The field whose key, or the quote before it, is at `at`. A colon makes a field if
// `colon_assigns`.
std::optional<KeyValue> FindKeyValue(std::span<const Piece> pieces, size_t at, bool colon_assigns);

}  // namespace errsift
