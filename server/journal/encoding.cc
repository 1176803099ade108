#include "server/journal/encoding.h"

#include <bit>
#include <cstring>

#include "core/base/text.h"

namespace errsift {
namespace {

static_assert(std::endian::native == std::endian::little, "stored numbers are little-endian");

template <typename Number>
void PutNumber(Number number, std::string& out) {
  out.append(reinterpret_cast<const char*>(&number), sizeof number);
}

template <typename Number>
std::optional<Number> TakeNumber(std::string_view& in) {
  Number number;
  if (in.size() < sizeof number) return std::nullopt;
  std::memcpy(&number, in.data(), sizeof number);
  in.remove_prefix(sizeof number);
  return number;
}

uint64_t Checksum(std::string_view context, std::string_view body) {
  return StableHash(context) + StableHash(body);
}

}  // namespace

std::string SealBytes(std::string_view context, std::string_view body) {
  std::string sealed;
  PutNumber(Checksum(context, body), sealed);
  sealed.append(body);
  return sealed;
}

std::optional<std::string_view> UnsealBytes(std::string_view context, std::string_view sealed) {
  const std::optional<uint64_t> checksum = TakeNumber<uint64_t>(sealed);
  if (checksum != Checksum(context, sealed)) return std::nullopt;
  return sealed;
}

std::string EncodeBlock(std::string_view context, const BlockContent& content) {
  std::string body;
  PutNumber(content.time_ms, body);
  for (const std::string_view entry : content.entries) {
    PutNumber(static_cast<uint32_t>(entry.size()), body);
    body.append(entry);
  }
  return SealBytes(context, body);
}

std::optional<BlockContent> DecodeBlock(std::string_view context, std::string_view sealed) {
  std::string_view rest = UnsealBytes(context, sealed).value_or("");
  const std::optional<int64_t> time_ms = TakeNumber<int64_t>(rest);
  if (!time_ms) return std::nullopt;
  BlockContent content{.time_ms = *time_ms};
  while (!rest.empty()) {
    const std::optional<uint32_t> size = TakeNumber<uint32_t>(rest);
    if (!size || *size > rest.size()) return std::nullopt;
    content.entries.push_back(rest.substr(0, *size));
    rest.remove_prefix(*size);
  }
  return content;
}

}  // namespace errsift
