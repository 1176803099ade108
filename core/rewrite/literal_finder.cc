#include "core/rewrite/literal_finder.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <tuple>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/base/text.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/rewrite/literal_finder.cc"
#include "hwy/foreach_target.h"
// Must follow foreach_target.h.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace errsift::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Calls `check` with each offset where a probe may start and its buckets, until it returns false.
void ScanForProbes(const LiteralFinder::Tables& tables, std::string_view text,
                   absl::FunctionRef<bool(size_t, uint8_t)> check) {
  constexpr size_t kProbeBytes = LiteralFinder::kProbeBytes;
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
#if HWY_TARGET == HWY_SCALAR
  for (size_t at = 0; at < text.size(); ++at) {
    uint8_t buckets = 0xFF;
    for (size_t i = 0; i < kProbeBytes && at + i < text.size(); ++i) {
      buckets &= tables.low[i][bytes[at + i] & 15] & tables.high[i][bytes[at + i] >> 4];
    }
    if (buckets != 0 && !check(at, buckets)) return;
  }
#else
  constexpr size_t kMaxLanes = 64;
  const hn::CappedTag<uint8_t, kMaxLanes> d;
  const size_t lanes = hn::Lanes(d);
  uint8_t tail[kMaxLanes + kProbeBytes];
  for (size_t at = 0; at < text.size(); at += lanes) {
    const uint8_t* block = bytes + at;
    const size_t left = text.size() - at;
    if (HWY_UNLIKELY(left < lanes + kProbeBytes - 1)) {
      std::memset(tail, 0, sizeof tail);
      block = static_cast<const uint8_t*>(std::memcpy(tail, block, left));
    }
    auto buckets = hn::Set(d, 0xFF);
    HWY_UNROLL(4)
    for (size_t i = 0; i < kProbeBytes; ++i) {
      const auto v = hn::LoadU(d, block + i);
      buckets &= hn::TableLookupBytes(hn::LoadDup128(d, tables.low[i]), v & hn::Set(d, 15)) &
                 hn::TableLookupBytes(hn::LoadDup128(d, tables.high[i]), hn::ShiftRight<4>(v));
    }
    const auto hit = buckets != hn::Zero(d);
    if (HWY_LIKELY(hn::AllFalse(d, hit))) continue;
    uint8_t lane_buckets[kMaxLanes];
    uint64_t hits = 0;
    hn::StoreU(buckets, d, lane_buckets);
    hn::StoreMaskBits(d, hit, reinterpret_cast<uint8_t*>(&hits));
    for (; hits != 0; hits &= hits - 1) {
      const size_t lane = std::countr_zero(hits);
      if (lane < left && !check(at + lane, lane_buckets[lane])) return;
    }
  }
#endif
}

}  // namespace errsift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace errsift {
namespace {

HWY_EXPORT(ScanForProbes);

// Up to four bytes, with the bit that tells a letter's case set in each.
uint32_t FoldedWord(std::string_view text) {
  uint32_t word = 0;
  if (text.size() >= sizeof word) {
    std::memcpy(&word, text.data(), sizeof word);
  } else {
    std::memcpy(&word, text.data(), text.size());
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
  for (size_t rank = 0; rank < probes.size(); ++rank) {
    const auto& [size, probe, literal] = probes[rank];
    const size_t bucket = rank * buckets_.size() / probes.size();
    const auto mask = static_cast<uint32_t>((uint64_t{1} << 8 * size) - 1);
    buckets_[bucket].push_back({FoldedWord(probe) & mask, mask, literal,
                                static_cast<size_t>(probe.data() - literals_[literal].data())});
    for (size_t i = 0; i < kProbeBytes; ++i) {
      const auto allow = [&](uint8_t byte) {
        tables_.low[i][byte & 15] |= 1 << bucket;
        tables_.high[i][byte >> 4] |= 1 << bucket;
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
  if (literals_.empty()) return;
  const auto check = [&](size_t at, uint8_t buckets) {
    const uint32_t word = FoldedWord(text.substr(at));
    for (; buckets != 0; buckets &= buckets - 1) {
      for (const Probe& probe : buckets_[std::countr_zero(buckets)]) {
        if ((word & probe.mask) != probe.bytes || at < probe.offset) continue;
        const size_t start = at - probe.offset;
        if (absl::StartsWithIgnoreCase(ToAbsl(text.substr(start)), literals_[probe.literal]) &&
            !visit(probe.literal, start)) {
          return false;
        }
      }
    }
    return true;
  };
  HWY_DYNAMIC_DISPATCH(ScanForProbes)(tables_, text, check);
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
