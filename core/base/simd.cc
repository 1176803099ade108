#include "core/base/simd.h"

#include <cstdlib>
#include <string_view>

namespace errsift {

// The features are those that Highway compiles each target with.
Simd WidestSimd() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("x86-64-v2") || !__builtin_cpu_supports("pclmul") ||
      !__builtin_cpu_supports("aes")) {
    return Simd::kBaseline;
  }
  if (!__builtin_cpu_supports("x86-64-v3")) return Simd::kSse4;
  const bool has_avx512 =
      __builtin_cpu_supports("x86-64-v4") && __builtin_cpu_supports("avx512vbmi") &&
      __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512vnni") &&
      __builtin_cpu_supports("avx512bitalg") && __builtin_cpu_supports("avx512vpopcntdq") &&
      __builtin_cpu_supports("vpclmulqdq") && __builtin_cpu_supports("vaes");
  const char* const cap = std::getenv("ERRSIFT_SIMD");
  const bool capped = cap != nullptr && std::string_view(cap) == "avx2";
  return has_avx512 && !capped ? Simd::kAvx512 : Simd::kAvx2;
#else
  return Simd::kBaseline;
#endif
}

Simd simd_in_use = WidestSimd();

}  // namespace errsift
