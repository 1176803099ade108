#include "core/cluster/slot_learner.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <tuple>

#include "core/extract/sorted.h"

namespace errsift {
namespace {

constexpr size_t kLongestPhrase = 5;  // in tokens

// What a place holds.
struct Filler {
  uint64_t hash;
  uint64_t first;  // token
  uint64_t last;
  Token::Kind kind;
  int evidence;
  bool after_noun;
};

Filler ReadFiller(std::span<const Token> tokens) {
  const Token& first = tokens[0];
  Filler filler{HashTokens(tokens), first.hash,     tokens.back().hash,
                first.kind,         first.evidence, first.after_noun};
  if (first.kind == Token::kMasked) filler.evidence = kMaskEvidence;
  if (tokens.size() > 1) {
    filler.kind = Token::kName;
    const bool person = first.surname && tokens.size() < kLongestUnspacedName;
    filler.evidence = person                       ? kOneOfTwo
                      : first.kind == Token::kName ? Evidence{first.evidence}
                                                   : kOneOfFive;
  }
  return filler;
}

// In how many ways the fillers both start and end. It is highest where a place fits the names
// exactly: with a neighbour they all start or end alike, and with half a name there are few of
// them.
uint8_t Variety(std::span<Filler> fillers) {
  size_t variety = UINT8_MAX;
  for (const auto end : {&Filler::first, &Filler::last}) {
    std::ranges::sort(fillers, {}, end);
    size_t distinct = 1;
    for (size_t at = 1; at < fillers.size(); ++at)
      distinct += fillers[at].*end != fillers[at - 1].*end;
    variety = std::min(variety, distinct);
  }
  return variety;
}

bool IsMask(const Token& token) { return token.kind == Token::kMasked; }

bool IsMaskOrLikelyName(const Token& token) {
  return IsMask(token) ||
         (token.kind == Token::kName && !token.character && token.evidence >= kOneOfFive);
}

// How many tokens from `at` on are a mask or a likely name, or 0.
size_t OpenSize(std::span<const Token> tokens, size_t at) {
  const auto is_unlisted_character = [tokens](size_t index) {
    return index < tokens.size() && tokens[index].character && tokens[index].kind == Token::kName;
  };
  const Token& token = tokens[at];
  if (!token.character) return IsMaskOrLikelyName(token);
  if (!token.surname || is_unlisted_character(at - 1)) return 0;
  size_t size = 1;
  while (size < kLongestUnspacedName && is_unlisted_character(at + size)) ++size;
  return size > 1 && size < kLongestUnspacedName ? size : 0;
}

}  // namespace

void SlotLearner::Add(std::span<const Token> tokens) {
  constexpr size_t kBlockTokens = 1 << 14;
  if (blocks_.empty() || blocks_.back().size() + tokens.size() > blocks_.back().capacity()) {
    blocks_.emplace_back().reserve(std::max(kBlockTokens, tokens.size()));
  }
  std::vector<Token>& block = blocks_.back();
  block.append_range(tokens);
  rows_.push_back(std::span(block).last(tokens.size()));
}

void SlotLearner::Learn() {
  // One slot often reveals the next, but real logs settle in two or three rounds.
  constexpr int kMostRounds = 4;
  for (int round = 0; round < kMostRounds; ++round) {
    const bool single = RunRound(FindSinglePlaces);
    const bool joint = round == 0 && RunRound(FindJointPlaces);
    if (!single && !joint) break;
  }
  std::ranges::sort(slots_);
}

std::span<const SlotLearner::Slot> SlotLearner::SlotsOf(uint32_t row) const {
  return ItemsWithKey(slots_, row, &Slot::row);
}

// Each token that may be a value, each few characters of unspaced text, and each phrase: a few
// names and masks, or a few words that start and end with a capital.
void SlotLearner::FindSinglePlaces(std::span<const Token> tokens, uint32_t row,
                                   PlaceVisitor visit) {
  thread_local std::vector<uint64_t> suffixes;
  suffixes.assign(tokens.size() + 1, 1);
  for (size_t at = tokens.size(); at-- > 0;)
    suffixes[at] = MixHash(suffixes[at + 1], tokens[at].hash);
  uint64_t prefix = 0;
  for (size_t first = 0; first < tokens.size(); prefix = MixHash(prefix, tokens[first++].hash)) {
    for (size_t last = first; last < std::min(tokens.size(), first + kLongestUnspacedName);
         ++last) {
      const Token& token = tokens[last];
      if (token.kind == Token::kFixed ||
          (last > first && !(tokens[first].character && token.character)))
        break;
      if (last > first && tokens[first].kind != Token::kName && token.kind != Token::kName)
        continue;
      visit({MixHash(prefix, suffixes[last + 1]), row, static_cast<uint16_t>(first),
             static_cast<uint8_t>(last + 1 - first)});
    }
    bool open = IsMaskOrLikelyName(tokens[first]);
    const bool capital = tokens[first].capital && tokens[first].kind != Token::kFixed;
    for (size_t last = first + 1;
         (open || capital) && last < std::min(tokens.size(), first + kLongestPhrase); ++last) {
      if (tokens[last].kind == Token::kFixed || tokens[last].character) break;
      open = open && IsMaskOrLikelyName(tokens[last]);
      if (!open && !(capital && tokens[last].capital)) continue;
      visit({MixHash(prefix, suffixes[last + 1]), row, static_cast<uint16_t>(first),
             static_cast<uint8_t>(last + 1 - first)});
    }
  }
}

// In "ada paid noor", no two lines may share all but one name. So each likely name is also compared
// with the other likely names left open.
void SlotLearner::FindJointPlaces(std::span<const Token> tokens, uint32_t row, PlaceVisitor visit) {
  thread_local std::vector<Place> open;
  open.clear();
  uint64_t skeleton = 0;
  size_t names = 0;
  size_t words = 0;
  for (size_t at = 0; at < tokens.size();) {
    const size_t size = OpenSize(tokens, at);
    if (size > 0)
      open.push_back({open.size(), row, static_cast<uint16_t>(at), static_cast<uint8_t>(size)});
    if (tokens[at].kind != Token::kMasked) ++(size > 0 ? names : words);
    skeleton = MixHash(skeleton, size > 0 ? Token::kMaskHash : tokens[at].hash);
    at += std::max<size_t>(size, 1);
  }
  if (open.size() < 2 || names > words) return;
  for (Place place : open) {
    place.context = MixHash(skeleton, place.context);
    visit(place);
  }
}

// Most places have no sibling that could make them a slot. A first pass marks a table of bits, so
// that the second need not store those.
std::vector<SlotLearner::Place> SlotLearner::SharedPlaces(PlaceFinder find) const {
  constexpr uint8_t kSeen = 1;
  constexpr uint8_t kSeenTwice = 2;
  constexpr uint8_t kHasEvidence = 4;
  size_t tokens = 1;
  for (const auto& row : rows_) tokens += row.size();
  std::vector<uint8_t> marks(std::bit_ceil(2 * tokens));
  const auto mark_of = [&marks](const Place& place) -> uint8_t& {
    return marks[place.context >> 24 & (marks.size() - 1)];
  };
  for (uint32_t row = 0; row < rows_.size(); ++row) {
    find(rows_[row], row, [&](const Place& place) {
      const Token& first = rows_[row][place.first];
      uint8_t& mark = mark_of(place);
      mark |= (mark & kSeen ? kSeenTwice : kSeen) |
              (first.evidence > 0 || place.size > 1 ? kHasEvidence : 0);
    });
  }
  std::vector<Place> places;
  for (uint32_t row = 0; row < rows_.size(); ++row) {
    find(rows_[row], row, [&](const Place& place) {
      if (mark_of(place) == (kSeen | kSeenTwice | kHasEvidence)) places.push_back(place);
    });
  }
  std::ranges::sort(places, {}, &Place::context);
  return places;
}

bool SlotLearner::RunRound(PlaceFinder find) {
  std::vector<Place> slots;
  std::vector<Place> words;
  {
    std::vector<Place> places = SharedPlaces(find);
    for (auto begin = places.begin(), end = begin; begin != places.end(); begin = end) {
      end = std::find_if(begin, places.end(),
                         [&](const Place& place) { return place.context != begin->context; });
      if (end - begin > 1) Judge({begin, end}, slots, words);
    }
  }
  for (const Place& place : words) {
    for (Token& token : TokensAt(place)) {
      token.kind = Token::kWord;
      token.evidence = 0;
    }
  }
  MaskSlots(slots);
  return !slots.empty();
}

// Adds the siblings that hold values to `slots`, and the names that prove to be words to `words`.
void SlotLearner::Judge(std::span<Place> siblings, std::vector<Place>& slots,
                        std::vector<Place>& words) const {
  // Phrases give no evidence. They only join a slot that single tokens or a mask show.
  const auto first_phrase = std::partition(siblings.begin(), siblings.end(),
                                           [this](const Place& place) { return !IsPhrase(place); });
  const std::span<Place> phrases(first_phrase, siblings.end());
  siblings = {siblings.begin(), first_phrase};
  thread_local std::vector<Filler> fillers;
  fillers.clear();
  for (const Place& place : siblings) fillers.push_back(ReadFiller(TokensAt(place)));
  std::ranges::sort(fillers, {}, [](const Filler& filler) {
    return std::tuple(filler.hash, filler.evidence, filler.kind, filler.after_noun);
  });
  DropRepeatedKeys(fillers, &Filler::hash);
  if (fillers.size() < (phrases.empty() ? 2 : 1)) return;

  // With one other word a name may well be the message's point, and with none it is.
  const auto is_text = std::not_fn(IsMask);
  ptrdiff_t others = 2;
  for (const Place& place : siblings) {
    if (rows_[place.row].size() > 2U * place.size + 4) continue;  // no two masks are adjacent
    others = std::min(others, std::ranges::count_if(rows_[place.row], is_text) -
                                  std::ranges::count_if(TokensAt(place), is_text));
  }
  if (others == 0) return;
  int64_t evidence = 0;
  int64_t count[Token::kFixed] = {};
  bool after_noun = false;
  bool words_give_evidence = false;
  for (const Filler& filler : fillers) {
    ++count[filler.kind];
    evidence += others == 1 && filler.evidence < kOneOfTwo
                    ? std::min<int>(filler.evidence, kOneOfSix)
                    : filler.evidence;
    after_noun |= filler.after_noun;
    words_give_evidence |= filler.kind == Token::kWord && filler.evidence > 0;
  }
  const int64_t names = count[Token::kName];
  const int64_t values = names + count[Token::kMasked];
  const int64_t listed = count[Token::kWord];
  if (listed >= 2 && listed >= values && !after_noun) {
    for (const Place& place : siblings) {
      const Token& token = TokensAt(place)[0];
      if (token.kind == Token::kName && !token.character && token.evidence < kOneOfTwo)
        words.push_back(place);
    }
    return;
  }
  constexpr int64_t kManyNames = 4;
  const bool many_names = evidence >= kEvidenceForSlot && names >= kManyNames;
  // A few names beside a mask may be what tells the messages apart, as in "to kafka <*>".
  const bool widens_mask =
      count[Token::kMasked] > 0 && others > 1 && std::ssize(phrases) >= kManyNames;
  for (const Place& phrase : phrases) {
    if (many_names || (widens_mask && std::ranges::any_of(TokensAt(phrase), IsMask)))
      slots.push_back(phrase);
  }
  if (evidence < kEvidenceForSlot) return;
  const bool words_too =
      words_give_evidence || (after_noun && values >= 2 * listed) || (many_names && names > listed);
  const uint8_t variety = Variety(fillers);
  if (variety < 2) return;
  for (Place place : siblings) {
    const Token::Kind kind = place.size > 1 ? Token::kName : TokensAt(place)[0].kind;
    place.variety = variety;
    if (kind == Token::kName || (kind == Token::kWord && words_too)) slots.push_back(place);
  }
}

void SlotLearner::MaskSlots(std::vector<Place>& slots) {
  // Of overlapping places, the one that fits best wins.
  std::ranges::sort(slots, {}, [](const Place& place) {
    return std::tuple(place.row, -place.variety, place.size, place.first);
  });
  std::vector<char> taken;
  for (auto slot = slots.begin(); slot != slots.end();) {
    const uint32_t row = slot->row;
    taken.assign(rows_[row].size(), 0);
    for (; slot != slots.end() && slot->row == row; ++slot) {
      const std::span<Token> tokens = TokensAt(*slot);
      const std::span<char> wanted = std::span(taken).subspan(slot->first, slot->size);
      if (std::ranges::count(wanted, 1) > 0) continue;
      std::ranges::fill(wanted, 1);
      slots_.push_back({row, tokens.front().begin, tokens.back().end});
      for (Token& token : tokens)
        token = {Token::kMaskHash, token.begin, token.end, Token::kMasked};
    }
    std::span<Token>& tokens = rows_[row];
    const auto end = std::unique(tokens.begin(), tokens.end(), [](const Token& a, const Token& b) {
      return a.kind == Token::kMasked && b.kind == Token::kMasked;
    });
    tokens = {tokens.begin(), end};
  }
}

}  // namespace errsift
