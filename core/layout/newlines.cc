#include "core/layout/newlines.h"

#include <bit>

#include "core/base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/layout/newlines.cc"
#include "hwy/foreach_target.h"
// These must follow foreach_target.h.
#include "core/layout/block_masks.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace errsift::HWY_NAMESPACE {

struct NewlineMasks {
  uint64_t newline = 0;
  uint64_t control = 0;
};

HWY_INLINE NewlineMasks NewlineMasksOf(const char* block) {
  return {BlockMask(block, '\n'), BlockMask(block, 0x1B, 0, '\r')};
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

NewlineCount FindNewlines(const char* text, size_t from, size_t to, uint32_t* out) {
  return SIMD_KERNEL(FindNewlinesKernel)(text, from, to, out);
}

}  // namespace errsift
#endif
