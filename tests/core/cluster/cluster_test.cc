#include "core/cluster/cluster.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "tests/core/extract/test_rules.h"

namespace errsift {
namespace {

using Texts = std::vector<std::string>;

// Each template's category text.
std::map<std::string, std::string> CategoriesOf(const Texts& templates, const Rules& rules) {
  std::vector<ClusterInput> inputs;
  inputs.reserve(templates.size());
  for (const std::string& text : templates) inputs.push_back({text, text.size()});
  const Grouping grouping = ClusterTemplates(inputs, rules);
  std::map<std::string, std::string> categories;
  for (size_t at = 0; at < templates.size(); ++at)
    categories[templates[at]] = grouping.texts[grouping.category_of[at]];
  return categories;
}

std::set<std::string> CategoryTexts(const Texts& templates,
                                    const std::shared_ptr<const Rules>& rules = TestRules()) {
  std::set<std::string> texts;
  for (const auto& [text, category] : CategoriesOf(templates, *rules)) texts.insert(category);
  return texts;
}

// The messages of one entry of groups.txt.
Texts ExpandChoices(const std::string& entry) {
  std::vector<Texts> parts;
  size_t count = 1;
  for (const auto part :
       absl::StrSplit(absl::StrReplaceAll(entry, {{"⟩", "⟨"}, {"␛", "\x1B"}}), "⟨")) {
    parts.push_back(absl::StrSplit(part, "¦"));
    count = std::max(count, parts.back().size());
  }
  Texts messages(count);
  for (size_t at = 0; at < count; ++at) {
    for (const Texts& choices : parts) messages[at] += choices[at % choices.size()];
  }
  return messages;
}

// Per case, its entries.
std::map<std::string, Texts> ReadGroupCases() {
  std::map<std::string, Texts> cases;
  Texts* entries = nullptr;
  std::ifstream file("testdata/groups.txt");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("## ")) entries = &cases[line.substr(3)];
    if (entries == nullptr) continue;
    if (line.starts_with("- ")) entries->push_back(line.substr(2));
    if (line.starts_with("  ")) entries->back().append("\n").append(line.substr(2));
  }
  return cases;
}

TEST(Cluster, GroupsEachCaseExactly) {
  const auto cases = ReadGroupCases();
  ASSERT_GE(cases.size(), 20);
  const auto rules = TestRules();
  Extractor extractor(rules);
  for (const auto& [name, entries] : cases) {
    SCOPED_TRACE(name);
    std::map<std::string, std::string> entry_of_template;
    Texts templates;
    for (const std::string& entry : entries) {
      for (const std::string& message : ExpandChoices(entry)) {
        const auto [found, is_new] =
            entry_of_template.emplace(ExtractCopy(extractor, message).text, entry);
        EXPECT_EQ(found->second, entry) << "share the template " << found->first;
        if (is_new) templates.push_back(found->first);
      }
    }
    std::map<std::string, std::string> category_of_entry;
    std::map<std::string, std::string> entry_of_category;
    for (const auto& [text, category] : CategoriesOf(templates, *rules)) {
      const std::string& entry = entry_of_template[text];
      EXPECT_EQ(category_of_entry.emplace(entry, category).first->second, category) << "are split";
      EXPECT_EQ(entry_of_category.emplace(category, entry).first->second, entry) << "are merged";
    }
  }
}

TEST(Cluster, IgnoresTheOrderOfTemplates) {
  std::mt19937 random(4);
  for (const Profile profile : {Profile::kDefault, Profile::kPaper}) {
    const auto rules = TestRules("{}", profile);
    Extractor extractor(rules);
    std::set<std::string> distinct;
    for (const auto& [name, entries] : ReadGroupCases()) {
      for (const std::string& entry : entries) {
        for (const std::string& message : ExpandChoices(entry))
          distinct.insert(ExtractCopy(extractor, message).text);
      }
    }
    Texts templates(distinct.begin(), distinct.end());
    const auto expected = CategoriesOf(templates, *rules);
    for (int round = 0; round < 3; ++round) {
      std::ranges::shuffle(templates, random);
      EXPECT_EQ(CategoriesOf(templates, *rules), expected);
    }
  }
}

TEST(Cluster, LearnsASlotFromFourNamesButNotThree) {
  Texts templates = {"heron left the ring", "puffin left the ring", "osprey left the ring"};
  EXPECT_EQ(CategoryTexts(templates).size(), 3);
  templates.emplace_back("plover left the ring");
  EXPECT_EQ(CategoryTexts(templates), std::set<std::string>{"<*> left the ring"});
}

