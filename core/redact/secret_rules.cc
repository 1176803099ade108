#include "core/redact/secret_rules.h"

#include <glog/logging.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/redact/value_extent.h"
#include "core/rewrite/lazy_regex.h"
#include "core/rewrite/literal_finder.h"

namespace errsift {

std::string_view RedactionRulesYaml();

namespace {

// The fields are described in config/redaction-rules.yaml.
struct SecretRule {
  SecretKind kind;
  std::vector<std::string> after;
  std::string back;
  bool whole_word;
  std::string then;
  LazyRegex match;
  std::optional<LazyRegex> unless;
};

std::string BuiltInText(const ConfigNode& node) {
  std::string text;
  CHECK(node.Read(text).ok());
  return text;
}

std::vector<std::string> BuiltInWords(const ConfigNode& node) {
  return absl::StrSplit(BuiltInText(node), absl::ByAnyChar(" \n"), absl::SkipEmpty());
}

// Whether a word starts here: after no letter, after an escape such as "\n", or as in camelCase.
bool StartsWord(std::string_view text, size_t at) {
  return at == 0 || !absl::ascii_isalnum(text[at - 1]) || (at >= 2 && text[at - 2] == '\\') ||
         (absl::ascii_islower(text[at - 1]) && absl::ascii_isupper(text[at]));
}

bool EndsWithWord(std::string_view text, const std::vector<std::string>& words) {
  if (!text.empty() && !absl::ascii_isalnum(text.back())) text.remove_suffix(1);
  return std::any_of(words.begin(), words.end(), [&](const std::string& word) {
    return absl::EndsWithIgnoreCase(ToAbsl(text), word);
  });
}

// Where the run of letters, digits and `also` bytes that ends at `at` starts, but not before
// `floor`. Letters of two bytes count: Latin, Greek, Cyrillic. Chinese has no spaces, so it ends a
// run.
size_t StartOfRun(std::string_view text, size_t at, size_t floor, std::string_view also) {
  while (at > floor) {
    if (absl::ascii_isalnum(text[at - 1]) || also.contains(text[at - 1])) {
      --at;
    } else if (at - floor >= 2 && static_cast<uint8_t>(text[at - 2] - '\xc3') <= 0xD7 - 0xC3) {
      at -= 2;
    } else {
      break;
    }
  }
  // The letter of an escape such as "\n" is no part of what follows it.
  return at + (at > 0 && text[at - 1] == '\\' && absl::ascii_isalpha(text[at]) ? 1 : 0);
}

// Whether the text holds only masks ("<*>", "<redacted>", "****") and the like.
bool IsMasked(std::string_view value) {
  while (!value.empty()) {
    size_t size = 1;
    if (value[0] == '<') {
      size = value.find_first_not_of("*abcdefghijklmnopqrstuvwxyz", 1);
      if (size == std::string_view::npos || value[size++] != '>') return false;
    } else if (!std::string_view("*?-.:/ ").contains(value[0])) {
      return false;
    }
    value.remove_prefix(size);
  }
  return true;
}

class SecretRules {
 public:
  static const SecretRules& Get() {
    static const auto* const rules = new SecretRules;
    return *rules;
  }

  void Find(std::string_view text, SecretKinds kinds, std::vector<SecretSpan>& spans) const {
    std::vector<std::pair<size_t, size_t>> hits;  // rule and offset
    keywords_.Find(text, [&](size_t keyword, size_t at) {
      const SecretRule& rule = rules_[rule_of_keyword_[keyword]];
      if (kinds[rule.kind] && (!rule.whole_word || StartsWord(text, at)) &&
          (rule.after.empty() || EndsWithWord(text.substr(0, at), rule.after))) {
        hits.emplace_back(rule_of_keyword_[keyword], at);
      }
      return true;
    });
    std::sort(hits.begin(), hits.end());
    // A rule skips keywords in text that it has read, which keeps the time linear.
    size_t read_to = 0;
    absl::flat_hash_set<size_t> secret_ends;
    for (size_t i = 0; i < hits.size(); ++i) {
      const auto [rule, at] = hits[i];
      if (i > 0 && rule != hits[i - 1].first) read_to = 0;
      // In "user:password@host.example" the host is no address.
      if (at < read_to || (rules_[rule].kind == kEmailSecret && secret_ends.contains(at))) continue;
      const SecretSpan span = Apply(rules_[rule], text, at, read_to);
      if (IsMasked(span.In(text))) continue;
      spans.push_back(span);
      secret_ends.insert(span.end);
    }
  }

  size_t CompileAll() const {
    return std::count_if(rules_.begin(), rules_.end(), [](const SecretRule& rule) {
      return rule.match->ok() && (!rule.unless || (*rule.unless)->ok());
    });
  }

