#include <algorithm>
#include <tuple>

#include "absl/container/flat_hash_set.h"
#include "core/base/text.h"
#include "core/cluster/slots.h"
#include "core/cluster/tokens.h"
#include "core/extract/sorted.h"

namespace errsift {
namespace {

// Whether a mask among its siblings would make this token a value.
bool FitsSlot(const Token& token) {
  return token.kind == Token::kMasked || token.evidence >= kOneOfFive ||
         (token.kind != Token::kFixed && token.after_noun);
}

}  // namespace

struct CategoryMatcher::Index {
  struct Category {
    uint64_t prose;
    uint64_t text;
    size_t index;
    std::vector<uint64_t> keys;  // sorted
  };

  // The category of this prose that has this text, or else that shares the most keys.
  std::optional<size_t> Choose(uint64_t prose, uint64_t text, std::span<const Token> keys) const {
    std::optional<size_t> best;
    ptrdiff_t most_shared = -1;
    for (const Category& category : ItemsWithKey(categories, prose, &Category::prose)) {
      if (category.text == text) return category.index;
      const auto shared = std::ranges::count_if(keys, [&](const Token& key) {
        return std::ranges::binary_search(category.keys, key.hash);
      });
      if (shared <= most_shared || (shared == 0 && !keys.empty() && !category.keys.empty()))
        continue;
      most_shared = shared;
      best = category.index;
    }
    return best;
  }

  std::vector<Category> categories;        // sorted by prose
  absl::flat_hash_set<uint64_t> prefixes;  // of their tokens
};

CategoryMatcher::CategoryMatcher(std::span<const std::string> category_texts) {
  auto index = std::make_shared<Index>();
  TemplateReader reader(nullptr);
  for (size_t at = 0; at < category_texts.size(); ++at) {
    reader.Read(category_texts[at]);
    Index::Category category{0, StableHash(category_texts[at]), at, {}};
    for (const Token& token : reader.tokens()) {
      category.prose = MixHash(category.prose, token.hash);
      index->prefixes.insert(category.prose);
    }
    for (const Token& key : reader.keys()) category.keys.push_back(key.hash);
    index->categories.push_back(std::move(category));
  }
  std::ranges::sort(index->categories, {},
                    [](const Index::Category& c) { return std::tie(c.prose, c.text); });
  index_ = std::move(index);
}

std::optional<size_t> CategoryMatcher::Find(std::string_view template_text) const {
  // Far more than a real template needs. It bounds the search on a contrived one.
  constexpr int kMostSteps = 20'000;
  struct Step {
    uint64_t prefix;
    size_t next;  // token
    bool in_slot;
    size_t characters;  // that the slot has taken
  };
  TemplateReader reader(nullptr);
  reader.Read(template_text);
  const std::span<const Token> tokens = reader.tokens();
  std::vector<Step> open = {{0, 0, false, 0}};
  for (int steps = 0; steps < kMostSteps && !open.empty(); ++steps) {
    const Step step = open.back();
    open.pop_back();
    if (step.next == tokens.size()) {
      if (const auto found = index_->Choose(step.prefix, StableHash(template_text), reader.keys()))
        return found;
      continue;
    }
    // The token as itself is pushed last, and so tried first.
    const Token& token = tokens[step.next];
    if (!step.in_slot && FitsSlot(token)) {
      const uint64_t prefix = MixHash(step.prefix, Token::kMaskHash);
      if (index_->prefixes.contains(prefix))
        open.push_back({prefix, step.next + 1, true, token.character});
    } else if (step.in_slot && (token.kind == Token::kMasked ||
                                (token.character && FitsSlot(token) && step.characters > 0 &&
                                 step.characters < kLongestUnspacedName))) {
      open.push_back({step.prefix, step.next + 1, true, step.characters + 1});
    }
    const uint64_t prefix = MixHash(step.prefix, token.hash);
    if (token.kind != Token::kMasked && index_->prefixes.contains(prefix))
      open.push_back({prefix, step.next + 1, false, 0});
  }
  return std::nullopt;
}

}  // namespace errsift
