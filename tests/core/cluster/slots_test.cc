#include "core/cluster/slots.h"

#include <gtest/gtest.h>

namespace errsift {
namespace {

TEST(SlotValues, ReadWhatEachMaskHides) {
  const struct {
    std::string_view text, message;
    std::vector<std::string> values;
  } cases[] = {
      {"disk full", "disk full", {}},
      {"<*> timed out after <*>",
       "db-3.example:80  timed out after 30 ms",
       {"db-3.example:80", "30 ms"}},
      {"cannot reach <*>: refused", "cannot reach 10.0.0.1:80: refused", {"10.0.0.1:80"}},
      {"sent <*> to <*>", "sent \x1B[1m4 KB\x1B[0m to Ada King", {"4 KB", "Ada King"}},
      {"failed a=<*> b='<*>' c=<*>", "failed b='x y' d=4 a=1", {"1", "x y", ""}},
      {"用户<*>的订单<*>失败", "用户王伟的订单17失败", {"王伟", "17"}},
      {"job <*> | Error: no seat <*> | at a.b",
       "job 7\nError: no seat 12\n\tat a.b(A.java:3)",
       {"7", "12"}},
      {R"(no {"msg":"seat <*> taken",<*>})", R"(no {"id":1,"msg":"seat 4 taken"})", {"4", ""}},
      {"got HTTP <*> ⟦5⟧", "got HTTP 503", {"503"}},
      {"lost <*> rows", "something else", {""}},
  };
  for (const auto& [text, message, values] : cases)
    EXPECT_EQ(SlotValues(text, message), values) << text;
}

TEST(CategoryMatcher, PlacesNamesButNotOtherErrors) {
  const std::string texts[] = {"<*> left the ring", "leader left the ring", "用户<*>的订单失败",
                               "sync failed a=<*> b=<*>", "sync failed x=<*>"};
  const CategoryMatcher matcher(texts);
  const std::pair<std::string_view, std::optional<size_t>> cases[] = {
      {"<*> left the ring", 0},
      {"heron left the ring", 0},
      {"leader left the ring", 1},
      {"follower left the ring", std::nullopt},
      {"heron joined the ring", std::nullopt},
      {"用户欧阳娜娜的订单失败", 2},
      {"用户王伟的订单成功", std::nullopt},
      {"sync failed b=<*> c=<*>", 3},
      {"sync failed x=<*> y=<*>", 4},
      {"sync failed q=<*>", std::nullopt},
      {"", std::nullopt},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(matcher.Find(text), expected) << text;
}

}  // namespace
}  // namespace errsift
