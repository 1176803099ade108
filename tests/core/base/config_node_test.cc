#include "core/base/config_node.h"

#include <gmock/gmock.h>

namespace errsift {
namespace {

using ::testing::StartsWith;

ConfigNode Yaml(std::string_view text) { return *ConfigNode::Parse(text, "site.yaml"); }
std::string Problem(const absl::Status& status) { return std::string(status.message()); }

TEST(ConfigNode, ErrorsNameTheFileLineAndKey) {
  EXPECT_THAT(Problem(Yaml("a:\n  b: 1\n  typo: 2\n")["a"].CheckKeys({"b"})),
              StartsWith("site.yaml:3: a.typo: unknown key"));
  EXPECT_EQ(Problem(Yaml("a: 1\na: 2\n").CheckKeys({"a"})),
            "site.yaml:2: a: the key is given twice");
  EXPECT_THAT(Problem(ConfigNode::Parse("a: 1\nb: [", "site.yaml").status()),
              StartsWith("site.yaml:2: not valid YAML"));
  int64_t number = 0;
  EXPECT_EQ(Problem(Yaml("\nn: 11")["n"].Read(number, 1, 10)),
            "site.yaml:2: n: expected a whole number from 1 to 10");
}

TEST(ConfigNode, ReadsUnitsAndKeepsDefaults) {
  const ConfigNode root = Yaml("size: 3MiB\nkeep: 14d\nempty:\n");
  int64_t size = 0;
  absl::Duration keep;
  std::string text = "default";
  ASSERT_TRUE(root["size"].ReadBytes(size).ok());
  ASSERT_TRUE(root["keep"].Read(keep).ok());
  ASSERT_TRUE(root["empty"]["missing"].Read(text).ok());
  EXPECT_EQ(size, 3145728);
  EXPECT_EQ(keep, absl::Hours(336));
  EXPECT_EQ(text, "default");
}

TEST(ParsePositiveDuration, RefusesWhatIsNoLengthOfTime) {
  for (const char* text : {"", "d", "30", "-5m", "0s", "inf", "1h2d", "soon"}) {
    EXPECT_FALSE(ParsePositiveDuration(text).ok()) << text;
  }
}

}  // namespace
}  // namespace errsift
