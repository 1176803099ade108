#include "core/extract/lexicon.h"

#include <array>
#include <bitset>
#include <cstring>
#include <string>

#include "core/base/text.h"
#include "core/extract/characters.h"

namespace errsift {

std::string_view GroupingWordsFile();
std::string_view GroupingVocabularyFile();

namespace {

constexpr size_t kLongestWord = 32;         // in bytes
constexpr size_t kLongestUnspacedWord = 6;  // in characters

// In the order of WordRole's bits.
constexpr std::string_view kSections[] = {
    "[outcome]",   "[opposite]",   "[auxiliary]",  "[value-noun]", "[preposition]", "[reason-key]",
    "[label-key]", "[vocabulary]", "[honorific]",  "[surname]",    "[particle]",    "[data-key]",
    "[code-key]",  "[status-key]", "[other-code]", "[unit]",       "[calendar]",    "[zone]",
    "[ending]",    "[boolean]",    "[null]",       "[generated]",  "[state-key]",   "[remark-key]",
    "[setting]",   "[modal]"};

constexpr WordRoles kMeaning = kOutcomeWord | kOppositeWord | kVocabularyWord;

// A fixed hash table whose keys are views of the embedded files. It ignores ASCII case.
class Lexicon {
 public:
  struct Entry {
    const char* text = nullptr;
    uint32_t size = 0;
    WordRoles roles = 0;
  };

  Lexicon() {
    for (const std::string_view file : {GroupingWordsFile(), GroupingVocabularyFile()}) {
      WordRoles roles = 0;
      for (const std::string_view word : SplitWordList(file)) {
        if (word[0] == '[') {
          roles = 1 << (std::ranges::find(kSections, word) - std::begin(kSections));
          if (roles < kVocabularyWord) roles |= kVocabularyWord;
          continue;
        }
        Entry& entry = entries_[PlaceOf(word)];
        entry = {word.data(), static_cast<uint32_t>(word.size()), entry.roles | roles};
        if (IsAscii(word[0])) continue;
        starts_word[static_cast<uint16_t>(FirstCharacter(word).code)] = true;
        if (roles & kOutcomeWord) starts_outcome[HashPair(word)] = true;
      }
    }
  }

  WordRoles Find(std::string_view word) const { return entries_[PlaceOf(word)].roles; }
  const auto& entries() const { return entries_; }

  // A hash of the first two characters of Chinese or Japanese text.
  static uint16_t HashPair(std::string_view text) {
    constexpr size_t kPairBytes = 6;
    if (text.size() < kPairBytes) return 0;
    uint32_t ends[2] = {};
    std::memcpy(&ends[0], text.data(), sizeof ends[0]);
    std::memcpy(&ends[1], text.data() + kPairBytes - sizeof ends[1], sizeof ends[1]);
    return (ends[0] * 0x85EBCA6BU + ends[1]) * 0x9E3779B1U >> 16;
  }

  // These rule out most text at a glance.
  std::bitset<1 << 16> starts_word;     // by the low 16 bits of a first character outside ASCII
  std::bitset<1 << 16> starts_outcome;  // by HashPair

 private:
  static char Lower(char byte) { return IsUpper(byte) ? static_cast<char>(byte | 0x20) : byte; }

  size_t PlaceOf(std::string_view word) const {
    uint32_t hash = 0;
    for (const char byte : word) hash = hash * 33 + static_cast<uint8_t>(byte | 0x20);
    for (size_t place = hash * 0x9E3779B1U >> (32 - kPlaceBits);; ++place) {
      const Entry& entry = entries_[place %= entries_.size()];
      if (entry.size == 0 ||
          std::ranges::equal(word, std::string_view(entry.text, entry.size), {}, Lower)) {
        return place;
      }
    }
  }

