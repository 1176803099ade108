#include "core/extract/pieces.h"

#include <utility>

#include "core/extract/characters.h"
#include "core/extract/lexicon.h"

namespace errsift {
namespace {

constexpr std::string_view kRedactedValue = "<redacted>";

// How many pieces ahead a closing mark is looked for, which keeps the time linear.
constexpr size_t kLongestEnclosure = 256;

// The size of the character at `at` if it belongs to the script, or else 0.
size_t SizeIn(Script script, std::string_view text, size_t at) {
  const char byte = ByteAt(text, at);
  if (IsAscii(byte))
    return script == Script::kSpaced && (IsAlnum(byte) || byte == '_' || byte == '*');
  const Character character = FirstCharacter(text.substr(at));
  return ScriptOf(character.code) == script ? character.size : 0;
}

size_t SkipScript(Script script, std::string_view text, size_t at) {
  while (const size_t size = SizeIn(script, text, at)) at += size;
  return at;
}

// The end of a URL or an absolute path, which may hold almost any punctuation.
size_t LocatorEnd(std::string_view text, size_t at, bool url) {
  const size_t start = at;
  int brackets = 0;
  while (at < text.size()) {
    const char byte = text[at];
    if (!IsAscii(byte)) {
      const bool names_part = IsOneOf(text[at - 1], "/\\=");
      const size_t end = SkipScript(Script::kSpaced, text,
                                    names_part ? SkipScript(Script::kUnspaced, text, at) : at);
      if (end == at) break;
      at = end;
    } else if (text.substr(at).starts_with(kRedactedValue)) {
      at += kRedactedValue.size();
    } else {
      brackets += IsOneOf(byte, "([") - IsOneOf(byte, ")]");
      url |= byte == '?';
      if (IsBlank(byte) || brackets < 0 || IsOneOf(byte, "\"'`<>{}|")) break;
      if (!url && IsOneOf(byte, ",;")) break;
      ++at;
    }
  }
  while (at > start && IsOneOf(text[at - 1], ".,:;!?")) --at;
  return at;
}

// The end of the word at the start of the text, or 0 if there is none.
size_t WordEnd(std::string_view text) {
  size_t end = 0;
  while (IsAlnum(ByteAt(text, end))) ++end;
  if (end > 0 && IsOneOf(ByteAt(text, end), " ,=()")) return end;
  end = 0;
  for (size_t at = 0;;) {
    size_t next = at;
    while (next - at < 3 && IsOneOf(ByteAt(text, next), "-+./\\@%~$#!^")) ++next;
    if (next == at && at > 0 && ByteAt(text, at) == '\'' && IsLetter(text[at - 1])) ++next;
    const std::string_view joint = text.substr(at, next - at);
    if (at == 0 && joint.ends_with('/') && SizeIn(Script::kSpaced, text, next) > 0) {
      return LocatorEnd(text, next, false);
    }
    const bool ellipsis = joint.size() > 1 && joint.contains("..") && !joint.contains('/');
    const size_t part_end = ellipsis ? next : SkipScript(Script::kSpaced, text, next);
    if (part_end == next) break;
    end = at = part_end;
  }
  if (end == 0) return 0;
  const std::string_view rest = text.substr(end);
  if (rest.starts_with("://")) return LocatorEnd(text, end + 3, true);
  if (end == 1 && (rest.starts_with(":\\") || rest.starts_with(":/")))
    return LocatorEnd(text, 3, false);
  if (rest.starts_with('?') && IsAlnum(ByteAt(rest, 1))) {
    const std::string_view word = text.substr(0, end);
    if (word.contains('/') || HasDigit(word)) return LocatorEnd(text, end, true);
  }
  return end + (IsOneOf(ByteAt(rest, 0), "/%+-") && ByteAt(rest, 1) != '>' ? 1 : 0);
}

Piece FirstPiece(std::string_view text) {
  size_t size = 0;
  while (size < text.size() && IsBlank(text[size])) ++size;
  if (size > 0) return {text.substr(0, size), Piece::kSpace};
  if (text[0] == '<') {
    for (const std::string_view value : {kMask, kRedactedValue}) {
      if (text.starts_with(value)) return {text.substr(0, value.size()), Piece::kValue};
    }
  }
  if (size = WordEnd(text); size > 0) return {text.substr(0, size), Piece::kWord};
  if (size = SkipScript(Script::kUnspaced, text, 0); size > 0)
    return {text.substr(0, size), Piece::kUnspaced};
  const Character mark = FirstCharacter(text);
  const bool space = mark.code == 0xA0 || mark.code == 0x202F || mark.code == 0x3000;
  return {text.substr(0, mark.size), space ? Piece::kSpace : Piece::kMark};
}

size_t FindMark(std::span<const Piece> pieces, size_t from, std::string_view mark) {
  for (size_t at = from; at < std::min(pieces.size(), from + kLongestEnclosure); ++at) {
    if (pieces[at].text == mark) return at;
  }
  return 0;
}

// The size of the outcome that ends "job.7.timeout" or "/var/db:locked", or 0.
size_t TrailingOutcomeSize(std::string_view word) {
  size_t begin = word.size();
  while (IsLetter(ByteAt(word, begin - 1)) || ByteAt(word, begin - 1) == '_') --begin;
  if (begin < 2 || begin == word.size() || !IsOneOf(word[begin - 1], ",;:.")) return 0;
  const std::string_view tail = word.substr(begin);
  if (word[begin - 1] == '.' && (!HasDigit(word) || word.contains('/') || !IsLower(tail[0]) ||
                                 (ListedRoles(tail) & kNameEnding))) {
    return 0;
  }
  return SpellsOutcome(tail) ? tail.size() : 0;
}

// The end of the fields from `at` on, if each is "key: word" and there are three, or else 0.
size_t FindColonListEnd(std::span<const Piece> pieces, size_t at) {
  size_t count = 0;
  size_t end = 0;
  while (PieceAt(pieces, at + 1).Is(':')) {
    const auto field = FindKeyValue(pieces, at, true);
    if (!field) break;
    const bool more = PieceAt(pieces, field->end).Is(',');
    if (!more && PieceAt(pieces, PastSpace(pieces, field->end)).IsText()) break;
    ++count;
    end = field->end;
    if (!more) break;
    at = PastSpace(pieces, end + 1);
  }
  return count >= 3 ? end : 0;
}

}  // namespace

std::string_view TagsOf(std::string_view template_text) {
  std::string_view rest = template_text;
  while (rest.ends_with(kTagClose)) {
    const size_t open = rest.rfind(kTagOpen);
    if (ByteAt(rest, open - 1) != ' ') break;
    rest = rest.substr(0, open - 1);
  }
  return template_text.substr(rest.size());
}

void CutPieces(std::string_view line, std::vector<Piece>& pieces) {
  pieces.clear();
  while (!line.empty()) {
    const Piece piece = FirstPiece(line);
    line.remove_prefix(piece.text.size());
    if (const size_t size = piece.kind == Piece::kWord ? TrailingOutcomeSize(piece.text) : 0) {
      const size_t joint = piece.text.size() - size - 1;
      pieces.push_back({piece.text.substr(0, joint), Piece::kWord});
      pieces.push_back({piece.text.substr(joint, 1), Piece::kMark});
      pieces.push_back({piece.text.substr(joint + 1), Piece::kWord});
    } else {
      pieces.push_back(piece);
    }
  }
}

std::string_view TextOf(std::span<const Piece> pieces, size_t begin, size_t end) {
  if (begin == end) return begin < pieces.size() ? pieces[begin].text.substr(0, 0) : "";
  const std::string_view last = pieces[end - 1].text;
  return {pieces[begin].text.data(), last.data() + last.size()};
}

size_t FindClosingQuote(std::span<const Piece> pieces, size_t open) {
  static constexpr std::pair<std::string_view, std::string_view> kQuotes[] = {
      {"\"", "\""}, {"'", "'"}, {"`", "`"},   {"“", "”"},   {"‘", "’"},
      {"„", "“"},   {"«", "»"}, {"「", "」"}, {"『", "』"}, {"《", "》"}};
  const Piece mark = PieceAt(pieces, open);
  if (mark.kind != Piece::kMark || (IsAscii(mark.text[0]) && !IsOneOf(mark.text[0], "\"'`")))
    return 0;
  if (IsAscii(mark.text[0]) && PieceAt(pieces, open - 1).kind == Piece::kWord) return 0;
  for (const auto& [opening, closing] : kQuotes) {
    if (mark.text != opening) continue;
    size_t close = FindMark(pieces, open + 1, closing);
    // SQL doubles a quote to escape it.
    while (close != 0 && closing == "'" && PieceAt(pieces, close + 1).Is('\'')) {
      close = close - open < kLongestEnclosure ? FindMark(pieces, close + 2, closing) : 0;
    }
    return close;
  }
  return 0;
}

size_t FindClosingBrace(std::span<const Piece> pieces, size_t open) {
  int depth = 0;
  for (size_t at = open; at < std::min(pieces.size(), open + kLongestEnclosure); ++at) {
    depth += pieces[at].Is('{') - pieces[at].Is('}');
    if (depth == 0) return at;
  }
  return 0;
}

bool ColonFields::Visit(size_t at) {
  const Piece& piece = pieces_[at];
  if (piece.kind == Piece::kMark) {
    braces_ = std::max(0, braces_ + piece.Is('{') - piece.Is('}'));
    in_map_ = piece.Is('[') ? PieceAt(pieces_, at - 1).text == "map" : in_map_ && !piece.Is(']');
  } else if (at >= list_end_ && PieceAt(pieces_, at + 1).Is(':')) {
    // In "failed: nonce, a: 1, b: 2" the first colon ends a sentence.
    if (PieceAt(pieces_, PastSpace(pieces_, at + 2)).kind != Piece::kSpace &&
        (RolesOfWord(piece.text) & (kOutcomeWord | kReasonKey)) != kOutcomeWord)
      list_end_ = FindColonListEnd(pieces_, at);
  }
  return braces_ > 0 || in_map_ || at < list_end_;
}

std::optional<KeyValue> FindKeyValue(std::span<const Piece> pieces, size_t at, bool colon_assigns) {
  const auto piece = [pieces](size_t index) { return PieceAt(pieces, index); };
  const bool quoted = piece(at).Is('"') || piece(at).Is('\'');
  const size_t key = at + (quoted ? 1 : 0);
  if (piece(key).kind != Piece::kWord || (quoted && piece(key + 1).text != piece(at).text)) {
    return std::nullopt;
  }
  const size_t sign = PastSpace(pieces, key + (quoted ? 2 : 1));
  if (!piece(sign).Is('=') && !(colon_assigns && piece(sign).Is(':'))) return std::nullopt;
  const size_t after_sign = sign + (piece(sign + 1).Is('>') ? 2 : 1);
  const size_t value = PastSpace(pieces, after_sign);
  if (value == pieces.size() || IsOneOf(piece(value).text[0], ",;&|") ||
      (value > after_sign && piece(value + 1).Is('='))) {
    return KeyValue{key, after_sign, after_sign, after_sign};
  }
  size_t close = FindClosingQuote(pieces, value);
  if (piece(value).Is('[')) close = FindMark(pieces, value + 1, "]");
  if (piece(value).Is('<') && piece(value + 2).Is('>')) close = value + 2;
  if (close != 0) return KeyValue{key, value + 1, close, close + 1};
  if (!piece(value).IsText()) return std::nullopt;
  if (piece(value + 1).Is('{')) {
    close = FindClosingBrace(pieces, value + 1);
    return close == 0 ? std::nullopt : std::optional(KeyValue{key, value, close + 1, close + 1});
  }
  return KeyValue{key, value, value + 1, value + 1};
}

}  // namespace errsift
