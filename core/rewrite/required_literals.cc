#include "core/rewrite/required_literals.h"

#include <re2/filtered_re2.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <utility>

#include "core/rewrite/lazy_regex.h"

namespace errsift {
namespace {

// Each further set costs a pass over the texts that got past the others.
constexpr size_t kMaxLiteralSets = 3;

// RE2 lowers its atoms by Unicode's rules, and the search folds only ASCII. This is the atom's
// longest part on which the two agree.
std::string LongestAsciiFoldedPart(std::string_view atom) {
  std::string_view longest;
  const auto* bytes = reinterpret_cast<const uint8_t*>(atom.data());
  for (size_t start = 0, end = 0; end < atom.size();) {
    UChar32 c = 0;
    U8_NEXT(bytes, end, atom.size(), c);
    if (c < 0 || (c >= 0x80 && u_hasBinaryProperty(c, UCHAR_CHANGES_WHEN_CASEMAPPED))) start = end;
    if (end - start > longest.size()) longest = atom.substr(start, end - start);
  }
  return std::string(longest);
}

}  // namespace

std::vector<std::vector<std::string>> RequiredLiterals(std::string_view pattern) {
  re2::FilteredRE2 filter(/*min_atom_len=*/1);
  int id = 0;
  filter.Add(pattern, RegexOptions(RegexUnit::kUtf8), &id);
  std::vector<std::string> atoms;
  filter.Compile(&atoms);
  const auto may_match = [&](const std::vector<int>& present) {
    std::vector<int> passed;
    filter.AllPotentials(present, &passed);
    return !passed.empty();
  };

  std::vector<int> taken_as_present;
  std::vector<int> open;
  for (size_t i = 0; i < atoms.size(); ++i) {
    atoms[i] = LongestAsciiFoldedPart(atoms[i]);
    (atoms[i].empty() ? taken_as_present : open).push_back(static_cast<int>(i));
  }
  std::stable_sort(open.begin(), open.end(),
                   [&](int a, int b) { return atoms[a].size() < atoms[b].size(); });

  // Grant the text as many atoms as still leave the regex unable to match, shortest first. It
  // then needs one of the others.
  std::vector<std::vector<std::string>> sets;
  while (sets.size() < kMaxLiteralSets && !open.empty() && !may_match(taken_as_present)) {
    std::vector<int> granted = taken_as_present;
    std::vector<std::string>& required = sets.emplace_back();
    for (const int atom : std::exchange(open, {})) {
      granted.push_back(atom);
      if (may_match(granted)) {
        granted.pop_back();
        taken_as_present.push_back(atom);
        required.push_back(atoms[atom]);
      } else {
        open.push_back(atom);
      }
    }
  }
  // Nearly every text holds one of a class such as \d.
  std::erase_if(sets, [](const auto& set) { return set.size() > 4 && set[0].size() == 1; });
  return sets;
}

}  // namespace errsift
