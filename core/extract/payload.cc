#include "core/extract/payload.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "core/extract/characters.h"
#include "core/extract/code.h"
#include "core/extract/escapes.h"
#include "core/extract/pieces.h"

namespace errsift {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr size_t kLongestKey = 64;

// Tells from the last four bytes of a key that it has no role, which is true of most keys.
class KeyFilter {
 public:
  KeyFilter() {
    for (const std::string_view word :
         WordsWithRoles(kReasonKey | kLabelKey | kCodeKey | kStatusKey)) {
      AddEnding(std::string(word));
    }
  }

  // An escaped key ends in a backslash, and a space may precede the colon.
  bool MayHaveRole(const char* colon) const {
    const char* end = colon - 1;
    if (*end == ' ' || end[-1] == '\\') [[unlikely]]
      return true;
    return passes_[Place(end - kBytes)];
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
      passes_[Place(word.data() + word.size() - kBytes)] = true;
    } else if (word.size() == kBytes - 1) {
      for (const char before : std::string_view("\"'_-.abcdefghijklmnopqrstuvwxyz")) {
        AddEnding(before + word);
      }
    } else {
      for (const char before : std::string_view("{, ")) AddEnding(before + ('"' + word));
    }
  }

  static constexpr int kPlaceBits = 14;
  std::array<bool, 1 << kPlaceBits> passes_{};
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
  if (!IsQuote(ByteAt(text, at + depth))) {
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

uint64_t BitsFrom(size_t begin, size_t block) {
  return begin > block * 64 ? ~uint64_t{0} << begin % 64 : ~uint64_t{0};
}

uint64_t BitsBetween(size_t begin, size_t end, size_t block) {
  return BitsFrom(begin, block) & (end < block * 64 + 64 ? ~BitsFrom(end, block) : ~uint64_t{0});
}

bool EscapedValueMatters(WordRoles key, std::string_view value) {
  if ((key & kReasonKey) || value.find('\\') == kNowhere) return ValueMatters(key, value);
  std::string decoded;
  DecodeEscapes(value, decoded);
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
  marks_.resize(std::max(marks_.size(), text_.size() / 64 + 1));
  MarkJson(text_, marks_.data());
  unclosed_ = false;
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
  // One search in vain is enough: repeating it for every later payload would take quadratic time.
  const auto line_end = [&] { return std::min(text_.find('\n', begin), text_.size()); };
  const size_t limit = unclosed_ ? line_end() : text_.size();
  int64_t depth = 0;
  for (size_t block = begin / 64; block * 64 < limit; ++block) {
    const uint64_t wanted = BitsBetween(begin, limit, block);
    const uint64_t opens = marks_[block].opens & wanted;
    for (uint64_t bits = opens | (marks_[block].closes & wanted); bits != 0; bits &= bits - 1) {
      depth += (opens & bits & -bits) != 0 ? 1 : -1;
      if (depth > 0) continue;
      // A brace inside a string is followed by more of the payload.
      const size_t end = block * 64 + std::countr_zero(bits) + 1;
      const size_t quote = text_.substr(end, kLongestKey).find_first_of("\"{");
      if (quote == kNowhere || !text_.substr(end + quote).starts_with("\",\"")) return end;
      depth = 1;
    }
  }
  unclosed_ = true;
  const size_t end = line_end();
  const size_t brace = text_.substr(begin, end - begin).rfind('}');
  const bool prose_follows = brace != kNowhere &&
                             !Contains(text_.substr(begin + brace, end - begin - brace), "\":") &&
                             ByteAt(text_, begin + brace + 1) == ' ';
  return prose_follows ? begin + brace + 1 : end;
}

void PayloadReducer::FindFields(size_t begin, size_t end) {
  static const KeyFilter filter;
  size_t last_key = 0;
  bool seeking = false;  // no prose has been seen since the last key
  for (size_t block = begin / 64; block * 64 < end; ++block) {
    const uint64_t wanted = BitsBetween(begin, end, block);
    const uint64_t keys = marks_[block].keys & wanted;
    for (uint64_t bits = keys; bits != 0; bits &= bits - 1) {
      const size_t colon = block * 64 + std::countr_zero(bits);
      if (colon <= KeyFilter::kBytes || filter.MayHaveRole(&text_[colon]))
        ReadField(colon, end, false);
    }
    // The carry of an addition runs from each key to the first prose or key after it.
    const uint64_t prose = marks_[block].prose & wanted;
    uint64_t reached = 0;
    seeking = __builtin_add_overflow(~(keys | prose), keys << 1 | uint64_t{seeking}, &reached) ||
              (keys >> 63) != 0;
    for (uint64_t bits = reached & prose; bits != 0; bits &= bits - 1) {
      const uint64_t earlier = keys & ((bits & -bits) - 1);
      ReadField(earlier != 0 ? block * 64 + 63 - std::countl_zero(earlier) : last_key, end, true);
    }
    if (keys != 0) last_key = block * 64 + 63 - std::countl_zero(keys);
  }
}

void PayloadReducer::ReadField(size_t colon, size_t end, bool has_prose) {
  const std::string_view text = text_.substr(0, end);
  const std::string_view key = KeyBefore(text, colon);
  if (key.empty()) return;
  const WordRoles roles = RolesOfKey(key);
  // A key with a role is read once, whether or not its value has prose.
  if (has_prose == ((roles & (kReasonKey | kLabelKey | kCodeKey | kStatusKey)) != 0)) return;
  if (roles & kDataKey) return;
  size_t at = SkipBlanks(text, colon + 1);
  const bool list = ByteAt(text, at) == '[';
  do {
    const JsonScalar value = ScalarAt(text, SkipBlanks(text, at + (list ? 1 : 0)));
    const WordRoles code_roles = roles & (kCodeKey | kStatusKey);
    if (code_roles != 0 && IsCode(value.text)) {
      if (code_.empty() || ((code_roles & kCodeKey) && !(code_roles_ & kCodeKey))) {
        code_ = value.text;
        code_roles_ = code_roles;
      }
    } else if (value.quoted && EscapedValueMatters(roles, value.text)) {
      fields_.push_back({key, value.text});
    }
    at = value.end;
  } while (list && ByteAt(text, at) == ',');
}

void PayloadReducer::ListAllKeys(size_t begin, size_t end) {
  const std::string_view text = text_.substr(0, end);
  for (size_t block = begin / 64; block * 64 < end; ++block) {
    for (uint64_t bits = marks_[block].keys & BitsBetween(begin, end, block); bits != 0;
         bits &= bits - 1) {
      const size_t colon = block * 64 + std::countr_zero(bits);
      const std::string_view key = KeyBefore(text, colon);
      if (key.empty() || HasDigit(key)) continue;
      const WordRoles roles = RolesOfKey(key);
      const JsonScalar value = ScalarAt(text, SkipBlanks(text, colon + 1));
      const bool counts = value.quoted && !HasDigit(value.text) && (roles & kLabelKey);
      fields_.push_back({key, counts ? value.text : std::string_view()});
    }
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
