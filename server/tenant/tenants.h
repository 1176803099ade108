// The tenants that this node has loaded. Add parts first; then any thread may call.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "server/tenant/tenant.h"

namespace errsift {

// Milliseconds since the Unix epoch.
using Clock = std::function<int64_t()>;

class Tenants {
 public:
  // The journal outlives it.
  Tenants(Journal& journal, Clock clock, SettingsBook book, size_t max_tenants);
  ~Tenants();

  // Gives every tenant a part of this class.
  template <class P>
  void AddPart() {
    factories_[P::kId] = [] { return std::make_unique<P>(); };
  }

  Journal& journal() const { return journal_; }
  int64_t NowMs() const { return clock_(); }

  // Restores every stored tenant.
  absl::Status LoadAll();

  // Makes the tenant if it is new. RESOURCE_EXHAUSTED at the limit.
  absl::StatusOr<std::shared_ptr<Tenant>> ForWrite(const std::string& name);

  // Holds every batch that any node has acknowledged. An unknown tenant comes back empty, and is
  // neither stored nor kept.
  absl::StatusOr<std::shared_ptr<Tenant>> ForRead(const std::string& name);

  // Those that hold data, by name.
  std::vector<std::shared_ptr<Tenant>> Loaded() const;

  absl::Status Delete(const std::string& name);

  // On return, templates are linked to the new rules.
  void Reload(SettingsBook book);

  // Call about once a second.
  void Maintain();

  // Finishes or fails what is pending. Only the destructor may follow.
  void Close();

 private:
  // A tenant loads under its own lock, so that no other waits for it.
  struct Slot {
    absl::Mutex loading;
    std::shared_ptr<Tenant> tenant;  // guarded by the Tenants' mutex
    bool counted = false;            // towards the limit; likewise
  };

  std::shared_ptr<Tenant> Find(const std::string& name, bool counted_only) const;
  absl::StatusOr<std::shared_ptr<Tenant>> Load(const std::string& name, bool limited);
  absl::StatusOr<std::shared_ptr<Tenant>> Make(const std::string& name, Journal* journal) const;

  Journal& journal_;
  const Clock clock_;
  const size_t max_tenants_;
  std::map<PartId, std::function<std::unique_ptr<Part>()>> factories_;

  mutable absl::Mutex mutex_;
  SettingsBook book_ ABSL_GUARDED_BY(mutex_);
  int64_t loaded_ms_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, Slot> slots_ ABSL_GUARDED_BY(mutex_);  // never erased
};

}  // namespace errsift
