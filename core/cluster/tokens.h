// Reads a template as clustering sees it: its prose as a sequence of tokens, and the keys of its
// masked fields as a set. Punctuation does not count.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/extract/lexicon.h"
#include "core/extract/pieces.h"
#include "core/extract/rules.h"

namespace errsift {

// A place becomes a slot when the evidence of the distinct tokens seen there adds up to this.
inline constexpr int kEvidenceForSlot = 24;
enum Evidence : uint8_t {
  kOneOfEight = 3,  // could be a cause, or a word of a language without a word list
  kOneOfSix = 4,
  kOneOfFive = 5,
  kOneOfFour = 6,  // an unlisted word among listed ones
  kOneOfTwo = 12,  // in quotes, after "user", before "さん"
  kMaskEvidence = kEvidenceForSlot - kOneOfFive,
};

// The longest name in unspaced text, in characters.
inline constexpr size_t kLongestUnspacedName = 4;

struct Token {
  enum Kind : uint8_t {
    kMasked,
    kName,   // not in the word lists, so perhaps a value
    kWord,   // a value only where most of its siblings are names
    kFixed,  // never a value: an outcome, a reason, a stack frame
  };
  static constexpr uint64_t kMaskHash = 0x6D61736B6D61736B;

  uint64_t hash;
  uint16_t begin;  // in the template
  uint16_t end;
  Kind kind;
  uint8_t evidence = 0;
  bool after_noun : 1 = false;  // where a name is expected
  bool character : 1 = false;   // one character of unspaced text
  bool surname : 1 = false;
  bool capital : 1 = false;

  std::string_view In(std::string_view text) const { return text.substr(begin, end - begin); }
};

// Order matters.
constexpr uint64_t MixHash(uint64_t hash, uint64_t more) {
  hash = (hash ^ hash >> 29) * 0x9E3779B97F4A7C15 + more;
  return (hash ^ hash >> 32) * 0xD6E8FEB86659FD93;
}

uint64_t HashTokens(std::span<const Token> tokens);

// For one thread. What it returns stays valid until the next Read.
class TemplateReader {
 public:
  // The rules, if any, must outlive it.
  explicit TemplateReader(const Rules* rules) : rules_(rules) {}

  void Read(std::string_view text);

  // No two masks are adjacent. Fields that kept their value come last, in a fixed order.
  std::span<const Token> tokens() const { return tokens_; }

  // Distinct, and sorted by hash.
  std::span<const Token> keys() const { return keys_; }

 private:
  struct KeptField {
    uint64_t hash;
    size_t begin;  // in kept_
    size_t end;
  };

  void ReadPieces(size_t begin, size_t end, bool with_fields);
  bool IsColonField(size_t at) const;
  size_t ReadField(size_t at, bool colon_assigns);
  size_t ReadMark(size_t at, size_t end);
  size_t ReadQuote(size_t open, size_t close);
  size_t ReadWord(size_t at, size_t end);
  bool JoinsTwoValues(size_t at) const;
  bool IsCauseOrVerb(size_t at) const;
  size_t FindNameEnd(size_t at, size_t end) const;
  void ReadUnspaced(std::string_view text);
  Token MakeToken(std::string_view text, Token::Kind kind) const;
  void Add(Token token, WordRoles roles);
  void AddName(std::string_view text, Evidence evidence);
  void WeakenForeignNames();
  bool HasFixedFormat() const;

  const Rules* rules_;
  std::string_view text_;
  std::vector<Piece> pieces_;
  std::vector<Token> tokens_;
  std::vector<Token> keys_;
  std::vector<Token> kept_;
  std::vector<KeptField> kept_fields_;
  WordRoles last_roles_ = 0;
  WordRoles roles_before_last_ = 0;
  bool after_colon_ = false;
  bool in_cause_ = false;  // past the colon after an outcome
};

}  // namespace errsift
