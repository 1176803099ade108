#include "core/extract/extractor.h"

#include <gtest/gtest.h>

#include <random>
#include <string>
#include <utility>
#include <vector>

#include "core/base/text.h"
#include "core/extract/characters.h"
#include "core/extract/explain.h"
#include "tests/core/extract/test_rules.h"

namespace errsift {
namespace {

using TextPairs = std::vector<std::pair<std::string, std::string>>;

void ExpectTemplates(const TextPairs& cases,
                     const std::shared_ptr<const Rules>& rules = TestRules()) {
  Extractor extractor(rules);
  for (const auto& [message, expected] : cases) {
    EXPECT_EQ(ExtractCopy(extractor, message).text, expected) << message;
    EXPECT_EQ(ExplainExtraction(rules, message).back().text, expected) << message;
  }
}

TEST(Extractor, MasksValuesAndKeepsWords) {
  ExpectTemplates({
      {"", ""},
      {"  disk   full\t", "disk full"},
      {"timeout after 30ms, try 2 of 5.", "timeout after <*>, try <*> of <*>."},
      {"peer 10.0.0.7:80 and/or db.example.org can't read/write",
       "peer <*> and/or <*> can't read/write"},
      {"open /etc/hosts: denied (https://a1.example/x?y=z)", "open <*>: denied (<*>)"},
      {"java.io.IOException in Cart.add()", "java.io.IOException in Cart.add()"},
      {"dead facade at fadebace", "dead facade at <*>"},
      {"sent 1.5 GiB on Mon, 2 Mar 2026 08:15 GMT", "sent <*> on <*>"},
      {"\u00A0waited 30\u00A0ms for\u202Fit", "waited <*> for it"},
      {"May I retry", "May I retry"},
      {"ids 1, 2, 3 and (4), (5)", "ids <*> and (<*>)"},
      {"got 1 or 2 or 3 or 4", "got <*> or <*>"},
      {"user=ada reason=quota op=read ok=false dry=true",
       "user=<*> reason=quota op=read ok=false dry=<*>"},
      {"key YWJj0Q== is stale", "key <*> is stale"},
      {"DELETE FROM t WHERE a IN ('x', 'y z')", "DELETE FROM t WHERE a IN (<*>)"},
      {"订单12支付失败，耗时3毫秒", "订单<*>支付失败，耗时<*>"},
      {"\x1B[31mcaf\\u00e9 \\ud83d\\ude00\x1B[0m", "café 😀"},
      {std::string("nul\0and \xFF", 9), "nul and \uFFFD"},
  });
}

TEST(Extractor, KeepsOnlyTheTellingFieldsOfJson) {
  ExpectTemplates({
      {R"(failed {"id":7,"city":"San Jose"} twice)", "failed {<*>} twice"},
      {R"(failed {"z":1,"error":"b","errorMessage" : "a 5"})",
       R"(failed {"error":"b","errorMessage":"a <*>",<*>})"},
      {R"(failed {"body":"{\"msg\":\"say \\\"no\\\"\"}"})", R"(failed {"msg":"say 'no'",<*>})"},
      {R"(failed {"hint":"disk is full","motto":"carpe diem"})",
       R"(failed {"hint":"disk is full",<*>})"},
      {R"(failed {"blob":"ab/no/cd"} at last)", "failed {<*>} at last"},
      {R"(failed {"msg":"cut sho)", R"(failed {"msg":"cut sho",<*>})"},
      {R"({"b":1,"type":"door","a":"x"})", R"({"a":<*>,"b":<*>,"type":"door",<*>})"},
  });
}

TEST(Extractor, KeepsTheTopApplicationFrames) {
  ExpectTemplates({
      {"oops 1\njava.lang.Error: no 2\n\tat java.util.Map.get(Map.java:3)\n\tat "
       "a.B.lambda$c$4(B.java:5)\n"
       "\tat a.B.c(B.java:6)\n\tat a.S3.d(S3.java:7)\n\tat a.E.f(E.java:8)\n\tat a.G.h(G.java:9)\n",
       "oops <*> | java.lang.Error: no <*> | at a.B.c | at a.S3.d | at a.E.f"},
      {"Traceback (most recent call last):\r\n  File \"/a/b.py\", line 1, in c\r\n    d()\r\n"
       "  File \"/a/e.py\", line 2, in d\r\nOSError: no",
       "at e.d | at b.c | OSError: no"},
      {"first\n\n  second 1\n  second 2", "first | second <*>"},
  });
}

TEST(Extractor, FindsTheCodeOfEachRecord) {
  const TextPairs cases = {
      {"try 1 got HTTP 503 from 10.0.0.1", "503"},
      {"try 1 got HTTP 429 from 10.0.0.1", "429"},
      {"status=500 errno=1062", "1062"},
      {"exited with code -9", "-9"},
      {"Error 1213 (40001): deadlock", "1213"},
      {"failed, error_code: 0x80070005", "0x80070005"},
      {R"(10.0.0.1 "GET /a/1 HTTP/1.1" 404 17)", "404"},
      {R"(failed {"status":402,"body":"{\"errno\":1019}"})", "1019"},
      {R"(failed {"statusCode": "404"})", "404"},
      {"S3Error v2 code 7\n\tat a.B.c(B.java:1)", "7"},
      {"下单失败，错误码：4001", "4001"},
      {"error: 3 of 5 failed", ""},
      {"verification code 493021 is wrong", ""},
      {R"(bad address {"zip_code":"94110"})", ""},
      {"code 12345678901234567890", ""},
  };
  Extractor extractor(TestRules());
  for (const auto& [message, code] : cases)
    EXPECT_EQ(ExtractCopy(extractor, message).code, code) << message;
}

TEST(Extractor, LeavesNoSecretInATemplateOrAnExplanation) {
  const std::vector<std::pair<std::string, std::string>> around = {
      {"login failed, password: ", ""},
      {"cannot reach postgres://app1:", "@db7/shop"},
      {R"(denied {"error":"bad password=)", R"("})"},
      {"Error: secret=", "\n    at f (/a.js:1:2)"},
  };
  for (const Profile profile : {Profile::kDefault, Profile::kPaper}) {
    const auto rules = TestRules("{}", profile);
    for (const auto& [before, after] : around) {
      const std::string message = std::string(before).append("swordfish").append(after);
      for (const ExplainStep& step : ExplainExtraction(rules, message)) {
        EXPECT_FALSE(step.text.contains("swordfish")) << step.text;
      }
      EXPECT_EQ(TemplateOf(message, rules),
                TemplateOf(std::string(before).append("marzipan").append(after), rules));
    }
  }
}

TEST(Extractor, BoundsALongTemplateWithoutMergingIt) {
  std::string filler;
  for (int i = 0; i < 2000; ++i) filler += "très long ";
  const std::string one = TemplateOf(filler + "left 1 " + filler);
  EXPECT_LE(one.size(), 4096);
  EXPECT_EQ(one, RepairUtf8(one));
  EXPECT_EQ(one, TemplateOf(filler + "left 22 " + filler));
  EXPECT_NE(one, TemplateOf(filler + "right 1 " + filler));
}

TEST(Extractor, AnswersAlikeAfterItsCacheHasOverflowed) {
  std::mt19937 random(3);
  Extractor extractor(Rules::Create(Profile::kDefault, {}, nullptr).value());
  std::string filler;
  for (int i = 0; i < 40; ++i) filler += std::string(90, 'o') + ' ';
  for (int round = 0; round < 2000; ++round) {
    std::string message = filler;
    for (int i = 0; i < 7; ++i) message += static_cast<char>('g' + random() % 20);
    ASSERT_EQ(ExtractCopy(extractor, message).text, message);
    ASSERT_EQ(ExtractCopy(extractor, "lost 5 rows").text, "lost <*> rows");
  }
}

TEST(Extractor, FollowsThePaperInItsProfile) {
  ExpectTemplates({{"the request url is http://example.com/test", "the request url is"},
                   {R"(incrShowNum:get order_num data:{"id":"916931","strive_num":"1"})",
                    "incrShowNum get order_num data id strive_num"}},
                  TestRules("{}", Profile::kPaper));
}

TEST(Explain, NamesEachStepAndRule) {
  std::string steps;
  for (const ExplainStep& step :
       ExplainExtraction(TestRules("rules: [{name: tidy, match: ouch, replace: bad}]"),
                         R"(ouch 3 ms in /srv {"msg":"caf\u00e9"})")) {
    steps +=
        step.name + (step.name == "replace" || step.name == "mask" ? "(" + step.rule + ") " : " ");
  }
  EXPECT_EQ(steps, "replace(tidy) payload decode shape mask(digit, path, unit) template ");
}

}  // namespace
}  // namespace errsift
