#include "core/extract/payload.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>

#include "core/extract/characters.h"
#include "core/extract/code.h"
#include "core/extract/escapes.h"
#include "core/extract/pieces.h"

namespace errsift {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr size_t kLongestKey = 64;
constexpr size_t kMostBackslashes = 15;  // before a quote: JSON escaped four times over
constexpr int kKnownKeyBits = 10;

// The value of such a key is read even if it has no prose.
constexpr WordRoles kTellingKey = kReasonKey | kLabelKey | kCodeKey | kStatusKey;

// Tells from the last four bytes of a key that it has no role, which is true of most keys.
class KeyFilter {
 public:
  KeyFilter() {
    for (const std::string_view word : WordsWithRoles(kTellingKey)) {
      AddEnding(std::string(word));
    }
    for (const char byte : {'\\', '"', '\''}) passes_after_[byte] = 1;
  }

  // kBytes + 1 bytes must precede the colon. A key that is escaped, or that a space follows,
  // passes.
  bool MayHaveRole(const char* colon) const {
    return (passes_[Place(colon - 1 - kBytes)] | passes_after_[static_cast<uint8_t>(colon[-2])]) !=
           0;
  }

  static constexpr size_t kBytes = 4;

 private:
  static size_t Place(const char* bytes) {
    uint32_t word = 0;
    std::memcpy(&word, bytes, kBytes);
    return (word | 0x20202020) * 0x9E3779B1U >> (32 - kPlaceBits);
  }

  void AddEnding(const std::string& word) {
    if (word.size() >= kBytes) {
      passes_[Place(word.data() + word.size() - kBytes)] = 1;
    } else if (word.size() == kBytes - 1) {
      for (const char before : std::string_view("\"'_-.abcdefghijklmnopqrstuvwxyz")) {
        AddEnding(before + word);
      }
    } else {
      for (const char before : std::string_view("{, ")) AddEnding(before + ('"' + word));
    }
  }

