// Which numbered batches a tenant has counted, as runs of sequences, so that a retry is known in
// any order. For one thread at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "absl/status/status.h"

namespace errsift {

namespace store::v1 {
class TenantSnapshot;
}

class Producers {
 public:
  // A part, and the name that a sender gave itself.
  using Key = std::pair<uint32_t, std::string>;

  // Runs over all producers. One that numbers its batches without gaps needs one.
  static constexpr size_t kMaxRuns = 100'000;
  // Runs of one producer, so that it cannot use up the others' room.
  static constexpr size_t kMaxRunsEach = 10'000;

  bool Has(const Key& key, uint64_t sequence) const;

  // Whether Add would surely stay within the limits, after `pending` other calls of it. At kMaxRuns
  // it first forgets producers that have been idle for an hour, longest first.
  bool MakeRoom(const Key& key, uint64_t sequence, int64_t now_ms, size_t pending = 0);

  void Add(const Key& key, uint64_t sequence, int64_t now_ms);

  void ForgetIdleBefore(int64_t time_ms);

  void Save(store::v1::TenantSnapshot& snapshot) const;
  absl::Status Load(const store::v1::TenantSnapshot& snapshot);

 private:
  struct Producer {
    std::map<uint64_t, uint64_t> runs;  // first to last, inclusive, never touching
    int64_t seen_ms = 0;

    bool Has(uint64_t sequence) const;
  };

  std::map<Key, Producer> producers_;
  size_t runs_ = 0;
};

}  // namespace errsift
