#include "tests/bench/message_plan.h"

#include <cstring>
#include <map>

#include "absl/strings/str_split.h"

namespace errsift {
namespace {

constexpr size_t kCopyBytes = 32;
constexpr size_t kPoolUnits = 1 << 14;
constexpr size_t kMostUnits = 1024;
constexpr size_t kMostRepeats = 4;
constexpr uint16_t kWordUnit = 16;

// Copies in whole blocks, so it reads and writes up to kCopyBytes past the end.
char* CopyBlocks(const char* from, size_t size, char* out) {
  size_t at = 0;
  do {
    std::memcpy(out + at, from + at, kCopyBytes);
    at += kCopyBytes;
  } while (at < size);
  return out + size;
}

std::string RandomPool(std::string_view alphabet, size_t unit) {
  SeededRandom random(alphabet.size(), unit);
  std::string pool;
  for (size_t i = 0; i < kPoolUnits + kMostUnits; ++i) {
    pool.append(alphabet.substr(random.Below(alphabet.size() / unit) * unit, unit));
  }
  return pool;
}

std::string WordPool(const char* words) {
  std::string alphabet;
  for (const absl::string_view word : absl::StrSplit(words, ' ')) {
    alphabet.append(word.data(), word.size()).append(kWordUnit - word.size(), char(word.size()));
  }
  return RandomPool(alphabet, kWordUnit);
}

struct ValueKind {
  const std::string* pool;
  uint16_t unit, least, most;
};

const std::map<std::string_view, ValueKind>& ValueKinds() {
  static const std::string leading = RandomPool("123456789", 1);
  static const std::string digits = RandomPool("0123456789", 1);
  static const std::string hex = RandomPool("0123456789abcdef", 1);
  static const std::string base64 =
      RandomPool("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", 1);
  static const std::string places = RandomPool(
      "北京上海广州深圳杭成都南西东中山湖江河路街道区园门桥站场大厦广新华人民建设和平科技学院机",
      3);
  static const std::string escapes =
      RandomPool(R"(\u5317\u4eac\u4e0a\u6d77\u8def\u8857\u533a\u7ad9\u5927\u53a6\u56ed\u95e8)", 6);
  static const std::string flags = WordPool("true false");
  static const std::string platforms = WordPool("android ios web miniapp");
  static const std::string cities = WordPool("beijing shanghai chengdu wuhan xian suzhou tianjin");
  static const std::map<std::string_view, ValueKind> kinds = {{"d", {&leading, 1, 1, 1}},
                                                              {"dd", {&leading, 1, 2, 2}},
                                                              {"0-3", {&digits, 1, 0, 3}},
                                                              {"2-6", {&digits, 1, 2, 6}},
                                                              {"7-13", {&digits, 1, 7, 13}},
                                                              {"x4", {&hex, 1, 4, 4}},
                                                              {"x8", {&hex, 1, 8, 8}},
                                                              {"x12", {&hex, 1, 12, 12}},
                                                              {"hex", {&hex, 1, 16, 16}},
                                                              {"md5", {&hex, 1, 32, 32}},
                                                              {"b64", {&base64, 1, 86, 86}},
                                                              {"blob", {&base64, 1, 410, 620}},
                                                              {"zh", {&places, 3, 4, 16}},
                                                              {"escaped", {&escapes, 6, 3, 9}},
                                                              {"bool", {&flags, kWordUnit, 1, 1}},
                                                              {"os", {&platforms, kWordUnit, 1, 1}},
                                                              {"city", {&cities, kWordUnit, 1, 1}}};
  return kinds;
}

const std::map<std::string_view, std::string_view>& CompoundValues() {
  static const std::map<std::string_view, std::string_view> values = {
      {"n", "{d}{0-3}"},
      {"id", "{d}{7-13}"},
      {"f", "{dd}.{2-6}"},
      {"ip", "10.{dd}.{d}.{dd}:80{dd}"},
      {"uuid", "{x8}-{x4}-{x4}-{x4}-{x12}"},
      {"url", "http://{ip}/api/v{d}/call?id={id}"},
      {"path", "/data/app/{n}/part-{x8}.dat"}};
  return values;
}

}  // namespace

MessagePlan::MessagePlan(std::string_view pattern) : sections_(1, {std::vector<Piece>(1)}) {
  Add(pattern);
  text_.append(kCopyBytes, ' ');
  room_ = kCopyBytes;
  for (const Section& section : sections_) {
    for (const Piece& piece : section.pieces) {
      room_ += (section.repeat == '*' ? kMostRepeats : 1) *
               (piece.text_size + piece.unit * (piece.least + piece.spread));
    }
  }
}

void MessagePlan::Add(std::string_view pattern) {
  while (!pattern.empty()) {
    const size_t close = pattern[0] == '{' ? pattern.find('}') : std::string_view::npos;
    const std::string_view name = close == pattern.npos ? "" : pattern.substr(1, close - 1);
    const Piece next = {.text_begin = static_cast<uint32_t>(text_.size())};
    Piece& piece = sections_.back().pieces.back();
    if (name == "?" || name == "*" || name == ".") {
      sections_.push_back({{next}, name[0]});
    } else if (const auto parts = CompoundValues().find(name); parts != CompoundValues().end()) {
      Add(parts->second);
    } else if (const auto kind = ValueKinds().find(name); kind != ValueKinds().end()) {
      const auto& [pool, unit, least, most] = kind->second;
      piece.pool = pool->data();
      piece.unit = unit;
      piece.least = least;
      piece.spread = most - least + 1;
      piece.word = unit == kWordUnit;
      sections_.back().pieces.push_back(next);
    } else {
      text_.push_back(pattern[0]);
      ++piece.text_size;
      pattern.remove_prefix(1);
      continue;
    }
    pattern.remove_prefix(close + 1);
  }
}

char* MessagePlan::Write(SeededRandom& random, char* out) const {
  SeededRandom local = random;  // stays in a register, though `out` may alias anything
  const char* const text = text_.data();
  for (const Section& section : sections_) {
    size_t times = 1;
    if (section.repeat == '?') times = local.Below(3) > 0;
    if (section.repeat == '*') times = 1 + local.Below(kMostRepeats);
    for (; times > 0; --times) {
      for (const Piece piece : section.pieces) {
        out = CopyBlocks(text + piece.text_begin, piece.text_size, out);
        if (piece.pool == nullptr) continue;
        const uint64_t bits = local.Next();
        const char* const value = piece.pool + bits % kPoolUnits * piece.unit;
        const size_t units = piece.least + (((bits >> 32) * piece.spread) >> 32);
        out = CopyBlocks(value, piece.word ? value[kWordUnit - 1] : units * piece.unit, out);
      }
    }
  }
  random = local;
  return out;
}

}  // namespace errsift