  static constexpr int kPlaceBits = 14;
  std::array<uint8_t, 1 << kPlaceBits> passes_{};
  std::array<uint8_t, 256> passes_after_{};
};

bool IsQuote(char byte) { return byte == '"' || byte == '\''; }

size_t SkipBlanks(std::string_view text, size_t at) {
  while (at < text.size() && IsBlank(text[at])) ++at;
  return at;
}

size_t BackslashesAt(std::string_view text, size_t at) {
  size_t count = 0;
  while (ByteAt(text, at + count) == '\\') ++count;
  return count;
}

// The key that ends before this colon, or nothing if no quote opens it.
std::string_view KeyBefore(std::string_view text, size_t colon) {
  size_t end = colon - (text[colon - 1] == ' ' ? 2 : 1);
  const char quote = text[end];
  while (ByteAt(text, end - 1) == '\\') --end;
  for (size_t begin = end; begin > 0 && end - begin <= kLongestKey; --begin) {
    if (text[begin - 1] == quote) return text.substr(begin, end - begin);
  }
  return {};
}

// The next "{" that a quoted key follows.
size_t FindPayload(std::string_view text, size_t from) {
  for (size_t at = text.find('{', from); at != kNowhere; at = text.find('{', at + 1)) {
    size_t next = SkipBlanks(text, at + 1);
    next += BackslashesAt(text, next);
    if (!IsQuote(ByteAt(text, next))) continue;
    const size_t size = text.substr(next + 1, kLongestKey).find(text[next]);
    if (size != kNowhere && ByteAt(text, SkipBlanks(text, next + size + 2)) == ':') return at;
  }
  return kNowhere;
}

struct JsonScalar {
  std::string_view text;
  bool quoted;
  size_t end;
};

// A string ends at a quote that is escaped as deeply as the one that opened it. It is cut where
// JSON starts inside it, since the keys in there are found like any others.
JsonScalar ScalarAt(std::string_view text, size_t at) {
  const size_t depth = BackslashesAt(text, at);
  if (depth > kMostBackslashes || !IsQuote(ByteAt(text, at + depth))) {
    size_t end = at;
    while (IsAlnum(ByteAt(text, end)) || IsOneOf(ByteAt(text, end), "-.")) ++end;
    return {text.substr(at, end - at), false, end};
  }
  const char quote = text[at + depth];
  const size_t begin = at + depth + 1;
  size_t close = text.find(quote, begin);
  for (; close != kNowhere; close = text.find(quote, close + 1)) {
    size_t backslashes = 0;
    while (text[close - backslashes - 1] == '\\') ++backslashes;
    if (backslashes % (2 * depth + 2) == depth) break;
    if (text[close - backslashes - 1] == '{') {
      return {text.substr(begin, close - backslashes - 1 - begin), true, text.size()};
    }
  }
  if (close == kNowhere) return {text.substr(begin), true, text.size()};
  return {text.substr(begin, close - depth - begin), true, close + 1};
}

// The offsets from `begin` up to `end`.
std::span<const uint32_t> OffsetsWithin(std::span<const uint32_t> offsets, size_t begin,
                                        size_t end) {
  const auto first = begin == 0 ? offsets.begin() : std::ranges::lower_bound(offsets, begin);
  const bool all = offsets.empty() || offsets.back() < end;
  return {first, all ? offsets.end() : std::ranges::lower_bound(offsets, end)};
}

// A mask of the bytes from the last double quote on, or of all eight if there is none.
uint64_t FromLastQuote(uint64_t bytes) {
  static_assert(std::endian::native == std::endian::little);
  constexpr uint64_t kLowBits = 0x7F7F7F7F7F7F7F7F;
  const uint64_t others = bytes ^ 0x2222222222222222;
  const uint64_t quotes = ~(((others & kLowBits) + kLowBits) | others | kLowBits);
  return ~uint64_t{0} << (std::bit_width(quotes | 0x80) - 8);
}

// All ones if the masked bytes start with a double quote, or else zero.
uint64_t StartsWithQuote(uint64_t bytes, uint64_t mask) {
  return -uint64_t{(bytes >> std::countr_zero(mask) & 0xFF) == '"'};
}

// Most of the prose in payloads is under such keys, so they are ruled out without a look-up.
bool IsNameOrAddress(std::string_view text, size_t colon) {
  const auto load = [](const char* bytes) {
    uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word | 0x2020202020202020;
  };
  if (colon < sizeof(uint64_t)) return false;
  const uint64_t ending = load(&text[colon - sizeof(uint64_t)]);
  return (int{ending >> 24 == load("...name\"") >> 24} | int{ending == load("address\"")}) != 0;
}

// The prose after a key may lie beyond its value, which may then be base64 that spells anything.
bool StartsAsProse(std::string_view value) {
  constexpr size_t kLongestFirstWord = 48;
  const std::string_view start = value.substr(0, kLongestFirstWord);
  return !IsAscii(ByteAt(start, 0)) || start.contains(' ') || start.contains("\\u") ||
         !std::ranges::all_of(start, IsAscii);
}

bool FieldMatters(WordRoles key, const JsonScalar& value) {
  if (!value.quoted)
    return (key & kLabelKey) && (key & kOutcomeWord) && IsLetter(ByteAt(value.text, 0)) &&
           ValueMatters(key, value.text);
  if (!(key & kTellingKey) && !StartsAsProse(value.text)) return false;
  if ((key & kReasonKey) || !value.text.contains('\\')) return ValueMatters(key, value.text);
  std::string decoded;
  DecodeEscapes(value.text, decoded);
  return ValueMatters(key, decoded);
}

bool HasLetters(std::string_view text) {
  return std::ranges::any_of(text, [](char byte) { return IsLetter(byte) || !IsAscii(byte); });
}

}  // namespace

