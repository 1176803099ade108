// Finds any of a set of literals in one SIMD pass, ignoring ASCII case. It never allocates while
// searching, needs no padding after the text, and threads may share it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"

namespace errsift {

class LiteralFinder {
 public:
  // Takes a literal's index and the offset where it starts. Returns whether to go on.
  using Visitor = absl::FunctionRef<bool(size_t literal, size_t offset)>;

  // No literal may be empty.
  explicit LiteralFinder(std::vector<std::string> literals = {});

  // Visits every occurrence once, in no set order.
  void Find(std::string_view text, Visitor visit) const;

  bool FindsAny(std::string_view text) const;

  // The pass compares only the rarest kProbeBytes adjacent bytes of each literal, its probe.
  // Probes lie in buckets. For each eight buckets, tables map half a byte to those that allow it.
  static constexpr size_t kProbeBytes = 4;
  struct Tables {
    alignas(16) uint8_t low[kProbeBytes][16];
    alignas(16) uint8_t high[kProbeBytes][16];
  };
  static constexpr size_t kMaxLanes = 64;
  // One vector's worth of offsets in a text.
  struct Block {
    size_t begin;
    size_t end;
    uint64_t hits;  // a bit for each offset where a probe may start
    bool is_last;
    uint8_t buckets[kMaxLanes];  // by offset, a bit for each bucket that such a probe may be in
  };

 private:
  struct Probe {
    uint32_t bytes;  // with the case bit set
    uint32_t mask;   // of the bytes in use
    size_t literal;
    size_t offset;  // in the literal
  };

  // Visits the bucket's literals whose probe starts at `at`. Returns whether to go on.
  [[gnu::noinline]] bool Check(std::string_view text, size_t at, size_t bucket,
                               Visitor visit) const;

  std::vector<std::string> literals_;
  std::vector<std::vector<Probe>> buckets_;
  std::vector<Tables> tables_;
  // Only a literal shorter than a probe can start in a text's last bytes. Those come first.
  std::array<bool, 256> starts_short_literal_{};
  size_t short_buckets_ = 0;
};

}  // namespace errsift
