#include "core/base/text.h"

#include <simdjson.h>
#include <unicode/utf8.h>
#include <xxhash.h>

namespace errsift {

std::string RepairUtf8(std::string_view text) {
  if (simdjson::validate_utf8(text.data(), text.size())) return std::string(text);
  std::string repaired;
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  const auto size = static_cast<int64_t>(text.size());
  int64_t copied = 0;
  for (int64_t at = 0; at < size;) {
    const int64_t start = at;
    UChar32 character = 0;
    U8_NEXT(bytes, at, size, character);
    if (character >= 0) continue;
    repaired.append(text.substr(copied, start - copied)).append("\uFFFD");
    copied = at;
  }
  repaired.append(text.substr(copied));
  return repaired;
}

std::string_view CutUtf8(std::string_view text, size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  size_t end = max_bytes;
  while (end > 0 && max_bytes - end < 3 && U8_IS_TRAIL(text[end])) --end;
  return text.substr(0, end);
}

uint64_t StableHash(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

}  // namespace errsift
