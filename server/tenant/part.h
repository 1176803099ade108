// One feature's share of a tenant's durable state.
//
// The tenant calls Apply, Expire, Snapshot and Restore from one thread at a time, in journal order,
// on every node. They must depend on their arguments and the part's state alone. Queries come from
// other threads meanwhile, so a part locks for itself.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/table/table.h"

namespace errsift {

class Tenant;

// The numbers are stored. A part's class names its own as `static constexpr PartId kId`.
enum class PartId : uint32_t { kLogs = 1, kCalls = 2, kTriage = 3, kAlerts = 4 };

// What became of an entry. A part may return a number above 0 of its own: then it changed nothing,
// and the batch may be sent again under the same sequence.
inline constexpr int kApplied = 0;
inline constexpr int kDuplicate = -1;  // it repeats a batch, and changed nothing

// What the journal says at an entry.
struct JournalMoment {
  int64_t now_ms;
  TableLimits limits;  // the tenant's retention and budget
};

class Part {
 public:
  virtual ~Part() = default;

  // An error means that the body cannot be understood, and stops the tenant.
  virtual absl::StatusOr<int> Apply(const JournalMoment& moment, std::string_view body) = 0;

  // Called about once a minute while entries come, and soon after ExpiryDue otherwise.
  virtual void Expire(const JournalMoment& /*moment*/) {}
  // May be called from any thread.
  virtual int64_t ExpiryDue() const { return std::numeric_limits<int64_t>::max(); }

  // Cheap. The function serialises the state of this moment later, on any thread.
  virtual std::function<std::string()> Snapshot() = 0;
  // Replaces all state. Empty means a fresh tenant, also after a deletion.
  virtual absl::Status Restore(std::string_view state) = 0;

  // This node's own upkeep: after the tenant loads, after a reload, and every second. It may block
  // and submit entries.
  virtual void Maintain(Tenant& /*tenant*/) {}
};

}  // namespace errsift
