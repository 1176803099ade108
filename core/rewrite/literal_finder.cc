#include "core/rewrite/literal_finder.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <tuple>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/base/simd.h"
#include "core/base/text.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/rewrite/literal_finder.cc"
#include "hwy/foreach_target.h"
// Must follow foreach_target.h.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace errsift::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Looks from `from` on, and stops after the first block in which a probe may start. It looks at no
// offset that has fewer than kProbeBytes from it, unless the text is shorter than a block.
void ScanForProbes(const LiteralFinder::Tables& tables, std::string_view text, size_t from,
                   LiteralFinder::Block& block) {
#if HWY_TARGET == HWY_SCALAR
  (void)tables;
  block = {.begin = from,
           .end = from + 1,
           .hits = 1,
           .is_last = from + 1 >= text.size(),
           .buckets = {0xff}};
#else
  constexpr size_t kProbeBytes = LiteralFinder::kProbeBytes;
  const hn::CappedTag<uint8_t, LiteralFinder::kMaxLanes> d;
  const size_t lanes = hn::Lanes(d);
  const size_t block_bytes = lanes + kProbeBytes - 1;
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  uint8_t padded[LiteralFinder::kMaxLanes + kProbeBytes];
  if (HWY_UNLIKELY(text.size() < block_bytes)) {
    std::memset(padded, 0, sizeof padded);
    std::copy(text.begin(), text.end(), padded);
    bytes = padded;
  }
  // The last block overlaps the one before it, so that nothing is read past the text.
  const size_t last = std::max(text.size(), block_bytes) - block_bytes;
  for (;; from += lanes) {
    const size_t at = std::min(from, last);
    const auto allowing = [&](size_t i) HWY_ATTR {
      const auto v = hn::LoadU(d, bytes + at + i);
      return hn::TableLookupBytes(hn::LoadDup128(d, tables.low[i]), v & hn::Set(d, 15)) &
             hn::TableLookupBytes(hn::LoadDup128(d, tables.high[i]), hn::ShiftRight<4>(v));
    };
    static_assert(kProbeBytes == 4);
    const auto buckets = allowing(0) & allowing(1) & allowing(2) & allowing(3);
    uint64_t hits = 0;
    hn::StoreMaskBits(d, buckets != hn::Zero(d), reinterpret_cast<uint8_t*>(&hits));
    if (hits == 0 && at < last) continue;
    hn::StoreU(buckets, d, block.buckets);
    block.begin = at;
    block.end = at + lanes;
    block.hits = hits & ~uint64_t{0} << (from - at);
    block.is_last = at == last;
    return;
  }
#endif
}

}  // namespace errsift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace errsift {
namespace {

// More make false alarms dominate: 80 keywords in one set of tables ran at 0.1 GB/s.
constexpr size_t kProbesPerTables = 16;

// Up to four bytes, with the bit that tells a letter's case set in each.
uint32_t FoldedWord(std::string_view text) {
  uint32_t word = 0;
  if (text.size() >= sizeof word) {
    std::memcpy(&word, text.data(), sizeof word);
  } else {
    for (size_t i = 0; i < text.size(); ++i)
      word |= uint32_t{static_cast<uint8_t>(text[i])} << 8 * i;
  }
  return word | 0x20202020;
}

size_t RarestProbeOffset(std::string_view literal) {
  constexpr std::string_view kCommonestFirst = " e\"t0ra:ison1_2dc,l.um3p45=6789-/fghbvwyk";
  size_t best = 0;
  size_t best_rarity = 0;
  for (size_t at = 0; at + LiteralFinder::kProbeBytes <= literal.size(); ++at) {
    size_t rarity = 0;
    for (const char c : literal.substr(at, LiteralFinder::kProbeBytes)) {
      rarity += std::min(kCommonestFirst.find(c), kCommonestFirst.size());
    }
    if (rarity > best_rarity) std::tie(best, best_rarity) = std::pair(at, rarity);
  }
  return best;
}

}  // namespace

