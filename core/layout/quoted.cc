#include "core/layout/quoted.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "core/base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/layout/quoted.cc"
#include "hwy/foreach_target.h"
// These must follow foreach_target.h.
#include "core/layout/block_masks.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace errsift::HWY_NAMESPACE {

// Of each run of escape bytes, the first, the third and so on. `carry` is 1 if the block's first
// byte is itself escaped.
HWY_INLINE uint64_t LeadingEscapes(uint64_t escapes, uint64_t carry) {
  constexpr uint64_t kEven = 0x5555555555555555;
  escapes &= ~carry;
  const uint64_t even_starts = escapes & ~(escapes << 1) & kEven;
  const uint64_t even_runs = escapes & ~(escapes + even_starts);
  return (even_runs & kEven) | (escapes & ~even_runs & ~kEven);
}

HWY_INLINE uint64_t FirstBits(size_t count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

size_t FindClosingQuoteKernel(const char* text, size_t size, char escape) {
  uint64_t carry = 0;
  for (size_t at = 0; at < size; at += 64) {
    const uint64_t leads = LeadingEscapes(BlockMask(text + at, escape), carry);
    const uint64_t doubled = BlockMask(text + at + 1, '"') & FirstBits(size - at - 1);
    const uint64_t closers =
        escape == '"' ? leads & ~doubled : BlockMask(text + at, '"') & ~(leads << 1 | carry);
    if ((closers & FirstBits(size - at)) != 0) return at + std::countr_zero(closers);
    carry = leads >> 63;
  }
  return std::string_view::npos;
}

// Writes the block without its `dropped` bytes, and with the letters in `controls` translated.
HWY_INLINE void CopyUnescaped(const char* block, uint64_t dropped, uint64_t controls, char* out) {
#if HWY_TARGET == HWY_AVX3_DL
  const hn::Full512<uint8_t> d;
  const uint64_t kept = ~dropped;
  hn::StoreU(hn::Compress(hn::LoadU(d, reinterpret_cast<const uint8_t*>(block)),
                          hn::LoadMaskBits(d, reinterpret_cast<const uint8_t*>(&kept))),
             d, reinterpret_cast<uint8_t*>(out));
#else
  char whole[128];  // so that no copy reads past the text's padding
  std::memcpy(whole, block, 64);
  std::memset(whole + 64, 0, 64);
  std::memcpy(out, block, 64);
  size_t count = 0;
  for (uint64_t rest = dropped; rest != 0; rest &= rest - 1, ++count) {
    const size_t at = std::countr_zero(rest);
    std::memcpy(out + at - count, whole + at + 1, 64);
  }
#endif
  for (; controls != 0; controls &= controls - 1) {
    const size_t at = std::countr_zero(controls);
    out[at - hwy::PopCount(dropped & FirstBits(at))] =
        block[at] == 'n' ? '\n' : (block[at] == 't' ? '\t' : '\r');
  }
}

char* UnescapeSimplyKernel(const char* text, size_t size, char escape, char* out) {
  uint64_t carry = 0;
  for (size_t at = 0; at < size; at += 64) {
    const char* const block = text + at;
    const uint64_t inside = FirstBits(size - at);
    const uint64_t leads = LeadingEscapes(BlockMask(block, escape), carry) & inside;
    const uint64_t escaped = leads << 1 | carry;
    uint64_t others = escaped & ~(BlockMask(block, '"') & inside);
    uint64_t controls = 0;
    if (others != 0) {
      if (escape == '"') return nullptr;
      controls = others & BlockMask(block, 'n', 't', 'r') & inside;
      others &= ~controls & ~(BlockMask(block, '\\', '/') & inside);
      if (others != 0) return nullptr;
    }
    CopyUnescaped(block, leads, controls, out);
    out += hwy::PopCount(inside & ~leads);
    carry = leads >> 63;
  }
  return carry == 0 ? out : nullptr;
}

}  // namespace errsift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace errsift {

size_t FindClosingQuote(std::string_view text, char escape) {
  return SIMD_KERNEL(FindClosingQuoteKernel)(text.data(), text.size(), escape);
}

char* UnescapeSimply(std::string_view text, char escape, char* out) {
  return SIMD_KERNEL(UnescapeSimplyKernel)(text.data(), text.size(), escape, out);
}

}  // namespace errsift
#endif
