#include "core/rewrite/rewriter.h"

#include <gmock/gmock.h>
#include <re2/re2.h>

#include "core/base/record.h"
#include "core/rewrite/required_literals.h"
#include "tests/core/rewrite/random_text.h"

namespace errsift {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

absl::StatusOr<std::shared_ptr<const Rewriter>> RewriterOf(std::string_view yaml) {
  return Rewriter::Create(ConfigNode::Parse(yaml, "rules.yaml")->Items().value());
}

TEST(Rewriter, AppliesRulesInOrderAndSaysWhichMatched) {
  const auto rewriter = RewriterOf(R"(
- {name: cart, match: 'cart-([a-z]+)', replace: 'basket \1'}
- {match: never, replace: ''}
- {match: 'basket \w+', replace: basket})")
                            .value();
  std::string buffer;
  std::vector<size_t> fired;
  const std::string_view result = rewriter->Apply("lost cart-blue \xff", buffer, &fired);
  EXPECT_EQ(result, "lost basket \xff");
  EXPECT_EQ(buffer.size(), result.size() + kPadding);
  EXPECT_THAT(fired, ElementsAre(0, 2));

  const std::vector<RewriteStep> steps = rewriter->Explain("cart-red");
  ASSERT_EQ(steps.size(), 2);
  EXPECT_EQ(steps[0].rule, "cart");
  EXPECT_EQ(steps[0].text, "basket red");
  EXPECT_EQ(steps[1].rule, "basket \\w+");

  const std::string_view untouched = "cart-7";
  EXPECT_EQ(rewriter->Apply(untouched, buffer).data(), untouched.data());
}

TEST(Rewriter, AFaultyRuleIsNamedByFileAndLine) {
  const std::pair<const char*, const char*> cases[] = {
      {"- {match: a, replace: b}\n- {match: '(a', replace: b}", "rules.yaml:2: match: not a valid"},
      {"- {match: a, replace: '\\1'}", "rules.yaml:1: replace: "},
      {"- {match: '', replace: b}", "the regex is empty"},
      {"- {match: a}", "needs 'match' and 'replace'"},
      {"- {match: a, with: b}", "unknown key"}};
  for (const auto& [yaml, error] : cases) {
    EXPECT_THAT(RewriterOf(yaml).status().ToString(), HasSubstr(error));
  }
}

TEST(Rewriter, TheFingerprintFollowsWhatRulesDoAndNotTheirNames) {
  const uint64_t first = Rewriter({{"x", "ab", "c"}}).fingerprint();
  EXPECT_EQ(first, Rewriter({{"y", "ab", "c"}}).fingerprint());
  EXPECT_NE(first, Rewriter({{"x", "a", "bc"}}).fingerprint());
}

TEST(RequiredLiterals, PutsTheLongestFirst) {
  EXPECT_THAT(RequiredLiterals(R"(id=\d+ Refunded)"),
              ElementsAre(ElementsAre(" refunded"), ElementsAre("id=")));
  EXPECT_THAT(RequiredLiterals("red|green"), ElementsAre(UnorderedElementsAre("red", "green")));
  EXPECT_THAT(RequiredLiterals("订单\\d+"), ElementsAre(ElementsAre("订单")));
  EXPECT_THAT(RequiredLiterals(R"(word|\d+)"), IsEmpty());
}

TEST(Rewriter, EqualsGlobalReplaceRuleByRule) {
  const std::vector<std::string> parts = {"ask",  "Kit",   "(?i)",   "(?i:ask)",  "|",     "\\d+",
                                          ".",    "[a-c]", "É",      "été",       "订单",  "\\b",
                                          "^",    "$",     "(ask)?", "(kit|sky)", "x*",    "\\w{2}",
                                          "[^a]", " ",     "\u0130", "\u212Ait",  "[kK]it"};
  const std::vector<std::string> words = {
      "ask", "ASK",  "a\u017Fk", "as\u212A", "Kit", "kit", "\u212Ait", "sky",  "É",      "é", "été",
      "ÉTÉ", "订单", "7",        " ",        "b",   "x",   "\xff",     "\xe8", "\u0130", "i"};
  std::mt19937 random(2);
  int changed = 0;
  for (int round = 0; round < 300; ++round) {
    std::vector<RewriteRule> rules(round % 100 == 0 ? 70 : 1 + random() % 4);
    std::vector<std::unique_ptr<RE2>> plain;
    for (RewriteRule& rule : rules) {
      rule.match = RandomText(random, parts, 3) + parts[random() % parts.size()];
      rule.replace = RandomText(random, words, 1);
      if (rules.size() > 4) rule.match = "(?:" + rule.match + ")sky";
      plain.push_back(std::make_unique<RE2>(rule.match));
    }
    const Rewriter rewriter(rules);
    std::string buffer;
    for (int i = 0; i < 60; ++i) {
      const std::string text = RandomText(random, words, 8);
      std::string expected = text;
      for (size_t rule = 0; rule < rules.size(); ++rule) {
        RE2::GlobalReplace(&expected, *plain[rule], rules[rule].replace);
      }
      ASSERT_EQ(rewriter.Apply(text, buffer), expected) << rules[0].match << " on " << text;
      changed += expected != text;
    }
  }
  EXPECT_GT(changed, 3000);
}

}  // namespace
}  // namespace errsift