 private:
  SecretRules() {
    const ConfigNode file = ConfigNode::Parse(RedactionRulesYaml(), "redaction-rules.yaml").value();
    for (std::string& word : BuiltInWords(file["empty_values"])) empty_values_.insert(word);
    for (std::string& word : BuiltInWords(file["prose_words"])) prose_words_.insert(word);
    const auto parts = file["parts"].Entries().value();
    const std::vector<ConfigNode> items = file["rules"].Items().value();
    std::vector<std::string> keywords;
    for (const ConfigNode& item : items) {
      std::string match = BuiltInText(item["match"]);
      for (const auto& [name, part] : parts) {
        absl::StrReplaceAll({{absl::StrCat("{", name, "}"), BuiltInText(part)}}, &match);
      }
      const ConfigNode kind = item["kind"];
      rules_.push_back({kind.present() ? ReadSecretKind(kind).value() : kCredentialSecret,
                        BuiltInWords(item["after"]), BuiltInText(item["back"]),
                        item["words"].present(), BuiltInText(item["then"]),
                        LazyRegex(match, RegexUnit::kByte), std::nullopt});
      if (const ConfigNode unless = item["unless"]; unless.present()) {
        rules_.back().unless.emplace(BuiltInText(unless), RegexUnit::kByte);
      }
      for (std::string& word : BuiltInWords(item[rules_.back().whole_word ? "words" : "at"])) {
        keywords.push_back(std::move(word));
      }
      rule_of_keyword_.resize(keywords.size(), rules_.size() - 1);
    }
    keywords_ = LiteralFinder(std::move(keywords));
  }

  // The secret at a keyword, or an empty span.
  SecretSpan Apply(const SecretRule& rule, std::string_view text, size_t at,
                   size_t& read_to) const {
    const size_t keyword = at;
    if (!rule.back.empty()) at = StartOfRun(text, at, read_to, rule.back);
    const RE2& regex = *rule.match;
    re2::StringPiece groups[2];
    const int last = std::min(regex.NumberOfCapturingGroups(), 1);
    if (!regex.Match(text, at, text.size(), RE2::ANCHOR_START, groups, last + 1)) {
      read_to = keyword + 1;
      return {};
    }
    const size_t begin = groups[last].data() - text.data();
    SecretSpan span = {begin, begin + groups[last].size()};
    read_to = span.end;
    if (!rule.then.empty()) {
      const ValueExtent value = FindValueExtent(text, span.end, rule.then == "line");
      read_to = value.span.end;
      // A sentence may end in "token:", but hardly in "X-Auth-Token:".
      const bool in_name = at > 0 && (text[at - 1] == '-' || text[at - 1] == '_');
      if (IsHarmless(rule.then == "token" && !in_name, span.In(text), value.span.In(text),
                     value.enclosed))
        return {};
      span = value.span;
    }
    return rule.unless && RE2::FullMatch(span.In(text), **rule.unless) ? SecretSpan{} : span;
  }

  bool IsHarmless(bool token, std::string_view key, std::string_view value, bool enclosed) const {
    // A random token of this many letters is hardly ever all in lower case.
    constexpr size_t kLongestPlainWord = 15;
    if (token && std::none_of(value.begin(), value.end(), absl::ascii_isalnum)) return true;
    if (value.empty()) return true;
    if (value.ends_with(':') || value.ends_with('!')) value.remove_suffix(1);
    const std::string word = absl::AsciiStrToLower(ToAbsl(value.substr(0, kLongestPlainWord + 1)));
    if (empty_values_.contains(word)) return true;
    if (enclosed || key.contains('=')) return false;
    if (prose_words_.contains(word)) return true;
    return token && !value.empty() && value.size() <= kLongestPlainWord &&
           absl::ascii_isalpha(value[0]) &&
           std::all_of(value.begin() + 1, value.end(), absl::ascii_islower);
  }

  std::vector<SecretRule> rules_;
  LiteralFinder keywords_;
  std::vector<size_t> rule_of_keyword_;
  absl::flat_hash_set<std::string> empty_values_;
  absl::flat_hash_set<std::string> prose_words_;
};

}  // namespace

absl::StatusOr<SecretKind> ReadSecretKind(const ConfigNode& node) {
  std::string name;
  RETURN_IF_ERROR(node.Read(name));
  if (name == "credentials") return kCredentialSecret;
  if (name == "emails") return kEmailSecret;
  if (name == "cards") return kCardSecret;
  return node.Error("expected credentials, emails or cards");
}

void FindSecretsByRule(std::string_view text, SecretKinds kinds, std::vector<SecretSpan>& spans) {
  SecretRules::Get().Find(text, kinds, spans);
}

size_t CompileSecretRules() { return SecretRules::Get().CompileAll(); }

}  // namespace errsift
