#include "core/extract/literals.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "core/base/text.h"
#include "core/extract/characters.h"
#include "core/extract/lexicon.h"

namespace errsift {
namespace {

bool IsKeyword(const Piece& piece, std::string_view keyword) {
  return piece.text.size() == keyword.size() &&
         absl::EqualsIgnoreCase(ToAbsl(piece.text), ToAbsl(keyword));
}

// Where an SQL statement starts, or the end. Its verb alone could be English.
size_t FindSqlStatement(std::span<const Piece> pieces) {
  size_t verb = pieces.size();
  for (size_t at = 0; at < pieces.size(); ++at) {
    const Piece& piece = pieces[at];
    if (piece.kind != Piece::kWord) continue;
    if (IsKeyword(piece, "select") || IsKeyword(piece, "insert") || IsKeyword(piece, "update") ||
        IsKeyword(piece, "delete")) {
      if (verb == pieces.size() || IsLower(pieces[verb].text.back())) verb = at;
    } else if (verb < at && (IsKeyword(piece, "where") || IsKeyword(piece, "values") ||
                             piece.text == "SET" || piece.text == "FROM")) {
      return verb;
    } else if (piece.text == "CALL" && PieceAt(pieces, at + 3).Is('(')) {
      return at;
    }
  }
  return pieces.size();
}

// The last bracket of "(1, 'a'), (2, now())", or the end if it is cut off, or 0 for a subquery.
size_t FindTuplesEnd(std::span<const Piece> pieces, size_t open) {
  int depth = 0;
  if (IsKeyword(PieceAt(pieces, PastSpace(pieces, open + 1)), "select")) return 0;
  for (size_t at = open; at < pieces.size(); ++at) {
    if (pieces[at].Is('\'')) at = std::max(at, FindClosingQuote(pieces, at));
    depth += pieces[at].Is('(') - pieces[at].Is(')');
    if (depth > 0) continue;
    const size_t next = PastSpace(pieces, at + 2);
    if (!PieceAt(pieces, at + 1).Is(',') || !PieceAt(pieces, next).Is('(')) return at;
    at = next - 1;
  }
  return pieces.size();
}

void FindSqlLiterals(std::span<const Piece> pieces, LiteralVisitor visit) {
  for (size_t at = FindSqlStatement(pieces) + 1; at < pieces.size(); ++at) {
    const Piece& piece = pieces[at];
    const Piece before = PieceAt(pieces, at - (pieces[at - 1].kind == Piece::kSpace ? 2 : 1));
    const bool compared = before.Is('=') || IsKeyword(before, "like");
    const bool list = piece.Is('(') && (IsKeyword(before, "in") || IsKeyword(before, "values"));
    if (const size_t end = list ? FindTuplesEnd(pieces, at) : 0) {
      visit(at + 1, end, "SQL literal");
      at = end;
    } else if (const size_t close = piece.Is('\'') ? FindClosingQuote(pieces, at) : 0) {
      visit(at, close + 1, "SQL literal");
      at = close;
    } else if ((piece.Is('?') || IsKeyword(piece, "null") || piece.text == "%s") &&
               (compared || before.Is('(') || before.Is(','))) {
      visit(at, at + 1, "SQL literal");
    }
  }
}

// The bracket that closes ["a", "b"], unless one of the strings is a report, or else 0.
size_t FindStringListEnd(std::span<const Piece> pieces, size_t open) {
  for (size_t at = open;;) {
    const size_t quote = PastSpace(pieces, at + 1);
    const size_t close = FindClosingQuote(pieces, quote);
    if (close == 0) return 0;
    const std::string_view text = TextOf(pieces, quote + 1, close);
    if (text.contains(' ') || ReadsAsOutcome(text)) return 0;
    at = PastSpace(pieces, close + 1);
    if (!PieceAt(pieces, at).Is(',')) return PieceAt(pieces, at).Is(']') ? at : 0;
  }
}

bool IsHexGroup(const Piece& piece) {
  return piece.kind == Piece::kWord && piece.text.size() <= 4 &&
         std::ranges::all_of(piece.text, [](char byte) {
           return IsDigit(byte) || (IsLetter(byte) && (byte | 0x20) <= 'f');
         });
}

// Visits the MAC or IPv6 address whose first colon is at `colon`, if any. Returns its last piece.
size_t FindColonAddress(std::span<const Piece> pieces, size_t colon, LiteralVisitor visit) {
  constexpr size_t kFewestGroups = 6;
  const size_t begin = IsHexGroup(PieceAt(pieces, colon - 1)) ? colon - 1 : colon;
  size_t end = colon;
  while (end < pieces.size() && (pieces[end].Is(':') || IsHexGroup(pieces[end]))) ++end;
  const std::string_view text = TextOf(pieces, begin, end);
  const bool follows_name = begin == colon && PieceAt(pieces, colon - 1).IsText();
  if (end - begin + 1 >= 2 * kFewestGroups ||
      (!follows_name && text.contains("::") && HasDigit(text))) {
    visit(begin + (follows_name ? 1 : 0), end - (pieces[end - 1].Is(':') ? 1 : 0), "address");
  }
  return end - 1;
}

// The brace that closes an object printed with its identity, as in "Window{4f2a main}", or else 0.
size_t FindObjectEnd(std::span<const Piece> pieces, size_t open) {
  if (!IsUpper(ByteAt(PieceAt(pieces, open - 1).text, 0)) || PieceAt(pieces, open + 1).text != "0")
    return 0;
  const size_t close = FindClosingBrace(pieces, open);
  return close != 0 && !ReadsAsOutcome(TextOf(pieces, open, close)) ? close : 0;
}

}  // namespace

void FindLiterals(std::span<const Piece> pieces, LiteralVisitor visit) {
  FindSqlLiterals(pieces, visit);
  for (size_t at = 0; at < pieces.size(); ++at) {
    const Piece& piece = pieces[at];
    if (piece.kind != Piece::kMark) continue;
    if (piece.Is(':')) {
      at = FindColonAddress(pieces, at, visit);
    } else if (const size_t end = piece.Is('[')   ? FindStringListEnd(pieces, at)
                                  : piece.Is('{') ? FindObjectEnd(pieces, at)
                                                  : 0) {
      visit(at + 1, end, "list of values");
      at = end;
    }
  }
}

}  // namespace errsift
