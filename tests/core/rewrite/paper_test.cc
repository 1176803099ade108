#include "core/rewrite/paper.h"

#include <gtest/gtest.h>

#include "core/redact/redactor.h"
#include "tests/core/rewrite/random_text.h"

namespace errsift {
namespace {

TEST(PaperTemplate, RemovesValuesAsPublished) {
  const std::pair<const char*, const char*> cases[] = {
      {"the request url is http://example.com/test", "the request url is"},
      {"get passenger star request error,pid:3287215705920",
       "get passenger star request error pid"},
      {R"(incrShowNum:get order_num data:{"id":"916931","strive_num":"1"})",
       "incrShowNum get order_num data id strive_num"},
      {"Warning:getBillInfo empty|orderId:3267678|passengerId:159631166",
       "Warning getBillInfo empty orderId passengerId"},
      {R"(reply {"ok": false,"why":"said \"no\"","n":[1.5,2]})", "reply ok why n"},
      {"digest abcdefabcdefabcdefabcdefabcdefab differs", "digest differs"},
      {"blob QUJD+REVG/abcdefghijklmnopqrstuvwxyzABCDEF== is bad", "blob is bad"},
      {R"(city 北京 or \u5317\u4eac unknown)", "city or unknown"},
      {"\xff\xfe 12", ""}};
  std::string buffer;
  for (const auto& [message, expected] : cases) {
    EXPECT_EQ(PaperTemplate(message), expected);
    EXPECT_EQ(PaperTemplate(PaperShape(message, buffer)), expected);
  }
}

TEST(PaperTemplate, ExplainsEachRuleThatMatched) {
  const std::vector<RewriteStep> steps = ExplainPaperTemplate("pid:42,gone");
  ASSERT_EQ(steps.size(), 2);
  EXPECT_EQ(steps[0].rule, "id or number");
  EXPECT_EQ(steps[0].text, "pid: ,gone");
  EXPECT_EQ(steps[1].text, "pid gone");
}

TEST(PaperShape, IsTheSameForMessagesThatDifferInValues) {
  std::string first;
  std::string second;
  EXPECT_EQ(PaperShape(R"(id=17 {"a":"x","b":true} 北京 http://a/b)", first),
            PaperShape(R"(id=9f3c {"a":"y z","b":null} 上海市 http://c/d?e)", second));
}

TEST(PaperShape, KeepsWhatRedactionNeeds) {
  std::string buffer;
  const std::string_view shape = PaperShape("login ann@example.org password=madeup failed", buffer);
  EXPECT_EQ(PaperTemplate(Redactor::Create({}).value()->Redact(shape)), "login password failed");
}

TEST(PaperShape, NeverChangesTheTemplate) {
  const std::vector<std::string> fragments = {"\"",
                                              "\":",
                                              "\": ",
                                              "\":\"",
                                              ":",
                                              "://",
                                              "\\",
                                              "\\u",
                                              "\\u4e2d",
                                              "\\uface",
                                              "/",
                                              "+",
                                              "_",
                                              " ",
                                              "\n",
                                              "\v",
                                              "7",
                                              "ab",
                                              "http",
                                              "-",
                                              "eyJ",
                                              "true",
                                              "null",
                                              "中",
                                              "\xff",
                                              "=",
                                              "<redacted>",
                                              "abcdefabcdefabcd",
                                              "Qwertyuiopasdfghjkl"};
  std::mt19937 random(3);
  std::string buffer;
  for (int round = 0; round < 30'000; ++round) {
    const std::string message = RandomText(random, fragments, 14);
    ASSERT_EQ(PaperTemplate(PaperShape(message, buffer)), PaperTemplate(message)) << message;
  }
}

}  // namespace
}  // namespace errsift
