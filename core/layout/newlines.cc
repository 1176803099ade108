#include "core/layout/newlines.h"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/layout/newlines.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace errsift::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <typename D>
HWY_INLINE uint64_t MaskBits(D d, hn::Mask<D> mask) {
  uint64_t bits = 0;
  hn::StoreMaskBits(d, mask, reinterpret_cast<uint8_t*>(&bits));
  return bits;
}

struct NewlineMasks {
  uint64_t newline = 0;
  uint64_t control = 0;
};

HWY_INLINE NewlineMasks NewlineMasksOf(const char* block) {
  const hn::CappedTag<uint8_t, 64> d;
  NewlineMasks masks;
  HWY_UNROLL(4)
  for (size_t i = 0; i < 64; i += hn::Lanes(d)) {
    const auto bytes = hn::LoadU(d, reinterpret_cast<const uint8_t*>(block) + i);
    const auto is = [&](uint8_t c) HWY_ATTR { return hn::Eq(bytes, hn::Set(d, c)); };
    masks.newline |= MaskBits(d, is('\n')) << i;
    masks.control |= MaskBits(d, hn::Or(hn::Or(is(0x1B), is(0)), is('\r'))) << i;
  }
  return masks;
}

NewlineCount FindNewlinesKernel(const char* text, size_t from, size_t to, uint32_t* out) {
  uint32_t* next = out;
  uint64_t control = 0;
  const auto add = [&](NewlineMasks masks, size_t at) HWY_ATTR {
    control |= masks.control;
    // Most blocks hold one newline or none. Writing the first unasked spares a branch that line
    // lengths make unpredictable.
    *next = at + std::countr_zero(masks.newline) + 1;
    next += masks.newline != 0;
    for (uint64_t rest = masks.newline & (masks.newline - 1); rest != 0; rest &= rest - 1) {
      *next++ = at + std::countr_zero(rest) + 1;
    }
  };
  for (; from + 64 <= to; from += 64) add(NewlineMasksOf(text + from), from);
  if (from < to) {
    const NewlineMasks masks = NewlineMasksOf(text + from);
    const uint64_t inside = (uint64_t{1} << (to - from)) - 1;
    add({masks.newline & inside, masks.control & inside}, from);
  }
  return {static_cast<size_t>(next - out), control != 0};
}

}  // namespace errsift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace errsift {

HWY_EXPORT(FindNewlinesKernel);

NewlineCount FindNewlines(const char* text, size_t from, size_t to, uint32_t* out) {
  return HWY_DYNAMIC_DISPATCH(FindNewlinesKernel)(text, from, to, out);
}

}  // namespace errsift
#endif
