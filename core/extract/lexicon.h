// What the built-in word lists of config/ say about a word. Case never matters.
// The lists are read on first use. All functions are safe on any thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace errsift {

// One bit per section of config/grouping-words.txt, which explains each.
using WordRoles = uint32_t;
enum WordRole : WordRoles {
  kOutcomeWord = 1 << 0,
  kOppositeWord = 1 << 1,
  kAuxiliaryWord = 1 << 2,
  kValueNoun = 1 << 3,
  kPreposition = 1 << 4,
  kReasonKey = 1 << 5,
  kLabelKey = 1 << 6,
  kVocabularyWord = 1 << 7,  // words of all the roles above have this one too
  kHonorific = 1 << 8,
  kSurname = 1 << 9,
  kNameParticle = 1 << 10,
  kDataKey = 1 << 11,
  kCodeKey = 1 << 12,
  kStatusKey = 1 << 13,
  kOtherCodeWord = 1 << 14,
  kUnitWord = 1 << 15,
  kCalendarWord = 1 << 16,
  kZoneWord = 1 << 17,
  kNameEnding = 1 << 18,
  kBooleanWord = 1 << 19,
  kNullWord = 1 << 20,
  kGeneratedPart = 1 << 21,
  kStateKey = 1 << 22,
  kRemarkKey = 1 << 23,
  kSettingWord = 1 << 24,
  kModalWord = 1 << 25,
};

// The roles of exactly this word.
WordRoles ListedRoles(std::string_view word);

// Also knows "refusing" by "refuse", and "card_declined" or "NoSuchKey" by their parts.
WordRoles RolesOfWord(std::string_view word);

// Knows "error_message" and "errorMessage" by their last word. A code key must be listed whole.
WordRoles RolesOfKey(std::string_view key);

// Whether the word is made of common words only, one of them an outcome, or names an exception.
bool SpellsOutcome(std::string_view word);

// Whether the word is two common words in one, as "crashloop" is, or capitals that end in one.
bool IsCompoundWord(std::string_view word);

// Whether the text is a sentence about how something went: it has an outcome or an auxiliary verb.
bool ReadsAsOutcome(std::string_view text);

// Whether the value of a key, as in key=value or JSON, tells one kind of error from another.
bool ValueMatters(WordRoles key, std::string_view value);

struct ListedWord {
  size_t size = 0;  // in bytes; 0 if there is none
  WordRoles roles = 0;
};

// The longest listed word at the start of Chinese or Japanese text.
ListedWord FirstUnspacedWord(std::string_view text);

// The listed words that have any of the roles.
std::vector<std::string_view> WordsWithRoles(WordRoles roles);

// The words of a list file, section headings included.
std::vector<std::string_view> SplitWordList(std::string_view file);

uint64_t LexiconFingerprint();

}  // namespace errsift
