// The bytes of blocks and snapshot pieces, as docs/durability.md lays them out. Each carries a
// checksum that also covers a `context`, so bytes that turn up in the wrong place fail it too.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace errsift {

std::string SealBytes(std::string_view context, std::string_view body);

// A view into `sealed`, or nothing if the checksum fails.
std::optional<std::string_view> UnsealBytes(std::string_view context, std::string_view sealed);

// The entries that one node committed together.
struct BlockContent {
  int64_t time_ms = 0;
  std::vector<std::string_view> entries;  // each below 4 GiB
};

std::string EncodeBlock(std::string_view context, const BlockContent& content);

// Views into `sealed`, or nothing if it is damaged.
std::optional<BlockContent> DecodeBlock(std::string_view context, std::string_view sealed);

}  // namespace errsift
