// Searches and trims sorted lists by a key. std::ranges has both, but returns a subrange, which
// Clang 14 cannot compile with libstdc++ 12.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

namespace errsift {

template <typename Item, typename Key, typename KeyOf>
std::span<const Item> ItemsWithKey(const std::vector<Item>& sorted, const Key& key, KeyOf key_of) {
  return {std::ranges::lower_bound(sorted, key, {}, key_of),
          std::ranges::upper_bound(sorted, key, {}, key_of)};
}

// Keeps the first item of each key.
template <typename Item, typename KeyOf>
void DropRepeatedKeys(std::vector<Item>& sorted, KeyOf key_of) {
  const auto same = [&](const Item& a, const Item& b) {
    return std::invoke(key_of, a) == std::invoke(key_of, b);
  };
  sorted.erase(std::unique(sorted.begin(), sorted.end(), same), sorted.end());
}

}  // namespace errsift