bool PayloadReducer::Reduce(std::string_view message, std::string& out) {
  code_ = {};
  code_roles_ = 0;
  const size_t first = FindPayload(message, 0);
  if (first == kNowhere) return false;
  out.assign(message.substr(0, first));
  text_ = message.substr(first);
  index_.Build(text_);
  known_keys_.resize(1 << kKnownKeyBits);
  line_end_ = 0;
  for (size_t begin = 0; begin != kNowhere;) {
    const size_t end = FindEnd(begin);
    const size_t next = FindPayload(text_, end);
    const std::string_view after = text_.substr(end, next - end);
    fields_.clear();
    FindFields(begin, end);
    // With no words anywhere, the keys are all that tells one message from another.
    if (fields_.empty() && begin == 0 && !HasLetters(out) && !HasLetters(after)) {
      ListAllKeys(begin, end);
    }
    // The objects of an array count as one.
    const size_t last = out.find_last_not_of(", ") + 1;
    if (fields_.empty() && begin > 0 && ByteAt(out, last - 1) == '}') {
      out.resize(last);
    } else {
      AppendFields(out);
    }
    out.append(after);
    begin = next;
  }
  return true;
}

size_t PayloadReducer::FindEnd(size_t begin) {
  // A payload that never closes ends with its line. After one such, no search goes past its own
  // line, or the time would be quadratic.
  const auto line_end = [&] {
    if (line_end_ <= begin) line_end_ = std::min(text_.find('\n', begin), text_.size());
    return line_end_;
  };
  const size_t limit = line_end_ > 0 ? line_end() : text_.size();
  int64_t depth = 0;
  for (const size_t brace : OffsetsWithin(index_.braces(), begin, limit)) {
    depth += '|' - text_[brace];  // which lies between the two braces
    if (depth > 0) continue;
    // A brace inside a string is followed by more of the payload.
    const std::string_view rest = text_.substr(brace + 1, kLongestKey);
    const size_t quote = rest.find('"');
    if (quote == kNowhere || !rest.substr(quote).starts_with("\",\"") || rest.find('{') < quote) {
      return brace + 1;
    }
    depth = 1;
  }

  const size_t end = line_end();
  const size_t brace = text_.substr(begin, end - begin).rfind('}');
  const bool prose_follows = brace != kNowhere &&
                             !text_.substr(begin + brace, end - begin - brace).contains("\":") &&
                             ByteAt(text_, begin + brace + 1) == ' ';
  return prose_follows ? begin + brace + 1 : end;
}

// Both loops collect without branching, since which keys pass is too random to predict.
void PayloadReducer::FindFields(size_t begin, size_t end) {
  static const KeyFilter filter;
  const std::span<const uint32_t> keys = OffsetsWithin(index_.keys(), begin, end);
  if (candidates_.size() <= 2 * keys.size()) candidates_.resize(2 * keys.size() + 1);
  const char* const text = text_.data();
  uint32_t* next = candidates_.data();
  auto key = keys.begin();
  for (; key != keys.end() && *key <= KeyFilter::kBytes; ++key) *next++ = *key;
  for (; key != keys.end(); ++key) {
    const uint32_t colon = *key;
    *next = colon;
    next += filter.MayHaveRole(text + colon);
  }
  const uint32_t* const first_with_prose = next;
  const size_t first = keys.data() - index_.keys().data();
  for (const size_t at : OffsetsWithin(index_.keys_with_prose(), first, first + keys.size())) {
    const uint32_t colon = index_.keys()[at];
    *next = colon;
    next += !IsNameOrAddress(text_, colon);
  }
  for (const uint32_t* colon = candidates_.data(); colon != next; ++colon) {
    const WordRoles roles = RolesOfKeyAt(*colon);
    if (colon < first_with_prose) {
      if (roles & kTellingKey) ReadField(*colon, end, roles);
    } else if ((roles & kRemarkKey) && IsBesideFailureCode(*colon)) {
      ReadField(*colon, end, kReasonKey);
    } else if (!(roles & (kTellingKey | kDataKey))) {
      ReadField(*colon, end, roles);
    }
  }
}

