#include "core/extract/rules.h"

#include <gtest/gtest.h>

#include <set>
#include <string>

#include "core/base/text.h"
#include "core/extract/characters.h"
#include "core/extract/explain.h"
#include "tests/core/extract/test_rules.h"

namespace errsift {
namespace {

TEST(Rules, NameTheLineOfAFault) {
  for (const char* fault :
       {"colour: red", "rules: [{match: '(', replace: x}]", "split: ['(']", "merge: [{match: a}]",
        "merge: [{match: '(', name: a}]", "top_frames: 17", "framework_frames: ['']"}) {
    const auto rules = TryRules(std::string("stop_words: [a]\n") + fault);
    ASSERT_FALSE(rules.ok()) << fault;
    EXPECT_TRUE(ToStd(rules.status().message()).contains("test.yaml:2")) << rules.status();
  }
}

TEST(Rules, ApplySectionsInOrder) {
  const ConfigNode sections[] = {
      ConfigNode::Parse("rules: [{match: cat, replace: dog}]", "a").value(),
      {},
      ConfigNode::Parse("rules: [{match: dog, replace: '<*>'}]", "b").value()};
  EXPECT_EQ(TemplateOf("cat is out", Rules::Create(Profile::kDefault, sections, nullptr).value()),
            "<*> is out");
}

TEST(Rules, SplitByWhatTheyCapture) {
  Extractor extractor(TestRules(R"(split: ['HTTP (\d)\d\d', 'password=(\S+)'])"));
  EXPECT_EQ(ExtractCopy(extractor, "got HTTP 404").text, "got HTTP <*> ⟦4⟧");
  EXPECT_EQ(ExtractCopy(extractor, "got HTTP 503").text, "got HTTP <*> ⟦5⟧");
  EXPECT_EQ(ExtractCopy(extractor, "got HTTP 7").text, "got HTTP <*>");
  EXPECT_EQ(ExtractCopy(extractor, "bad password=swordfish").text, "bad password=<*> ⟦<redacted>⟧");
}

TEST(Rules, HideWhatTheOperatorCallsSecretWhileItHasItsDigits) {
  const auto redactor =
      Redactor::Create(ConfigNode::Parse(R"(patterns: ['ticket \d{2} (\w+)'])", "a").value())
          .value();
  const auto rules =
      Rules::Create(
          Profile::kDefault, {}, [&](std::string_view text) { return redactor->Redact(text); },
          redactor->patterns())
          .value();
  for (const char* message :
       {"bad ticket 77 swordfish today", "bad ticket \x1B[1m77\x1B[0m swordfish today"}) {
    EXPECT_EQ(TemplateOf(message, rules), "bad ticket <*> today");
    for (const ExplainStep& step : ExplainExtraction(rules, message)) {
      EXPECT_FALSE(step.text.contains("swordfish")) << step.text;
    }
  }
  EXPECT_EQ(TemplateOf("bad ticket 7 given", rules), "bad ticket <*> given");
}

TEST(Rules, ChooseTheFrames) {
  const std::string trace =
      "Oops\n\tat org.apache.A.b(A.java:1)\n\tat org.acme.rpc.C.d(C.java:2)\n\tat "
      "org.acme.E.f(E.java:3)";
  EXPECT_EQ(TemplateOf(trace), "Oops | at org.acme.rpc.C.d | at org.acme.E.f");
  EXPECT_EQ(TemplateOf(trace, TestRules("framework_frames: [org.acme.rpc]")),
            "Oops | at org.acme.E.f");
  EXPECT_EQ(TemplateOf(trace, TestRules("{application_frames: [org.apache], top_frames: 1}")),
            "Oops | at org.apache.A.b");
}

TEST(Rules, FingerprintWhatChangesTemplates) {
  std::set<uint64_t> seen = {TestRules("{}", Profile::kPaper)->fingerprint()};
  for (const char* yaml : {"{}", "rules: [{match: a, replace: b}]", "split: [a]", "top_frames: 2",
                           "framework_frames: [a]", "application_frames: [a]"}) {
    EXPECT_TRUE(seen.insert(TestRules(yaml)->fingerprint()).second) << yaml;
  }
  EXPECT_EQ(
      TestRules("{stop_words: [a], keep_words: [b], merge: [{match: c, name: d}]}")->fingerprint(),
      TestRules()->fingerprint());
}

}  // namespace
}  // namespace errsift