TEST(Cluster, JoinsACategorysTextWithLaterVariants) {
  const Texts folded = {"<*> left the ring", "用户<*>的订单失败", "sync failed a=<*> b=<*>"};
  Texts templates = {"heron left the ring", "用户欧阳娜娜的订单失败",
                     "sync failed b=<*> c=<*> a=<*>"};
  templates.append_range(folded);
  EXPECT_EQ(CategoryTexts(templates), std::set(folded.begin(), folded.end()));
}

TEST(Cluster, GivesTheOperatorTheLastWord) {
  EXPECT_EQ(
      CategoryTexts({"peer reset", "peer refused", "peer trouble", "peer reset ⟦a⟧", "disk full"},
                    TestRules("merge: [{match: 'peer re', name: peer trouble}]")),
      (std::set<std::string>{"peer trouble", "peer trouble ⟦a⟧", "disk full"}));
  EXPECT_EQ(
      CategoryTexts({"disk full", "disk Really full"}, TestRules("stop_words: [really]")).size(),
      1);
  EXPECT_EQ(CategoryTexts({"lost user ada", "lost user bo", "lost user root"},
                          TestRules("keep_words: [root]")),
            (std::set<std::string>{"lost user <*>", "lost user root"}));
  for (const Profile profile : {Profile::kDefault, Profile::kPaper}) {
    EXPECT_EQ(CategoryTexts({"got HTTP ⟦4⟧", "got HTTP ⟦5⟧"}, TestRules("{}", profile)).size(), 2);
  }
}

TEST(Cluster, MergesShortTemplatesAsThePaperDoes) {
  EXPECT_EQ(CategoryTexts({"unauthorized", "disk full", "get passenger star request error pid",
                           "get passenger star request error"},
                          TestRules("{}", Profile::kPaper)),
            (std::set<std::string>{"unauthorized", "get passenger star request error pid"}));
}

TEST(Cluster, KeepsThePapersTenCommonestWords) {
  const std::string shared = "one two three four five six seven eight nine ten";
  EXPECT_EQ(CategoryTexts({"aa bb cc dd " + shared, shared + " ee ff gg hh"},
                          TestRules("{}", Profile::kPaper))
                .size(),
            1);
}

TEST(Cluster, TakesNoTemplates) {
  EXPECT_TRUE(CategoryTexts({}).empty());
  EXPECT_TRUE(CategoryTexts({}, TestRules("{}", Profile::kPaper)).empty());
}

TEST(FeatureWords, WeighProseAboveKeys) {
  const auto listed = [](std::string_view text, Profile profile) {
    std::vector<std::pair<std::string, double>> words;
    for (const FeatureWord& word : FeatureWords(text, *TestRules("{}", profile)))
      words.emplace_back(word.word, word.weight);
    return words;
  };
  using Weighed = std::vector<std::pair<std::string, double>>;
  EXPECT_EQ(listed("no job=<*> no <*> | at a.b", Profile::kDefault),
            (Weighed{{"no", 1}, {"job", 0.5}, {"a.b", 1}}));
  EXPECT_EQ(listed("no a job 12 no", Profile::kPaper), (Weighed{{"no", 1}, {"job", 1}}));
}

TEST(Cluster, GroupsAnyMixOfMarksAndWordsAlikeInEitherOrder) {
  const Texts bits = {"\"", "'",   "`",    "“",      "”",    "(",      ")",    "[", "]", "{",
                      "}",  "<",   ">",    "<*>",    "=",    ":",      ",",    " ", " ", " | ",
                      "at", "Ada", "user", "failed", "订单", "reason", "さん", "⟦", "⟧", "\\"};
  const std::shared_ptr<const Rules> rules = TestRules();
  std::mt19937 random(7733);
  for (int round = 0; round < 100; ++round) {
    std::set<std::string> distinct;
    while (distinct.size() < 100) {
      std::string text;
      for (size_t size = 1 + random() % 8; size > 0; --size) text += bits[random() % bits.size()];
      distinct.insert(text);
    }
    ASSERT_EQ(CategoriesOf({distinct.begin(), distinct.end()}, *rules),
              CategoriesOf({distinct.rbegin(), distinct.rend()}, *rules));
  }
}

}  // namespace
}  // namespace errsift
