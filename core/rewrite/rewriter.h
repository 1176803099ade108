// Ordered regex replacements. The result always equals RE2::GlobalReplace applied rule by rule,
// but one SIMD pass for the rules' literals decides which regexes run at all.
// A Rewriter is immutable and threads may share it. Text may hold any bytes and needs no padding.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/base/config_node.h"
#include "core/rewrite/literal_finder.h"

namespace errsift {

struct RewriteRule {
  std::string name;     // the pattern, unless config gives a name
  std::string match;    // RE2 syntax
  std::string replace;  // "\1" is the first group; "\0" keeps the match and only reports it
};

// Reads a list item {name?, match, replace}. A fault names the file and line.
absl::StatusOr<RewriteRule> ReadRewriteRule(const ConfigNode& item);

// Reads a regex and checks it.
absl::StatusOr<std::string> ReadRegex(const ConfigNode& node);

// A rule that matched, and the text after it.
struct RewriteStep {
  std::string rule;
  std::string text;
};

class Rewriter {
 public:
  static absl::StatusOr<std::shared_ptr<const Rewriter>> Create(std::span<const ConfigNode> items);

  // The rules must be valid, as ReadRewriteRule and ReadRegex leave them.
  explicit Rewriter(std::vector<RewriteRule> rules);
  ~Rewriter();

  const std::vector<RewriteRule>& rules() const { return rules_; }

  // A stable hash of the patterns and replacements, in order.
  uint64_t fingerprint() const;

  // Returns `text` itself, with nothing allocated, if no rule matches. Otherwise the result is in
  // `buffer`, followed by kPadding bytes. The index of each rule that matched is appended to
  // `fired`.
  std::string_view Apply(std::string_view text, std::string& buffer,
                         std::vector<size_t>* fired = nullptr) const;

  std::vector<RewriteStep> Explain(std::string_view text) const;

 private:
  struct Compiled;

  // Bit (i % 64) is clear if rule i cannot match.
  uint64_t Candidates(std::string_view text) const;
  // Calls `on_match` after each rule that matched has left its result in `buffer`.
  [[gnu::noinline]] bool Run(std::string_view text, uint64_t candidates, std::string& buffer,
                             absl::FunctionRef<void(size_t)> on_match) const;

  std::vector<RewriteRule> rules_;
  std::vector<Compiled> compiled_;
  LiteralFinder triggers_;
  std::vector<uint64_t> rules_of_trigger_;
  uint64_t untriggered_rules_ = 0;
};

}  // namespace errsift
