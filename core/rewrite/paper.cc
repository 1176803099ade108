#include "core/rewrite/paper.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "absl/strings/ascii.h"
#include "core/rewrite/lazy_regex.h"

namespace errsift {

std::string_view PaperRulesYaml();

namespace {

struct PaperRule {
  std::string name;
  LazyRegex regex;
  std::string replace;
};

const std::vector<PaperRule>& PaperRules() {
  static const auto* const rules = [] {
    auto* read = new std::vector<PaperRule>;
    const ConfigNode file = ConfigNode::Parse(PaperRulesYaml(), "paper-rules.yaml").value();
    const std::vector<ConfigNode> items = file.Items().value();
    for (const ConfigNode& item : items) {
      const RewriteRule rule = ReadRewriteRule(item).value();
      read->push_back({rule.name, LazyRegex(rule.match, RegexUnit::kByte), rule.replace});
    }
    return read;
  }();
  return *rules;
}

std::string RunPaperRules(std::string_view message, std::vector<RewriteStep>* steps) {
  std::string text(message);
  for (const PaperRule& rule : PaperRules()) {
    if (RE2::GlobalReplace(&text, *rule.regex, rule.replace) > 0 && steps != nullptr) {
      steps->push_back({rule.name, text});
    }
  }
  return text;
}

enum ByteTrait : uint8_t { kWordByte = 1, kDigitByte = 2, kBase64Byte = 4, kEndsUrl = 8 };

constexpr std::array<uint8_t, 256> kByteTraits = [] {
  std::array<uint8_t, 256> traits{};
  for (int c = 'a'; c <= 'z'; ++c) traits[c] = traits[c - 'a' + 'A'] = kWordByte | kBase64Byte;
  for (int c = '0'; c <= '9'; ++c) traits[c] = kWordByte | kDigitByte | kBase64Byte;
  traits['_'] = kWordByte | kBase64Byte;
  traits['+'] = traits['/'] = traits['-'] = kBase64Byte;
  for (const char c : std::string_view(" \t\n\f\r\"")) traits[c] = kEndsUrl;
  return traits;
}();

// As in the rule "base64 or token".
constexpr size_t kShortestBase64 = 40;

// Writes a shape. No stand-in is longer than what it stands for, and each is removed by the same
// rule or a later one, with the same neighbours.
class PaperShaper {
 public:
  PaperShaper(std::string_view message, char* out) : rest_(message), begin_(out), out_(out) {}

  std::string_view Run() {
    while (!rest_.empty()) {
      if (Has(0, kBase64Byte)) {
        ShrinkWords();
      } else if (const size_t json = JsonValueSize(); json > 0) {
        Replace(json, "\":\"\"");
      } else if (rest_.starts_with("://")) {
        size_t size = 3;
        while (size < rest_.size() && !Has(size, kEndsUrl)) ++size;
        Replace(size, "://");
      } else if (const size_t foreign = ForeignTextSize(); foreign > 0) {
        Replace(foreign, "\x80");
      } else {
        *out_++ = rest_[0];
        rest_.remove_prefix(1);
      }
    }
    return {begin_, out_};
  }

 private:
  bool Has(size_t at, ByteTrait trait) const {
    return at < rest_.size() && (kByteTraits[static_cast<uint8_t>(rest_[at])] & trait) != 0;
  }

  void Replace(size_t size, std::string_view stand_in) {
    std::memcpy(out_, stand_in.data(), stand_in.size());
    out_ += stand_in.size();
    rest_.remove_prefix(size);
  }

  // A JWT keeps its start, by which redaction finds the parts after it.
  std::string_view ValueStandIn(size_t size) const {
    constexpr std::string_view kJwt = "eyJ00000";
    return size >= kJwt.size() && rest_.starts_with("eyJ") ? kJwt : "0";
  }

  void ShrinkWords() {
    size_t run = 0;
    uint8_t traits = 0;
    for (; Has(run, kBase64Byte); ++run) traits |= kByteTraits[static_cast<uint8_t>(rest_[run])];
    // The URL rule takes its scheme out of the run before the base64 rule measures it.
    const bool before_url = rest_.substr(run).starts_with("://");
    if (run >= kShortestBase64 && !before_url) return Replace(run, ValueStandIn(run));
    if ((traits & kDigitByte) == 0 || before_url) return Replace(run, rest_.substr(0, run));
    while (Has(0, kBase64Byte)) {
      size_t word = 0;
      bool digit = false;
      for (; Has(word, kWordByte); ++word) digit |= Has(word, kDigitByte);
      word = std::max<size_t>(word, 1);
      Replace(word, digit ? ValueStandIn(word) : rest_.substr(0, word));
    }
  }

  // What the rule "JSON value" matches here. A value cut off at its quote is left as it is.
  size_t JsonValueSize() const {
    if (!rest_.starts_with("\":")) return 0;
    const size_t value = rest_.starts_with("\": ") ? 3 : 2;
    for (const std::string_view word : {"true", "false", "null"}) {
      if (rest_.substr(value).starts_with(word) && !Has(value + word.size(), kWordByte)) {
        return value + word.size();
      }
    }
    if (rest_.size() <= value + 1 || rest_[value] != '"') return 0;
    for (size_t quote = value; (quote = rest_.find('"', quote + 1)) != std::string_view::npos;) {
      const size_t backslashes = quote - 1 - rest_.find_last_not_of('\\', quote - 1);
      if (backslashes % 2 == 0) return quote + 1;
    }
    return rest_.size();
  }

  // Bytes beyond ASCII and Unicode escapes.
  size_t ForeignTextSize() const {
    size_t size = 0;
    while (size < rest_.size()) {
      const std::string_view next = rest_.substr(size, 6);
      if (!absl::ascii_isascii(next[0])) {
        ++size;
      } else if (next.size() == 6 && next.starts_with("\\u") &&
                 std::all_of(next.begin() + 2, next.end(), absl::ascii_isxdigit)) {
        size += next.size();
      } else {
        break;
      }
    }
    return size;
  }

  std::string_view rest_;
  char* const begin_;
  char* out_;
};

}  // namespace

std::string PaperTemplate(std::string_view message) { return RunPaperRules(message, nullptr); }

std::vector<RewriteStep> ExplainPaperTemplate(std::string_view message) {
  std::vector<RewriteStep> steps;
  RunPaperRules(message, &steps);
  return steps;
}

std::string_view PaperShape(std::string_view message, std::string& buffer) {
  if (buffer.size() < message.size()) buffer.resize(message.size());
  return PaperShaper(message, buffer.data()).Run();
}

}  // namespace errsift
