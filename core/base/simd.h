// Picks the version of a Highway kernel that this CPU runs. Highway's own dispatch needs libhwy.so,
// which in Debian's 1.0.3 calibrates a timer for 4 ms whenever a program starts.
#pragma once

#include <cstdint>
#include <type_traits>

namespace errsift {

enum class Simd : uint8_t { kBaseline, kSse4, kAvx2, kAvx512 };

// The widest that the CPU has. ERRSIFT_SIMD=avx2 caps it, to measure that path.
Simd WidestSimd();

// It starts as the widest. Only tests change it.
extern Simd simd_in_use;

// A version that was not compiled is null.
template <class Kernel>
Kernel PickKernel(Kernel baseline, std::type_identity_t<Kernel> sse4,
                  std::type_identity_t<Kernel> avx2, std::type_identity_t<Kernel> avx512) {
  if (avx512 != nullptr && simd_in_use >= Simd::kAvx512) return avx512;
  if (avx2 != nullptr && simd_in_use >= Simd::kAvx2) return avx2;
  return sse4 != nullptr && simd_in_use >= Simd::kSse4 ? sse4 : baseline;
}

}  // namespace errsift

#define SIMD_KERNEL(name)                                                                         \
  ::errsift::PickKernel(&HWY_STATIC_DISPATCH(name), HWY_CHOOSE_SSE4(name), HWY_CHOOSE_AVX2(name), \
                        HWY_CHOOSE_AVX3_DL(name))
