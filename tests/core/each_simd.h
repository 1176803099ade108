// A fixture whose tests run once with each instruction set that this CPU has.
#pragma once

#include <gtest/gtest.h>

#include "core/base/simd.h"

namespace errsift {

class EachSimd : public testing::TestWithParam<int> {
 public:
  static auto All() { return testing::Range(0, static_cast<int>(WidestSimd()) + 1); }

 private:
  void SetUp() override { simd_in_use = static_cast<Simd>(GetParam()); }
  void TearDown() override { simd_in_use = WidestSimd(); }
};

}  // namespace errsift
