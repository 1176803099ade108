// All that was decided about a tenant's templates. A copy is cheap, and shares the decisions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "errsift/store/v1/triage.pb.h"

namespace errsift {

using Decision = store::v1::Decision;

// Holds 4,000 notes of full length, or decisions about two million templates.
inline constexpr size_t kMostTriageBytes = 16 << 20;

class TriageBook {
 public:
  static absl::StatusOr<TriageBook> Decode(std::string_view bytes);
  // Empty for a book that was never written in.
  std::string Encode() const;

  void Amend(const store::v1::Amendment& amendment);
  // Takes its members out of the earlier decisions on its subject.
  void Add(Decision decision, int64_t now_ms);

  // The oldest first.
  std::span<const std::shared_ptr<const Decision>> decisions() const { return decisions_; }
  size_t bytes() const { return bytes_; }

 private:
  // Null leaves a hole, for DropHoles.
  void Put(std::shared_ptr<const Decision>& place, std::shared_ptr<const Decision> decision);
  void DropHoles() { std::erase(decisions_, nullptr); }

  std::vector<std::shared_ptr<const Decision>> decisions_;
  uint64_t serial_ = 0;
  size_t bytes_ = 0;
};

}  // namespace errsift