LiteralFinder::LiteralFinder(std::vector<std::string> literals) : literals_(std::move(literals)) {
  std::vector<std::tuple<size_t, std::string_view, size_t>> probes;
  for (size_t i = 0; i < literals_.size(); ++i) {
    absl::AsciiStrToLower(&literals_[i]);
    const std::string_view probe =
        std::string_view(literals_[i]).substr(RarestProbeOffset(literals_[i]), kProbeBytes);
    probes.emplace_back(probe.size(), probe, i);
  }
  // Probes that are alike share a bucket, which keeps its false alarms few.
  std::sort(probes.begin(), probes.end());
  tables_.resize((probes.size() + kProbesPerTables - 1) / kProbesPerTables);
  buckets_.resize(tables_.size() * 8);
  for (size_t rank = 0; rank < probes.size(); ++rank) {
    const auto& [size, probe, literal] = probes[rank];
    const size_t bucket = rank * buckets_.size() / probes.size();
    if (size < kProbeBytes) {
      short_buckets_ = bucket + 1;
      starts_short_literal_[static_cast<uint8_t>(probe[0])] = true;
      starts_short_literal_[static_cast<uint8_t>(absl::ascii_toupper(probe[0]))] = true;
    }
    const auto mask = static_cast<uint32_t>((uint64_t{1} << 8 * size) - 1);
    buckets_[bucket].push_back({FoldedWord(probe) & mask, mask, literal,
                                static_cast<size_t>(probe.data() - literals_[literal].data())});
    for (size_t i = 0; i < kProbeBytes; ++i) {
      const auto allow = [&](uint8_t byte) {
        tables_[bucket / 8].low[i][byte & 15] |= 1 << bucket % 8;
        tables_[bucket / 8].high[i][byte >> 4] |= 1 << bucket % 8;
      };
      if (i < size) {
        allow(probe[i]);
        allow(absl::ascii_toupper(probe[i]));
      } else {
        for (int half = 0; half < 16; ++half) allow(half * 0x11);
      }
    }
  }
}

void LiteralFinder::Find(std::string_view text, Visitor visit) const {
  size_t scanned = text.size();
  for (size_t table = 0; table < tables_.size(); ++table) {
    Block block;
    scanned = 0;
    do {
      SIMD_KERNEL(ScanForProbes)(tables_[table], text, scanned, block);
      for (; block.hits != 0; block.hits &= block.hits - 1) {
        const size_t lane = std::countr_zero(block.hits);
        for (unsigned left = block.buckets[lane]; left != 0; left &= left - 1) {
          if (!Check(text, block.begin + lane, table * 8 + std::countr_zero(left), visit)) return;
        }
      }
      scanned = block.end;
    } while (!block.is_last);
  }
  for (size_t at = scanned; at < text.size(); ++at) {
    if (!starts_short_literal_[static_cast<uint8_t>(text[at])]) continue;
    for (size_t bucket = 0; bucket < short_buckets_; ++bucket) {
      if (!Check(text, at, bucket, visit)) return;
    }
  }
}

bool LiteralFinder::Check(std::string_view text, size_t at, size_t bucket, Visitor visit) const {
  if (at >= text.size()) return true;
  const uint32_t word = FoldedWord(text.substr(at));
  return std::ranges::all_of(buckets_[bucket], [&](const Probe& probe) {
    if ((word & probe.mask) != probe.bytes || at < probe.offset) return true;
    const size_t start = at - probe.offset;
    return !absl::StartsWithIgnoreCase(ToAbsl(text.substr(start)), literals_[probe.literal]) ||
           visit(probe.literal, start);
  });
}

bool LiteralFinder::FindsAny(std::string_view text) const {
  bool found = false;
  Find(text, [&](size_t, size_t) {
    found = true;
    return false;
  });
  return found;
}

}  // namespace errsift
#endif