  static constexpr int kPlaceBits = 14;  // about three times the number of words
  std::array<Entry, 1 << kPlaceBits> entries_;
};

const Lexicon& TheLexicon() {
  static const Lexicon lexicon;
  return lexicon;
}

bool EndsWithInAnyCase(std::string_view word, std::string_view ending) {
  return word.size() >= ending.size() &&
         std::ranges::equal(word.substr(word.size() - ending.size()), ending, {},
                            [](char byte) { return byte | 0x20; });
}

// The meaning of a regular form of a listed English word.
WordRoles MeaningOfForm(std::string_view word) {
  struct Form {
    std::string_view ending, stem_ending;
    WordRoles inherits;
  };
  static constexpr Form kForms[] = {
      {"s", "", kMeaning},          {"es", "", kMeaning},         {"ies", "y", kMeaning},
      {"ed", "", kMeaning},         {"ed", "e", kMeaning},        {"ied", "y", kMeaning},
      {"ing", "", kMeaning},        {"ing", "e", kMeaning},       {"er", "", kVocabularyWord},
      {"er", "e", kVocabularyWord}, {"ers", "", kVocabularyWord}, {"ers", "e", kVocabularyWord},
      {"or", "", kVocabularyWord},  {"or", "e", kVocabularyWord}, {"ly", "", kVocabularyWord}};
  constexpr size_t kShortestStem = 3;
  if (word.size() > kLongestWord || !IsOneOf(ByteAt(word, word.size() - 1) | 0x20, "sdgry"))
    return 0;
  for (const Form& form : kForms) {
    if (word.size() + form.stem_ending.size() < form.ending.size() + kShortestStem ||
        !EndsWithInAnyCase(word, form.ending)) {
      continue;
    }
    char stem[kLongestWord];
    size_t size = word.copy(stem, word.size() - form.ending.size());
    size += form.stem_ending.copy(stem + size, 1);
    WordRoles roles = TheLexicon().Find({stem, size});
    if (roles == 0 && stem[size - 1] == stem[size - 2]) roles = TheLexicon().Find({stem, size - 1});
    if ((roles & kVocabularyWord) == 0) continue;
    // A past participle says what became of something.
    return (roles & form.inherits) | (form.ending.ends_with("ed") ? WordRoles{kOppositeWord} : 0);
  }
  return 0;
}

// Whether a word is built as English words are and names seldom are.
bool HasCommonSuffix(std::string_view word) {
  static constexpr std::string_view kSuffixes[] = {
      "ed",   "ing", "ings", "tion", "tions", "sion", "ment", "ments", "able", "ible",
      "ness", "ity", "less", "ous",  "ful",   "ize",  "izer", "ator",  "ical"};
  return word.size() >= 7 && std::ranges::any_of(kSuffixes, [word](std::string_view suffix) {
           return EndsWithInAnyCase(word, suffix);
         });
}

WordRoles RolesOfSimpleWord(std::string_view word) {
  const WordRoles listed = ListedRoles(word);
  if (listed & kVocabularyWord) return listed;
  if (const WordRoles meaning = MeaningOfForm(word)) return listed | meaning;
  for (const std::string_view prefix : {"un", "re", "de", "pre", "mis", "non", "sub"}) {
    if (word.size() < prefix.size() + 4 || !word.starts_with(prefix)) continue;
    const std::string_view rest = word.substr(prefix.size());
    if (const WordRoles meaning = (ListedRoles(rest) | MeaningOfForm(rest)) & kMeaning) {
      return listed | meaning;
    }
  }
  return listed | (HasCommonSuffix(word) ? WordRoles{kVocabularyWord} : 0);
}

// Takes the first part off "HTTPServer", "getBill" or "card_declined". It may be empty.
std::string_view TakePart(std::string_view& word) {
  const auto in_part = [](char byte) { return IsAlnum(byte) || !IsAscii(byte); };
  while (!word.empty() && !in_part(word[0])) word.remove_prefix(1);
  size_t size = std::min<size_t>(1, word.size());
  for (; size < word.size() && in_part(word[size]); ++size) {
    if (IsUpper(word[size]) && (!IsUpper(word[size - 1]) || IsLower(ByteAt(word, size + 1)))) break;
  }
  const std::string_view part = word.substr(0, size);
  word.remove_prefix(size);
  return part;
}

}  // namespace

WordRoles ListedRoles(std::string_view word) {
  if (word.empty() || word.size() > kLongestWord) return 0;
  const WordRoles roles = TheLexicon().Find(word);
  if (roles != 0 || IsAscii(word[0]) || !StartsWithCapital(word)) return roles;
  return TheLexicon().Find(LowerCase(word));
}

WordRoles RolesOfWord(std::string_view word) {
  if (const WordRoles listed = ListedRoles(word); listed & kVocabularyWord) return listed;
  const bool errno_name = word.size() >= 6 && word[0] == 'E' &&
                          std::ranges::all_of(word, IsUpper) && MeaningOfForm(word) == 0;
  if (errno_name) return kVocabularyWord;
  if (word.ends_with("Exception") || word.ends_with("Error")) return kOutcomeWord | kVocabularyWord;
  std::string_view rest = word;
  std::string_view part = TakePart(rest);
  if (part.size() == word.size()) return RolesOfSimpleWord(word);
  WordRoles meaning = 0;
  size_t letters = 0;
  size_t known = 0;
  size_t longest_known = 0;
  size_t longest_unknown = 0;
  for (; !part.empty(); part = TakePart(rest)) {
    const WordRoles roles = part.size() > 1 ? RolesOfSimpleWord(part) : 0;
    meaning |= roles;
    letters += part.size();
    // Random letters are full of two-letter words.
    if (roles & kVocabularyWord) known += part.size() > 2 ? part.size() : 1;
    size_t& longest = roles & kVocabularyWord ? longest_known : longest_unknown;
    longest = std::max(longest, part.size());
  }
  // "zorkHandler" names code, but "upload-qwert" names a thing.
  constexpr size_t kTellingPart = 5;
  const bool camel_case = letters == word.size();
  if (!camel_case && longest_unknown >= kTellingPart && !(meaning & kOutcomeWord)) return 0;
  const bool is_known = known * 2 >= letters || (camel_case && longest_known >= kTellingPart);
  return is_known ? meaning & (kOutcomeWord | kVocabularyWord) : 0;
}

WordRoles RolesOfKey(std::string_view key) {
  constexpr WordRoles kKeyRoles =
      kReasonKey | kLabelKey | kDataKey | kOutcomeWord | kStateKey | kRemarkKey;
  char joined[kLongestWord];
  size_t size = 0;
  for (const char byte : key.substr(0, kLongestWord)) {
    if (!IsOneOf(byte, "_-.")) joined[size++] = byte;
  }
  const WordRoles whole = ListedRoles({joined, size});
  if (whole & (kReasonKey | kLabelKey | kDataKey)) return whole;
  std::string_view last;
  for (std::string_view rest = key; !rest.empty();) {
    if (const std::string_view part = TakePart(rest); !part.empty()) last = part;
  }
  if (last.size() < key.size()) {
    const WordRoles roles = ListedRoles(last) & kKeyRoles;
    std::string_view rest = key;
    // error_type
    const bool of_error =
        (roles & (kLabelKey | kRemarkKey)) && (ListedRoles(TakePart(rest)) & kReasonKey);
    return whole | (of_error && ReadsAsOutcome(key) ? WordRoles{kReasonKey} : roles);
  }
  const bool reason = key.ends_with("msg") || key.ends_with("message") || key.ends_with("reason");
  if (key.ends_with("name") || key.ends_with("address")) return whole | kDataKey;
  return whole | (reason ? WordRoles{kReasonKey} : 0);
}

bool SpellsOutcome(std::string_view word) {
  constexpr size_t kTellingPart = 4;
  if (word.ends_with("Exception") || word.ends_with("Error")) return true;
  WordRoles meaning = 0;
  size_t longest = 0;
  while (!word.empty()) {
    const std::string_view part = TakePart(word);
    if (part.size() == 1 && word.starts_with('_')) continue;
    const WordRoles roles = part.size() > 1 ? RolesOfSimpleWord(part) : 0;
    if ((roles & kVocabularyWord) == 0) return false;
    meaning |= roles;
    longest = std::max(longest, part.size());
  }
  return (meaning & kOutcomeWord) && longest >= kTellingPart;
}

bool IsCompoundWord(std::string_view word) {
  constexpr size_t kShortestPart = 4;
  if (word.size() > kLongestWord) return false;
  const bool capitals = IsUpper(ByteAt(word, 1)) && IsUpper(word.back());
  for (size_t cut = kShortestPart; cut + kShortestPart <= word.size(); ++cut) {
    if ((capitals || (TheLexicon().Find(word.substr(0, cut)) & kVocabularyWord)) &&
        (RolesOfSimpleWord(word.substr(cut)) & kVocabularyWord)) {
      return true;
    }
  }
  return false;
}

ListedWord FirstUnspacedWord(std::string_view text) {
  const Lexicon& lexicon = TheLexicon();
  ListedWord longest;
  if (!lexicon.starts_word[static_cast<uint16_t>(FirstCharacter(text).code)]) return longest;
  size_t size = 0;
  for (size_t count = 0; count < kLongestUnspacedWord && !IsAscii(ByteAt(text, size)); ++count) {
    size += FirstCharacter(text.substr(size)).size;
    if (const WordRoles roles = lexicon.Find(text.substr(0, size))) longest = {size, roles};
  }
  return longest;
}

bool ReadsAsOutcome(std::string_view text) {
  const Lexicon& lexicon = TheLexicon();
  size_t word_start = 0;
  for (size_t at = 0, size = 1; at <= text.size(); at += size) {
    const char byte = ByteAt(text, at);
    size = 1;
    if (IsAlnum(byte) || byte == '_' || (byte == '\'' && ByteAt(text, at + 1) == 't')) continue;
    if (!IsAscii(byte)) {
      const std::string_view rest = text.substr(at);
      const bool chinese = byte >= '\xE5' && byte <= '\xE9' && rest.size() >= 3;  // the common case
      size = chinese ? 3 : FirstCharacter(rest).size;
      if (!chinese && ScriptOf(FirstCharacter(rest).code) == Script::kSpaced) continue;
      if (lexicon.starts_outcome[Lexicon::HashPair(rest)] &&
          (FirstUnspacedWord(rest).roles & kOutcomeWord))
        return true;
    }
    const std::string_view word = text.substr(word_start, at - word_start);
    if (word.size() > 1 && !HasDigit(word) &&
        (RolesOfWord(word) & (kOutcomeWord | kAuxiliaryWord))) {
      return true;
    }
    word_start = at + size;
  }
  return false;
}

bool ValueMatters(WordRoles key, std::string_view value) {
  if (value.empty() || (key & kDataKey)) return false;
  const WordRoles listed = IsAscii(value[0]) ? ListedRoles(value) : 0;
  if (listed & kNullWord) return false;
  if (listed & kBooleanWord) return (key & kOutcomeWord) != 0;
  if (key & kReasonKey) return true;
  if ((listed & kSettingWord) && !(key & kStateKey)) return false;
  if ((key & kLabelKey) && (RolesOfWord(value) & kOppositeWord)) return true;
  if ((key & kCodeKey) && value.size() > 3 && (RolesOfWord(value) & kVocabularyWord)) return true;
  // "no" and "ok" alone answer a question such as cached=no.
  return (value.size() > 2 || (key & kLabelKey)) && ReadsAsOutcome(value);
}

std::vector<std::string_view> WordsWithRoles(WordRoles roles) {
  std::vector<std::string_view> words;
  for (const Lexicon::Entry& entry : TheLexicon().entries()) {
    if (entry.roles & roles) words.emplace_back(entry.text, entry.size);
  }
  return words;
}

std::vector<std::string_view> SplitWordList(std::string_view file) {
  std::vector<std::string_view> words;
  for (size_t at = 0; at < file.size(); ++at) {
    const size_t start = at;
    const bool comment = file[at] == '#';
    while (at < file.size() && (comment ? file[at] != '\n' : !IsBlank(file[at]))) ++at;
    if (!comment && at > start) words.push_back(file.substr(start, at - start));
  }
  return words;
}

uint64_t LexiconFingerprint() {
  return StableHash(GroupingWordsFile()) ^ StableHash(GroupingVocabularyFile());
}

}  // namespace errsift
