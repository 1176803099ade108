// Finds bytes in a block of 64. Highway includes this once for each instruction set.
#if defined(ERRSIFT_BLOCK_MASKS_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ERRSIFT_BLOCK_MASKS_H
#undef ERRSIFT_BLOCK_MASKS_H
#else
#define ERRSIFT_BLOCK_MASKS_H
#endif

#include <cstdint>

#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace errsift::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Bit i says whether block[i] is one of `wanted`.
template <typename... Bytes>
HWY_INLINE uint64_t BlockMask(const char* block, Bytes... wanted) {
  const hn::CappedTag<uint8_t, 64> d;
  uint64_t mask = 0;
  HWY_UNROLL(4)
  for (size_t i = 0; i < 64; i += hn::Lanes(d)) {
    const auto bytes = hn::LoadU(d, reinterpret_cast<const uint8_t*>(block) + i);
    auto found = hn::FirstN(d, 0);
    ((found = hn::Or(found, hn::Eq(bytes, hn::Set(d, static_cast<uint8_t>(wanted))))), ...);
    uint64_t bits = 0;
    hn::StoreMaskBits(d, found, reinterpret_cast<uint8_t*>(&bits));
    mask |= bits << i;
  }
  return mask;
}

}  // namespace errsift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