// Whether the key is in the same object as a number that reports a failure.
bool PayloadReducer::IsBesideFailureCode(size_t colon) const {
  constexpr size_t kMostBraces = 64;  // keeps the time linear
  if (code_.empty() || code_ == "0" || code_ == "200" || IsLetter(code_[0])) return false;
  const std::span<const uint32_t> between =
      OffsetsWithin(index_.braces(), std::min(colon, code_colon_), std::max(colon, code_colon_));
  if (between.size() > kMostBraces) return false;
  int depth = 0;
  for (const size_t brace : between) {
    depth += text_[brace] == '{' ? 1 : -1;
    if (depth < 0) return false;
  }
  return depth == 0;
}

// Remembers short keys, since looking one up costs as much as indexing several hundred bytes.
WordRoles PayloadReducer::RolesOfKeyAt(size_t colon) {
  const auto look_up = [&] { return RolesOfKey(KeyBefore(text_, colon)); };
  uint64_t early = 0;
  uint64_t late = 0;
  if (colon <= sizeof early + sizeof late || text_[colon - 1] != '"') [[unlikely]]
    return look_up();
  std::memcpy(&late, &text_[colon - 1 - sizeof late], sizeof late);
  std::memcpy(&early, &text_[colon - 1 - sizeof late - sizeof early], sizeof early);
  const uint64_t late_mask = FromLastQuote(late);
  const uint64_t early_mask = FromLastQuote(early);
  const uint64_t is_short = StartsWithQuote(late, late_mask);
  if ((is_short | StartsWithQuote(early, early_mask)) == 0) [[unlikely]]
    return look_up();
  late &= late_mask;
  early &= early_mask & ~is_short;
  constexpr uint64_t kOdd = 0x9E3779B97F4A7C15;
  KnownKey& known =
      known_keys_[((early >> 8) * kOdd + late + (late >> 32)) * kOdd >> (64 - kKnownKeyBits)];
  if (((known.bytes[0] ^ early) | (known.bytes[1] ^ late)) != 0) [[unlikely]]
    known = {{early, late}, look_up()};
  return known.roles;
}

void PayloadReducer::ReadField(size_t colon, size_t end, WordRoles roles) {
  const std::string_view text = text_.substr(0, end);
  size_t at = SkipBlanks(text, colon + 1);
  const bool list = ByteAt(text, at) == '[';
  do {
    const JsonScalar value = ScalarAt(text, SkipBlanks(text, at + (list ? 1 : 0)));
    const WordRoles code_roles = roles & (kCodeKey | kStatusKey);
    if (code_roles != 0 && IsCode(value.text)) {
      if (code_.empty() || ((code_roles & kCodeKey) && !(code_roles_ & kCodeKey))) {
        code_ = value.text;
        code_colon_ = colon;
        code_roles_ = code_roles;
      }
    } else if (FieldMatters(roles, value)) {
      const std::string_view key = KeyBefore(text, colon);
      if (!key.empty()) fields_.push_back({key, value.text});
    }
    at = value.end;
  } while (list && ByteAt(text, at) == ',');
}

void PayloadReducer::ListAllKeys(size_t begin, size_t end) {
  const std::string_view text = text_.substr(0, end);
  for (const size_t colon : OffsetsWithin(index_.keys(), begin, end)) {
    const std::string_view key = KeyBefore(text, colon);
    if (key.empty() || HasDigit(key)) continue;
    std::string_view label;
    if (RolesOfKeyAt(colon) & kLabelKey) {
      const JsonScalar value = ScalarAt(text, SkipBlanks(text, colon + 1));
      if (value.quoted && !HasDigit(value.text)) label = value.text;
    }
    fields_.push_back({key, label});
  }
}

void PayloadReducer::AppendFields(std::string& out) {
  std::ranges::sort(fields_);
  fields_.erase(std::unique(fields_.begin(), fields_.end()), fields_.end());
  out += '{';
  for (const Field& field : fields_) {
    out.append("\"").append(field.key).append("\":");
    if (field.value.empty()) {
      out.append(kMask).append(",");
    } else {
      out.append("\"").append(field.value).append("\",");
    }
  }
  out.append(kMask).append("}");
}

}  // namespace errsift
