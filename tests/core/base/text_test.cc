#include "core/base/text.h"

#include <gtest/gtest.h>

namespace errsift {
namespace {

TEST(Text, RepairsOnlyFaultyBytes) {
  EXPECT_EQ(RepairUtf8("订单 ok"), "订单 ok");
  EXPECT_EQ(RepairUtf8("a\xFFz\xE8\xAE"), "a\uFFFDz\uFFFD");
}

TEST(Text, CutsBetweenCharacters) {
  EXPECT_EQ(CutUtf8("订单", 5), "订");
  EXPECT_EQ(CutUtf8("订单", 6), "订单");
}

TEST(Text, HashIsXxh3) { EXPECT_EQ(StableHash(""), 0x2D06800538D394C2U); }

}  // namespace
}  // namespace errsift
