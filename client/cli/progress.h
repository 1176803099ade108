// Shows on standard error how far a long run has come. One thread at a time.
#pragma once

#include <cstdint>

#include "absl/time/clock.h"
#include "absl/time/time.h"

namespace errsift {

class Progress {
 public:
  Progress();
  ~Progress();

  // The total is 0 when it is unknown.
  void Update(uint64_t done_bytes, uint64_t total_bytes);

 private:
  const bool terminal_;
  const absl::Time began_ = absl::Now();
  absl::Time next_;
  bool shown_ = false;
};

}  // namespace errsift
