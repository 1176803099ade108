#include "core/extract/values.h"

#include <cstdint>

#include "core/extract/characters.h"
#include "core/extract/lexicon.h"

namespace errsift {
namespace {

// "and/or" and "read/write" are words.
bool IsPathWord(std::string_view word) {
  const size_t slash = word.find_first_of("/\\");
  if (slash == std::string_view::npos) return false;
  return slash == 0 || slash + 1 == word.size() || word.find_last_of("/\\") != slash ||
         word.find_first_of(".:?") != std::string_view::npos;
}

// "java.util.Map" and "config.getKey" are words, and so is "user.info" to be on the safe side.
bool IsHostOrFile(std::string_view word) {
  const size_t dot = word.rfind('.');
  if (dot == std::string_view::npos) return false;
  const bool application_id =
      (word.starts_with("com.") || word.starts_with("org.")) && std::ranges::none_of(word, IsUpper);
  if (application_id || (word[0] == '.' && IsLower(word[1]))) return true;
  const std::string_view ending = word.substr(dot + 1);
  const WordRoles roles = ListedRoles(ending);
  if ((roles & kNameEnding) == 0 || (IsUpper(ending[0]) && IsLower(ending.back()))) return false;
  const bool also_a_word = (roles & kVocabularyWord) && ending.size() > 3;
  return !also_a_word || word.find('.') != dot ||
         !(RolesOfWord(word.substr(0, dot)) & kVocabularyWord);
}

bool IsVowel(char lower) {
  constexpr uint32_t kVowels = 1 << 0 | 1 << 4 | 1 << 8 | 1 << 14 | 1 << 20 | 1 << 24;  // aeiouy
  return (kVowels >> ((lower - 'a') & 31) & 1) != 0;
}

// Errs towards words: clustering still learns the ids that this misses from their siblings.
bool IsRandomLetters(std::string_view part) {
  constexpr size_t kShortestHex = 7;  // "facade" and "decade" are the longest words of a-f
  constexpr size_t kShortestRandom = 8;
  constexpr size_t kMostConsonants = 5;  // in a row, as in "lengths" and "strengths"
  if (part.size() < kShortestHex) return false;
  size_t hex = 0;
  size_t vowels = 0;
  size_t humps = 0;
  size_t consonants = 0;
  size_t most_consonants = 0;
  for (size_t i = 0; i < part.size(); ++i) {
    const char lower = static_cast<char>(part[i] | 0x20);
    const bool vowel = IsVowel(lower);
    hex += lower <= 'f';
    vowels += vowel;
    humps += IsUpper(part[i]) && IsLower(ByteAt(part, i - 1));
    consonants = vowel ? 0 : consonants + 1;
    most_consonants = std::max(most_consonants, consonants);
  }
  if (hex == part.size()) return humps == 0 && !part.ends_with("ded") && !part.ends_with("ced");
  if (part.size() < kShortestRandom) return false;
  const bool odd = humps == 0 ? most_consonants > kMostConsonants && vowels * 5 <= part.size()
                              : humps >= 3 && humps * 5 >= part.size() && vowels * 3 < part.size();
  return odd && (RolesOfWord(part) & kVocabularyWord) == 0;
}

bool HasRandomPart(std::string_view word) {
  for (size_t begin = 0, end = 0; begin < word.size(); begin = end + 1) {
    for (end = begin; IsLetter(ByteAt(word, end));) ++end;
    const std::string_view part = word.substr(begin, end - begin);
    // Kubernetes ends a name with five letters and no vowel.
    const bool pod_suffix = part.size() == 5 && end == word.size() &&
                            ByteAt(word, begin - 1) == '-' && std::ranges::all_of(part, IsLower) &&
                            std::ranges::none_of(part, IsVowel) && ListedRoles(part) == 0;
    if (pod_suffix || IsRandomLetters(part)) return true;
  }
  return false;
}

}  // namespace

std::string_view WhyValue(std::string_view word) {
  if (!std::ranges::all_of(word, IsLetter)) {
    if (word.contains("://")) return "URL";
    if (IsPathWord(word)) return "path";
    if (word.ends_with("Exception") || word.ends_with("Error")) return {};
    if (HasDigit(word)) return "digit";
    if (word.find('@', 1) != std::string_view::npos) return "address";
    if (IsHostOrFile(word)) return "host or file";
  } else if ((word.size() == 4 || word.size() == 5) && (word.back() | 0x20) == 'e' &&
             (ListedRoles(word) & kBooleanWord)) {
    return "true or false";
  } else if (word.size() >= 6 && IsUpper(word[0]) && (ListedRoles(word) & kCalendarWord)) {
    return "date";
  }
  return HasRandomPart(word) ? "random letters" : "";
}

}  // namespace errsift
