// An ordered log of opaque entries per tenant. Every node applies the same entries in the same
// order to its own state machine, so all nodes give the same answers. docs/durability.md states
// the promises and the stored format.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace errsift {

// What the entries mean. The journal calls a machine from one thread at a time, and the machine
// must not call the journal from inside these methods.
class StateMachine {
 public:
  virtual ~StateMachine() = default;

  // Called in log order, on every node. `time_ms` is the journal's clock, stored with the entry,
  // and never falls within a tenant. The int goes to the submitter's callback. An error means that
  // the entry cannot be understood (damage, or a newer version): the journal stops applying, fails
  // that tenant's calls with the error, and changes nothing stored.
  virtual absl::StatusOr<int> Apply(int64_t time_ms, std::string_view entry) = 0;

  // Cheap, and called between two Applies. The function serialises that state later, on any
  // thread. It has run or been dropped by the time the ledger's destructor returns.
  virtual std::function<std::string()> Snapshot() = 0;

  // Replaces all state. An empty snapshot means a fresh tenant.
  virtual absl::Status Restore(std::string_view snapshot) = 0;
};

// One tenant's log. Thread-safe. The destructor finishes or fails what is pending and stops calling
// the machine, so it must not run inside a callback. The machine and the journal outlive a ledger.
class Ledger {
 public:
  using Done = std::function<void(absl::StatusOr<int>)>;

  virtual ~Ledger() = default;

  // Never waits for a disk or a network. `done` runs once, after the entry is durable and applied
  // here, with no lock of the journal's held. It may call Submit, but must not block, and so must
  // not call CatchUp. UNAVAILABLE means that the entry may or may not have been stored: retry.
  virtual void Submit(std::string entry, Done done) = 0;

  // Returns once everything that any node acknowledged before the call is applied here, or
  // UNAVAILABLE within seconds. Free on the embedded journals.
  virtual absl::Status CatchUp() = 0;
};

// Thread-safe.
class Journal {
 public:
  using PieceWriter = absl::FunctionRef<absl::Status(std::string_view piece)>;

  virtual ~Journal() = default;

  // Restores and replays into a fresh machine. Opening stores nothing: a tenant exists from its
  // first entry. A tenant has one ledger at a time on a node.
  virtual absl::StatusOr<std::unique_ptr<Ledger>> Open(const std::string& tenant,
                                                       StateMachine& machine) = 0;

  // Sorted.
  virtual absl::StatusOr<std::vector<std::string>> ListTenants() = 0;
  virtual absl::StatusOr<bool> Has(const std::string& tenant) = 0;

  // The tenant's text leaves the disk. Open ledgers, on every node, see Restore("") and go on as a
  // fresh tenant; this node's has by the time of return. Deleting an absent tenant is no error.
  virtual absl::Status Delete(const std::string& tenant) = 0;

  // Writes the bytes of a consistent embedded store file, also from PostgreSQL, while ingest runs.
  // Restoring is putting that file into an empty data folder as journal.db.
  virtual absl::Status Backup(PieceWriter write) = 0;

  // Whether this node holds (takes, renews) the lease to send the tenant's alerts. Always true
  // when embedded.
  virtual bool Lead(const std::string& tenant) = 0;

  // True on PostgreSQL, where tenants load on demand. Otherwise the server opens all of them
  // before it is ready.
  virtual bool shared() const = 0;
};

// Stores nothing and has no threads: Submit applies at once and runs `done` before it returns. A
// tenant is forgotten when its ledger closes, and Backup is refused.
std::unique_ptr<Journal> NewMemoryJournal(std::function<int64_t()> now_ms);

}  // namespace errsift
