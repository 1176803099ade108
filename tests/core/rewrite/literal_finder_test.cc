#include "core/rewrite/literal_finder.h"

#include <gtest/gtest.h>

#include <set>

#include "absl/strings/match.h"
#include "tests/core/each_simd.h"
#include "tests/core/rewrite/random_text.h"

namespace errsift {
namespace {

using LiteralScan = EachSimd;

TEST_P(LiteralScan, FindsWhatAPlainSearchFinds) {
  const std::vector<std::string> bytes = {"a", "A", "b", "z", "@", "`", "\xe4", "\xc4", {'\0'}};
  std::mt19937 random(1);
  for (int round = 0; round < 150; ++round) {
    std::vector<std::string> literals(1 + random() % 20);
    for (std::string& literal : literals) literal = RandomText(random, bytes, 5) + "a";
    const std::string text = RandomText(random, bytes, 200);
    std::multiset<std::pair<size_t, size_t>> expected;
    for (size_t i = 0; i < literals.size(); ++i) {
      for (size_t at = 0; at < text.size(); ++at) {
        if (absl::StartsWithIgnoreCase(absl::string_view(text).substr(at), literals[i])) {
          expected.emplace(i, at);
        }
      }
    }
    std::multiset<std::pair<size_t, size_t>> found;
    LiteralFinder(literals).Find(text, [&](size_t literal, size_t at) {
      found.emplace(literal, at);
      return true;
    });
    EXPECT_EQ(found, expected);
  }
}

INSTANTIATE_TEST_SUITE_P(Simd, LiteralScan, EachSimd::All());

}  // namespace
}  // namespace errsift
