#include "core/rewrite/rewriter.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/record.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/rewrite/lazy_regex.h"
#include "core/rewrite/required_literals.h"

namespace errsift {
namespace {

// A shorter literal is in most texts many times over, and would slow the pass that all rules share.
constexpr size_t kShortestTrigger = 3;

uint64_t RuleBit(size_t rule) { return uint64_t{1} << (rule % 64); }

}  // namespace

absl::StatusOr<std::string> ReadRegex(const ConfigNode& node) {
  std::string pattern;
  RETURN_IF_ERROR(node.Read(pattern));
  if (pattern.empty()) return node.Error("the regex is empty");
  const RE2 regex(pattern, RegexOptions(RegexUnit::kUtf8));
  if (!regex.ok()) return node.Error("not a valid RE2 regex: " + regex.error());
  return pattern;
}

absl::StatusOr<RewriteRule> ReadRewriteRule(const ConfigNode& item) {
  RETURN_IF_ERROR(item.CheckKeys({"name", "match", "replace"}));
  if (!item["match"].present() || !item["replace"].present()) {
    return item.Error("a rule needs 'match' and 'replace' (write replace: '' to delete the match)");
  }
  RewriteRule rule;
  ASSIGN_OR_RETURN(rule.match, ReadRegex(item["match"]));
  rule.name = rule.match;
  RETURN_IF_ERROR(item["name"].Read(rule.name));
  RETURN_IF_ERROR(item["replace"].Read(rule.replace));
  if (std::string fault; !RE2(rule.match).CheckRewriteString(rule.replace, &fault)) {
    return item["replace"].Error(fault);
  }
  return rule;
}

struct Rewriter::Compiled {
  LazyRegex regex;
  std::vector<LiteralFinder> required;  // besides the rule's triggers

  bool Matches(std::string_view text) const {
    return std::all_of(required.begin(), required.end(),
                       [&](const LiteralFinder& finder) { return finder.FindsAny(text); }) &&
           RE2::PartialMatch(text, *regex);
  }
};

absl::StatusOr<std::shared_ptr<const Rewriter>> Rewriter::Create(
    std::span<const ConfigNode> items) {
  std::vector<RewriteRule> rules;
  for (const ConfigNode& item : items) {
    ASSIGN_OR_RETURN(RewriteRule rule, ReadRewriteRule(item));
    rules.push_back(std::move(rule));
  }
  return std::make_shared<const Rewriter>(std::move(rules));
}

Rewriter::Rewriter(std::vector<RewriteRule> rules) : rules_(std::move(rules)) {
  std::vector<std::string> triggers;
  for (size_t i = 0; i < rules_.size(); ++i) {
    compiled_.push_back({LazyRegex(rules_[i].match, RegexUnit::kUtf8), {}});
    bool triggered = false;
    for (std::vector<std::string>& literals : RequiredLiterals(rules_[i].match)) {
      const auto is_long = [](const std::string& text) { return text.size() >= kShortestTrigger; };
      if (!triggered && std::all_of(literals.begin(), literals.end(), is_long)) {
        triggers.append_range(literals);
        rules_of_trigger_.resize(triggers.size(), RuleBit(i));
        triggered = true;
      } else {
        literals.insert(literals.end(), std::begin(kAsciiLookalikes), std::end(kAsciiLookalikes));
        compiled_.back().required.emplace_back(std::move(literals));
      }
    }
    if (!triggered) untriggered_rules_ |= RuleBit(i);
  }
  if (triggers.empty()) return;
  triggers.insert(triggers.end(), std::begin(kAsciiLookalikes), std::end(kAsciiLookalikes));
  rules_of_trigger_.resize(triggers.size(), ~uint64_t{0});
  triggers_ = LiteralFinder(std::move(triggers));
}

Rewriter::~Rewriter() = default;

uint64_t Rewriter::fingerprint() const {
  std::string all;
  for (const RewriteRule& rule : rules_) {
    absl::StrAppend(&all, rule.match.size(), ":", rule.match, rule.replace.size(), ":",
                    rule.replace);
  }
  return StableHash(all);
}

uint64_t Rewriter::Candidates(std::string_view text) const {
  uint64_t candidates = untriggered_rules_;
  triggers_.Find(text, [&](size_t trigger, size_t) {
    candidates |= rules_of_trigger_[trigger];
    return true;
  });
  return candidates;
}

bool Rewriter::Run(std::string_view text, uint64_t candidates, std::string& buffer,
                   absl::FunctionRef<void(size_t)> on_match) const {
  bool matched = false;
  for (size_t i = 0; i < compiled_.size() && candidates != 0; ++i) {
    if ((candidates & RuleBit(i)) == 0 || !compiled_[i].Matches(text)) continue;
    if (!std::exchange(matched, true)) buffer.assign(text);
    RE2::GlobalReplace(&buffer, *compiled_[i].regex, rules_[i].replace);
    text = buffer;
    on_match(i);
    candidates = Candidates(text);
  }
  return matched;
}

std::string_view Rewriter::Apply(std::string_view text, std::string& buffer,
                                 std::vector<size_t>* fired) const {
  const uint64_t candidates = Candidates(text);
  if (candidates == 0) return text;
  const bool matched = Run(text, candidates, buffer, [&](size_t rule) {
    if (fired != nullptr) fired->push_back(rule);
  });
  if (!matched) return text;
  buffer.append(kPadding, '\0');
  return {buffer.data(), buffer.size() - kPadding};
}

std::vector<RewriteStep> Rewriter::Explain(std::string_view text) const {
  std::vector<RewriteStep> steps;
  std::string buffer;
  Run(text, Candidates(text), buffer,
      [&](size_t rule) { steps.push_back({rules_[rule].name, buffer}); });
  return steps;
}

}  // namespace errsift
