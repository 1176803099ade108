#include "core/cluster/tokens.h"

#include <algorithm>
#include <string>
#include <utility>

#include "core/base/text.h"
#include "core/extract/characters.h"
#include "core/extract/sorted.h"

namespace errsift {
namespace {

constexpr WordRoles kNeverValue = kOutcomeWord | kOppositeWord;

// "Ada" and "Jean-Luc", but not "HTTP" or "NameNode".
bool IsTitleCase(const Piece& piece) {
  const std::string_view word = piece.text;
  if (piece.kind != Piece::kWord || !StartsWithCapital(word)) return false;
  for (size_t at = 3; at < word.size(); ++at) {
    if ((IsUpper(word[at]) && IsLetter(word[at - 1])) || IsOneOf(word[at], "._")) return false;
  }
  return word.size() == 1 || !IsUpper(word[1]);
}

bool IsCommon(const Piece& piece) {
  return piece.kind != Piece::kUnspaced &&
         (piece.kind != Piece::kWord || (RolesOfWord(piece.text) & kVocabularyWord));
}

// "default/frontend" and "mail.acme.shop" name things although their parts are common words.
bool IsQualifiedName(std::string_view word) {
  if (const size_t slash = word.find('/'); slash != std::string_view::npos) {
    return slash > 2 &&
           !((RolesOfWord(word.substr(0, slash)) | RolesOfWord(word.substr(slash + 1))) &
             kNeverValue);
  }
  return std::ranges::count(word, '.') >= 2 && std::ranges::none_of(word, IsUpper);
}

// Three syllables that start with a surname.
bool IsKoreanName(std::string_view word) {
  constexpr size_t kSyllableBytes = 3;
  return word.size() == 3 * kSyllableBytes &&
         (ListedRoles(word.substr(0, kSyllableBytes)) & kSurname);
}

bool IsKatakana(char32_t code) { return code >= 0x30A1 && code <= 0x30FF; }

// Korean writes a name and its honorific as one word.
bool HasHonorific(std::string_view word) {
  while (!word.empty() && !IsAscii(word[0])) {
    word.remove_prefix(FirstCharacter(word).size);
    if (!word.empty() && (FirstUnspacedWord(word).roles & kHonorific)) return true;
  }
  return false;
}

bool IntroducesSpeech(std::string_view word) {
  return word.ends_with("ed") || word == "said" || word == "with" || word == "got" || word == kMask;
}

// "3 retries" is "1 retry".
uint64_t HashSingular(std::string_view word) {
  if (word.ends_with("ies")) return StableHash(std::string(word.substr(0, word.size() - 3)) + 'y');
  for (const std::string_view ending : {"ches", "shes", "sses", "xes"}) {
    if (word.ends_with(ending) && word != "caches")
      return StableHash(word.substr(0, word.size() - 2));
  }
  if (word.ends_with("ss")) return StableHash(word);
  return StableHash(word.substr(0, word.size() - (word.size() > 3 && word.ends_with('s') ? 1 : 0)));
}

}  // namespace

uint64_t HashTokens(std::span<const Token> tokens) {
  uint64_t hash = 0;
  for (const Token& token : tokens) hash = MixHash(hash, token.hash);
  return hash;
}

void TemplateReader::Read(std::string_view text) {
  text_ = text;
  tokens_.clear();
  keys_.clear();
  kept_.clear();
  kept_fields_.clear();
  last_roles_ = roles_before_last_ = 0;
  after_colon_ = in_cause_ = false;
  if (text.size() > UINT16_MAX) {
    tokens_.push_back({StableHash(text), 0, 0, Token::kFixed});
    return;
  }
  CutPieces(text, pieces_);
  ReadPieces(0, pieces_.size(), !HasFixedFormat());
  std::ranges::stable_sort(kept_fields_, {}, &KeptField::hash);
  for (const KeptField& field : kept_fields_) {
    for (size_t at = field.begin; at < field.end; ++at) tokens_.push_back(kept_[at]);
  }
  std::ranges::sort(keys_, {}, &Token::hash);
  DropRepeatedKeys(keys_, &Token::hash);
  WeakenForeignNames();
}

// A message that prints even its empty fields, as in "a= b= c=1", comes from a format string and
// not from a map. Its keys are not optional: other keys mean another statement.
bool TemplateReader::HasFixedFormat() const {
  if (!text_.contains("= ")) return false;
  int empty_fields = 0;
  for (size_t at = 0; at < pieces_.size(); ++at) {
    const auto field = FindKeyValue(pieces_, at, false);
    empty_fields += field && field->value_begin == field->end;
  }
  return empty_fields >= 2;
}

void TemplateReader::ReadPieces(size_t begin, size_t end, bool with_fields) {
  ColonFields colons(pieces_);
  for (size_t at = begin; at < end;) {
    const Piece& piece = pieces_[at];
    if (piece.kind == Piece::kSpace) {
      ++at;
    } else if (const size_t field_end = with_fields ? ReadField(at, colons.Visit(at)) : 0) {
      at = field_end;
    } else if (piece.kind == Piece::kWord) {
      at = ReadWord(at, end);
    } else if (piece.kind == Piece::kMark) {
      at = ReadMark(at, end);
    } else {
      // The mask that ends a payload stands for its other fields, if there are any.
      const bool rest_of_payload =
          at > 0 && pieces_[at - 1].Is(',') && at + 1 < end && pieces_[at + 1].Is('}');
      if (piece.kind == Piece::kUnspaced) ReadUnspaced(piece.text);
      if (piece.kind == Piece::kValue && !rest_of_payload)
        Add(MakeToken(piece.text, Token::kMasked), 0);
      ++at;
    }
  }
}

// "id:<*>" and ", client: <*>" are fields, but "cannot open: <*>" is prose.
bool TemplateReader::IsColonField(size_t at) const {
  if (at + 2 >= pieces_.size() || !pieces_[at + 1].Is(':')) return false;
  const bool in_list = at >= 2 && pieces_[at - 2].Is(',');
  const auto field = FindKeyValue(pieces_, at, true);
  return field && (in_list || pieces_[at + 2].kind == Piece::kValue) &&
         TextOf(pieces_, field->value_begin, field->value_end) == kMask &&
         (RolesOfWord(pieces_[at].text) & kNeverValue) == 0;
}

// Returns where the field at `at` ends, or 0 if there is none.
size_t TemplateReader::ReadField(size_t at, bool colon_assigns) {
  const auto field = FindKeyValue(pieces_, at, colon_assigns || IsColonField(at));
  if (!field) return 0;
  const std::string_view key = pieces_[field->key].text;
  const std::string_view value = TextOf(pieces_, field->value_begin, field->value_end);
  if (value.empty() || value == kMask) {
    if (rules_ == nullptr || !rules_->IsStopWord(key))
      keys_.push_back(MakeToken(key, Token::kWord));
    last_roles_ = 0;
    return field->end;
  }
  const size_t first = tokens_.size();
  Add(MakeToken(key, Token::kFixed), RolesOfKey(key) & kReasonKey);
  ReadPieces(field->value_begin, field->value_end, false);
  if (tokens_.size() == first + 2 && tokens_.back().kind != Token::kMasked)
    tokens_.back().kind = Token::kFixed;
  const auto moved = std::span(tokens_).subspan(first);
  kept_fields_.push_back({StableHash(key), kept_.size(), kept_.size() + moved.size()});
  kept_.append_range(moved);
  tokens_.resize(first);
  last_roles_ = 0;
  return field->end;
}

size_t TemplateReader::ReadMark(size_t at, size_t end) {
  const std::string_view mark = pieces_[at].text;
  const std::string_view rest = text_.substr(mark.data() - text_.data());
  const auto add_until = [&](size_t size) {
    const std::string_view fixed = rest.substr(0, size);
    Add(MakeToken(fixed, Token::kFixed), 0);
    while (at < end && pieces_[at].text.data() < fixed.data() + fixed.size()) ++at;
    return at;
  };
  if (rest.starts_with(kFrameStart.substr(1)))
    return add_until(rest.find(' ', kFrameStart.size() - 1));
  if (mark == kTagOpen) return add_until(rest.find(kTagClose));
  if (rest.starts_with("{}") || rest.starts_with("[]"))
    Add(MakeToken(rest.substr(0, 2), Token::kMasked), 0);
  if (rest.starts_with("< ") || rest.starts_with("!=") ||
      (rest.starts_with("> ") && at > 0 && pieces_[at - 1].kind == Piece::kSpace)) {
    return add_until(1);
  }
  if (const size_t close = FindClosingQuote(pieces_, at); close != 0 && close < end)
    return ReadQuote(at, close);
  if (mark == ":" || mark == "：") {
    after_colon_ = true;
    in_cause_ |= (last_roles_ & kOutcomeWord) != 0;
  } else if (!IsOneOf(mark[0], "=[(<")) {
    last_roles_ = 0;
  }
  return at + 1;
}

// Quoted text is one name, unless it is what someone said went wrong.
size_t TemplateReader::ReadQuote(size_t open, size_t close) {
  const std::string_view quoted = TextOf(pieces_, open + 1, close);
  const bool several_words = quoted.contains(' ') || pieces_[open + 1].kind == Piece::kUnspaced;
  const bool after_noun = (last_roles_ & (kValueNoun | kDataKey)) != 0;
  const bool reported =
      !after_noun && (after_colon_ || (last_roles_ & (kReasonKey | kStatusKey)) ||
                      tokens_.empty() || IntroducesSpeech(tokens_.back().In(text_)));
  const bool outcome =
      ReadsAsOutcome(quoted) || (!several_words && (RolesOfWord(quoted) & kOppositeWord));
  const bool title =
      !reported && (several_words ? StartsWithCapital(quoted)
                                  : IsTitleCase(pieces_[open + 1]) && !ReadsAsOutcome(quoted));
  // Such a phrase may be a search or a caption, which the slot it stands in will show.
  const bool phrase =
      several_words && !reported && !(last_roles_ & kLabelKey) &&
      (after_noun ||
       std::ranges::all_of(std::span(pieces_).subspan(open + 1, close - open - 1), IsCommon));
  if (quoted.empty()) {
    Add(MakeToken(quoted, Token::kMasked), 0);
  } else if (quoted == kMask || (outcome && !title && !phrase) || (several_words && reported) ||
             (last_roles_ & kReasonKey && !(last_roles_ & kOutcomeWord))) {
    ReadPieces(open + 1, close, false);
  } else if (outcome) {
    Add(MakeToken(quoted, Token::kWord), 0);
  } else {
    AddName(quoted, several_words && !title ? kOneOfFour : kOneOfTwo);
  }
  return close + 1;
}

// The end of a name of several words, such as "Ada de la Rue", that starts at `at`, or else at + 1.
size_t TemplateReader::FindNameEnd(size_t at, size_t end) const {
  constexpr size_t kMostPieces = 11;
  const auto has_role = [this](size_t index, WordRoles roles) {
    return (RolesOfWord(pieces_[index].text) & roles) != 0;
  };
  const auto in_name = [&](size_t index) {
    return IsTitleCase(pieces_[index]) && !has_role(index, kOutcomeWord);
  };
  size_t name_end = at + 1;
  if (!in_name(at) || has_role(at, kValueNoun)) return name_end;
  for (size_t next = at + 2;
       next < std::min(end, at + kMostPieces) && pieces_[next - 1].text == " "; next += 2) {
    if (in_name(next) && !FindKeyValue(pieces_, next, false)) {
      name_end = next + 1;
      if (has_role(next, kValueNoun)) break;
    } else if ((ListedRoles(pieces_[next].text) & kNameParticle) == 0) {
      break;
    }
  }
  return name_end;
}

// "3 May at 10:00" and "1 min and 5 s" are one value each.
bool TemplateReader::JoinsTwoValues(size_t at) const {
  const std::string_view word = pieces_[at].text;
  return (word == "at" || word == "of" || word == "and") &&
         PieceAt(pieces_, at - 2).kind == Piece::kValue &&
         PieceAt(pieces_, at + 2).kind == Piece::kValue;
}

// What follows "cannot", "failed to" or "due to" is no name, whether or not it is listed.
bool TemplateReader::IsCauseOrVerb(size_t at) const {
  if (!IsLower(pieces_[at].text[0]) || PieceAt(pieces_, at - 1).kind != Piece::kSpace) return false;
  if ((last_roles_ & kModalWord) && !(last_roles_ & kLabelKey)) return true;  // not "failed" alone
  const std::string_view earlier = PieceAt(pieces_, at - 4).text;
  return (last_roles_ & kPreposition) &&
         (earlier == "due" || earlier == "because" ||
          ((roles_before_last_ & kModalWord) && PieceAt(pieces_, at - 2).text == "to"));
}

size_t TemplateReader::ReadWord(size_t at, size_t end) {
  const std::string_view word = pieces_[at].text;
  if ((rules_ != nullptr && rules_->IsStopWord(word)) || JoinsTwoValues(at)) return at + 1;
  if (at == 0 && end > 2 && word == "at" && text_.contains(kLineBreak) &&
      pieces_[2].kind == Piece::kWord) {
    Add(MakeToken(TextOf(pieces_, 0, 3), Token::kFixed), 0);  // a trace that starts with a frame
    return 3;
  }
  WordRoles roles = RolesOfWord(word);
  if ((rules_ != nullptr && rules_->IsKeptWord(word)) || word[0] == '*') roles |= kOutcomeWord;
  if (!(roles & kVocabularyWord) && IsAscii(word[0]) &&
      (IsCauseOrVerb(at) || (!(last_roles_ & kValueNoun) && IsCompoundWord(word))))
    roles |= kVocabularyWord;
  // A value, where a sibling has one.
  if ((roles & kNullWord) || (!(roles & kNeverValue) && IsQualifiedName(word))) roles = 0;
  const bool starts_sentence =
      last_roles_ == 0 && (tokens_.empty() || tokens_.back().kind != Token::kMasked);
  const size_t name_end =
      starts_sentence && (roles & kVocabularyWord) ? at + 1 : FindNameEnd(at, end);
  if (name_end > at + 1) {
    const std::string_view name = TextOf(pieces_, at, name_end);
    const WordRoles last = RolesOfWord(pieces_[name_end - 1].text);
    if ((last & kVocabularyWord) == 0 || (last_roles_ & kValueNoun && !(last & kOppositeWord))) {
      AddName(name, kOneOfFour);
    } else {
      Add(MakeToken(name, last & kOppositeWord ? Token::kFixed : Token::kWord), last);
    }
    return name_end;
  }
  const bool joined = word.find_first_of("_-.") != std::string_view::npos;
  const bool constant = word.contains('_') && std::ranges::none_of(word, IsLower);
  if (!(roles & kNeverValue) && !constant &&
      (!(roles & kVocabularyWord) || (joined && (last_roles_ & kValueNoun)))) {
    const bool foreign = !IsAscii(word[0]);
    AddName(word, HasHonorific(word)               ? kOneOfTwo
                  : !foreign || IsKoreanName(word) ? kOneOfFour
                  : StartsWithCapital(word)        ? kOneOfFive
                  : FirstCharacter(word).size > 2  ? kOneOfSix
                                                   : kOneOfEight);
    last_roles_ = roles;
    return at + 1;
  }
  Token token = MakeToken(word, roles & kNeverValue ? Token::kFixed : Token::kWord);
  if (!tokens_.empty() && tokens_.back().kind == Token::kMasked) token.hash = HashSingular(word);
  const bool before_process_id =
      PieceAt(pieces_, at + 1).Is('[') && PieceAt(pieces_, at + 2).kind == Piece::kValue;
  if (((last_roles_ & kValueNoun) && (roles_before_last_ & kPreposition)) ||
      (before_process_id && tokens_.empty()))
    token.evidence = kOneOfFour;
  Add(token, roles);
  return at + 1;
}

void TemplateReader::ReadUnspaced(std::string_view text) {
  constexpr size_t kLongestFullName = 7;
  size_t unlisted = 0;  // characters since the last listed word
  const auto end_stretch = [&](WordRoles next_roles) {
    const size_t size = std::exchange(unlisted, 0);
    if (size == 0 || size > kLongestFullName || !(next_roles & kHonorific)) return;
    Token& first = tokens_[tokens_.size() - size];

    first.end = tokens_.back().end;
    first.hash = StableHash(first.In(text_));
    first.character = false;
    first.evidence = kOneOfTwo;
    tokens_.resize(tokens_.size() - size + 1);
  };
  while (!text.empty()) {
    ListedWord word = FirstUnspacedWord(text);
    const Character character = FirstCharacter(text);
    if (word.roles & (kVocabularyWord | kHonorific)) {
      end_stretch(word.roles);
      Token token = MakeToken(text.substr(0, word.size),
                              word.roles & kNeverValue ? Token::kFixed : Token::kWord);
      token.character = word.size == character.size;
      Add(token, word.roles);
    } else if (IsKatakana(character.code)) {
      end_stretch(0);
      for (word.size = 0;
           word.size < text.size() && IsKatakana(FirstCharacter(text.substr(word.size)).code);) {
        word.size += character.size;
      }
      AddName(text.substr(0, word.size), kOneOfFive);
    } else {
      word.size = character.size;
      Token token = MakeToken(text.substr(0, word.size), Token::kName);
      token.evidence = last_roles_ & kValueNoun ? kOneOfFour : in_cause_ ? kOneOfEight : kOneOfFive;
      token.character = true;
      token.surname = (word.roles & kSurname) != 0;
      Add(token, 0);
      ++unlisted;
    }
    text.remove_prefix(word.size);
  }
  end_stretch(0);
}

Token TemplateReader::MakeToken(std::string_view text, Token::Kind kind) const {
  const auto begin = static_cast<uint16_t>(text.data() - text_.data());
  return {kind == Token::kMasked ? Token::kMaskHash : StableHash(text), begin,
          static_cast<uint16_t>(begin + text.size()), kind};
}

void TemplateReader::Add(Token token, WordRoles roles) {
  token.after_noun = (last_roles_ & kValueNoun) != 0;
  token.capital = StartsWithCapital(token.In(text_));
  roles_before_last_ = std::exchange(last_roles_, roles);
  after_colon_ = false;
  if (token.kind == Token::kMasked && !tokens_.empty() && tokens_.back().kind == Token::kMasked)
    return;
  tokens_.push_back(token);
}

void TemplateReader::AddName(std::string_view text, Evidence evidence) {
  Token token = MakeToken(text, Token::kName);
  token.evidence = evidence;
  if ((last_roles_ & kValueNoun) && evidence >= kOneOfFive &&
      !(evidence == kOneOfFive && !StartsWithCapital(text))) {
    token.evidence = kOneOfTwo;
  } else if ((last_roles_ & kValueNoun) && evidence >= kOneOfSix) {
    token.evidence = kOneOfFour;
  } else if (evidence != kOneOfTwo &&
             (last_roles_ & kReasonKey ||
              ((after_colon_ || ByteAt(text_, token.begin - size_t{1}) == '(') &&
               (last_roles_ & kOutcomeWord)))) {
    token.evidence = kOneOfEight;
  }
  Add(token, 0);
}

// In a language without a word list, being unlisted says little.
void TemplateReader::WeakenForeignNames() {
  const auto is_plain_name = [](const Token& token) {
    return token.kind == Token::kName && !token.character && token.evidence < kOneOfTwo;
  };
  const auto names = std::ranges::count_if(tokens_, is_plain_name);
  const auto words =
      std::ranges::count_if(tokens_, [](const Token& token) { return token.kind >= Token::kWord; });
  if (names < 3 || names < words) return;
  for (Token& token : tokens_) {
    if (!is_plain_name(token) || token.evidence != kOneOfFour || token.after_noun) continue;
    token.evidence = StartsWithCapital(token.In(text_)) ? kOneOfFive : kOneOfEight;
  }
}

}  // namespace errsift
