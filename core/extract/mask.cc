#include "core/extract/mask.h"

#include <algorithm>
#include <span>

#include "core/extract/characters.h"
#include "core/extract/lexicon.h"
#include "core/extract/literals.h"
#include "core/extract/values.h"

namespace errsift {
namespace {

bool IsHexPair(std::string_view word) {
  return word.size() <= 4 && word.size() % 2 == 0 && std::ranges::all_of(word, [](char byte) {
           return IsLetter(byte) && (byte | 0x20) <= 'f';
         });
}

bool IsHostBeforePort(std::string_view word) {
  return word == "localhost" || (word.contains('.') && std::ranges::none_of(word, IsUpper));
}

bool HasSlash(std::string_view word) { return word.contains('/') || word.contains('\\'); }

// "KiB/sec"
bool IsRate(std::string_view word) {
  const size_t slash = word.find('/');
  return slash != std::string_view::npos &&
         (ListedRoles(word.substr(0, slash)) & ListedRoles(word.substr(slash + 1)) & kUnitWord);
}

// Whether two values with only these pieces between them read as one: "1, 2" or "(1), (2)".
bool JoinsValues(std::span<const Piece> between) {
  std::string brackets;
  for (const Piece& piece : between) {
    if (piece.IsText() || brackets.size() > 4) return false;
    const bool joins = piece.kind == Piece::kSpace || IsOneOf(piece.text[0], ",;:|/-+=.#&") ||
                       piece.text == "，" || piece.text == "、";
    if (!joins) brackets += piece.text;
  }
  for (const std::string_view pair : {"", ")(", "][", "}{", "''", "\"\"", "')('", ")('", "')("}) {
    if (brackets == pair) return true;
  }
  return false;
}

// If the pieces end in the same phrase twice, drops one. The last piece is a value.
void DropRepeat(std::vector<Piece>& pieces) {
  constexpr size_t kLongestPhrase = 24;
  const auto same = [](const Piece& a, const Piece& b) { return a.text == b.text; };
  for (size_t size = 2; size <= kLongestPhrase && 2 * size <= pieces.size(); ++size) {
    const auto second = pieces.end() - static_cast<ptrdiff_t>(size);
    if (second[-1].kind == Piece::kValue &&
        std::equal(second, pieces.end(), second - static_cast<ptrdiff_t>(size), same)) {
      pieces.erase(second, pieces.end());
      return;
    }
  }
}

}  // namespace

void LineMasker::Mask(std::string_view line, std::string& out) {
  CutPieces(TrimBlanks(line), pieces_);
  FindLiterals(pieces_, [this](size_t begin, size_t end, std::string_view rule) {
    MaskPieces(begin, end, rule);
  });
  MaskFieldsAndWords();
  MaskNeighbours();
  Collapse();
  for (const Piece& piece : kept_) out += piece.text;
}

void LineMasker::MaskPieces(size_t begin, size_t end, std::string_view rule) {
  for (size_t at = begin; at < end; ++at) pieces_[at].kind = Piece::kValue;
  if (fired_ != nullptr && begin < end) fired_->insert(rule);
}

void LineMasker::MaskFieldsAndWords() {
  ColonFields colons(pieces_);
  for (size_t at = 0, kept_until = 0; at < pieces_.size(); ++at) {
    if (pieces_[at].kind == Piece::kSpace) continue;
    if (const auto field = FindKeyValue(pieces_, at, colons.Visit(at))) {
      kept_until = std::max(kept_until, MaskField(*field));
    }
    if (pieces_[at].kind != Piece::kWord || at + 1 == kept_until) continue;
    const std::string_view rule = WhyValue(pieces_[at].text);
    if (!rule.empty()) MaskPieces(at, at + 1, rule);
  }
}

// Returns the end of a true or false that must stay, as in success=false, or else 0.
size_t LineMasker::MaskField(const KeyValue& field) {
  const WordRoles key = RolesOfKey(pieces_[field.key].text);
  const std::string_view value = TextOf(pieces_, field.value_begin, field.value_end);
  const bool bare = field.value_end == field.end;
  const bool one_word = bare && field.value_end == field.value_begin + 1;
  if (value.empty() || (one_word && !(key & kOutcomeWord) && !WhyValue(value).empty())) return 0;
  if (ValueMatters(key, value)) return ListedRoles(value) & kBooleanWord ? field.value_end : 0;
  if ((key & kStateKey) && one_word && !(ListedRoles(value) & (kNullWord | kBooleanWord)) &&
      value.size() > 2 && ((RolesOfWord(value) & kVocabularyWord) || IsCompoundWord(value))) {
    return 0;
  }
  // A message that is nothing but a payload may have only its labels to go by.
  if ((key & kLabelKey) && pieces_[0].Is('{')) return 0;
  // Unspaced text runs on into the sentence, so clustering must find where the value ends.
  if (bare && pieces_[field.value_begin].kind == Piece::kUnspaced && !(key & kDataKey)) return 0;
  size_t end = one_word ? FindPhraseEnd(field) : field.value_end;
  // desc = read failed
  if (one_word && !(key & kDataKey) && pieces_[field.value_begin - 1].kind == Piece::kSpace &&
      end + 1 < pieces_.size() && pieces_[end].kind == Piece::kSpace &&
      IsLower(ByteAt(pieces_[end + 1].text, 0)) && !FindKeyValue(pieces_, end + 1, false)) {
    return 0;
  }
  // name=Ada King
  while (bare && (key & kDataKey) && StartsWithCapital(value) && end + 1 < pieces_.size() &&
         pieces_[end].text == " " && StartsWithCapital(pieces_[end + 1].text) &&
         !(RolesOfWord(pieces_[end + 1].text) & kVocabularyWord) &&
         !FindKeyValue(pieces_, end + 1, true)) {
    end += 2;
  }
  MaskPieces(field.value_begin, end, "value of a key");
  return 0;
}

// The end of a value of several words in a printed object: "Order(city=Rio de Janeiro, id=7)".
size_t LineMasker::FindPhraseEnd(const KeyValue& field) const {
  constexpr size_t kMostPieces = 12;
  const Piece before =
      PieceAt(pieces_, field.key - (PieceAt(pieces_, field.key - 1).text == " " ? 2 : 1));
  if (before.kind != Piece::kMark || !IsOneOf(before.text[0], ",({[")) return field.value_end;
  size_t end = field.value_end;
  while (end < field.value_end + kMostPieces && PieceAt(pieces_, end).text == " " &&
         PieceAt(pieces_, end + 1).kind == Piece::kWord) {
    end += 2;
  }
  const bool closed =
      IsOneOf(PieceAt(pieces_, end).text[0], ")}]") ||
      (PieceAt(pieces_, end).Is(',') && FindKeyValue(pieces_, PastSpace(pieces_, end + 1), false));
  return closed && !ReadsAsOutcome(TextOf(pieces_, field.value_end, end)) ? end : field.value_end;
}

void LineMasker::MaskNeighbours() {
  const auto absorb = [this](size_t value, ptrdiff_t step) {
    size_t at = value + step;
    const size_t first_gap = at;
    const auto is_gap = [](const Piece& piece) {
      return piece.kind == Piece::kSpace || piece.Is(',') || piece.Is(':') || piece.Is('.') ||
             piece.Is('(') || piece.Is('|');
    };
    for (int gaps = 0; gaps < 2 && at < pieces_.size() && is_gap(pieces_[at]); ++gaps) at += step;
    if (at >= pieces_.size() || pieces_[at].kind > Piece::kUnspaced) return value;
    Piece& piece = pieces_[at];
    const bool adjacent =
        at == first_gap || (at == first_gap + step && pieces_[first_gap].text == " ");
    const bool suffix = step > 0 && adjacent && !FindKeyValue(pieces_, at, false);
    if (piece.kind == Piece::kUnspaced) {
      const ListedWord word = FirstUnspacedWord(piece.text);
      if (!suffix || (word.roles & kUnitWord) == 0) return value;
      piece.text.remove_prefix(word.size);
      if (piece.text.empty()) MaskPieces(at, at + 1, "unit");
      return value;
    }
    const WordRoles roles = ListedRoles(piece.text);
    const bool capital = IsUpper(piece.text[0]);
    std::string_view rule;
    if (suffix && ((roles & kUnitWord) || IsRate(piece.text))) rule = "unit";
    if (suffix && piece.text == "per" && (ListedRoles(PieceAt(pieces_, at + 2).text) & kUnitWord))
      rule = "unit";
    // "C:\Program Files\app"
    if (suffix && capital && HasSlash(piece.text) && HasSlash(pieces_[value].text)) rule = "path";
    if ((suffix || (step > 0 && capital && pieces_[at - 1].Is('('))) && (roles & kZoneWord))
      rule = "date";
    if (capital && (roles & kCalendarWord)) rule = "date";
    if ((roles & kNullWord) && at != first_gap && IsOneOf(pieces_[first_gap].text[0], ",|"))
      rule = "list of values";
    if (at == first_gap + step && pieces_[first_gap].Is(':') &&
        (IsHexPair(piece.text) || (step < 0 && IsHostBeforePort(piece.text)))) {
      rule = "address";
    }
    if (rule.empty()) return value;
    MaskPieces(at, at + 1, rule);
    return at;
  };
  for (size_t at = 0; at < pieces_.size(); ++at) {
    if (pieces_[at].kind != Piece::kValue) continue;
    for (size_t from = at, to; (to = absorb(from, -1)) != from;) from = to;
    absorb(at, 1);
    // The padding of base64.
    size_t end = at + 1;
    while (end < pieces_.size() && pieces_[end].Is('=')) ++end;
    if (end == pieces_.size() || !pieces_[end].IsText()) MaskPieces(at + 1, end, "digit");
  }
}

void LineMasker::Collapse() {
  constexpr size_t kLongestJoint = 6;
  kept_.clear();
  for (Piece piece : pieces_) {
    if (piece.kind == Piece::kSpace) piece.text = " ";
    if (piece.kind != Piece::kValue) {
      kept_.push_back(piece);
      continue;
    }
    size_t joint = 0;
    while (joint < std::min(kept_.size(), kLongestJoint) && !kept_.rbegin()[joint].IsText())
      ++joint;
    if (joint < kept_.size() && kept_.rbegin()[joint].kind == Piece::kValue &&
        JoinsValues(std::span(kept_).last(joint))) {
      kept_.resize(kept_.size() - joint);
    } else {
      kept_.push_back({kMask, Piece::kValue});
      DropRepeat(kept_);
    }
  }
}

}  // namespace errsift
