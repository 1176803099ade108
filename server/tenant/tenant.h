// One tenant: its parts, its settings and the batches it has counted, all as its journal has them.
// Thread-safe.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "server/journal/journal.h"
#include "server/tenant/part.h"
#include "server/tenant/producers.h"
#include "server/tenant/settings.h"

namespace errsift {

namespace store::v1 {
class Entry;
class Settings;
}  // namespace store::v1

// A sender's name for a batch. With an empty producer, a retry counts again.
struct BatchId {
  std::string producer;
  uint64_t sequence = 0;

  // From a request that has a `producer_id` and a `sequence`.
  template <class Request>
  static absl::StatusOr<BatchId> Of(const Request& request) {
    return Check({request.producer_id(), request.sequence()}, request.has_sequence());
  }

 private:
  static absl::StatusOr<BatchId> Check(BatchId id, bool has_sequence);
};

// This node's config for a tenant. Among the nodes of a cluster, the latest loaded wins.
struct LoadedSettings {
  std::shared_ptr<const Settings> settings;
  int64_t loaded_ms = 0;
};

class Tenant : private StateMachine {
 public:
  using Parts = std::map<PartId, std::unique_ptr<Part>>;

  // Restores it from the journal, which outlives it. With no journal it is empty and read-only.
  static absl::StatusOr<std::shared_ptr<Tenant>> Open(std::string name, Parts parts,
                                                      LoadedSettings own, Journal* journal);
  ~Tenant() override;

  const std::string& name() const { return name_; }

  template <class P>
  P& part() const {
    return static_cast<P&>(*parts_.at(P::kId));
  }

  std::shared_ptr<const Settings> settings() const;
  // Whether those are this node's own, and not a newer config from another node.
  bool follows_own_settings() const;
  std::shared_ptr<const Settings> own_settings() const;

  // False before its first entry and after a deletion.
  bool exists() const { return exists_; }

  // `done` gets kApplied, kDuplicate or the part's own number once the entry is durable and
  // applied. It may submit, but must not block. UNAVAILABLE is worth a retry. The `batches` that
  // the body sums up count all or none.
  void Submit(PartId part, std::string body, std::span<const BatchId> batches, Ledger::Done done);
  // Submits and waits.
  absl::StatusOr<int> Commit(PartId part, std::string body);

  // Returns once every entry that any node has acknowledged is applied here.
  absl::Status CatchUp();

  // Takes a reloaded config.
  void Adopt(LoadedSettings own);

  // Publishes changed settings, lets retention act on an idle tenant, and runs the parts' upkeep.
  void Maintain(int64_t now_ms);

  // Finishes or fails what is pending, so that no callback holds the tenant any more.
  void Close();

 private:
  Tenant(std::string name, Parts parts, LoadedSettings own, bool shared);

  absl::StatusOr<int> Apply(int64_t time_ms, std::string_view bytes) override;
  std::function<std::string()> Snapshot() override;
  absl::Status Restore(std::string_view bytes) override;

  absl::StatusOr<int> ApplyOnce(const store::v1::Entry& entry, Part& part, int64_t time_ms);
  void ApplySettings(const store::v1::Settings& stored);
  void SweepIfDue(int64_t time_ms);
  void PublishSettings();
  bool OwnSettingsWin() const ABSL_SHARED_LOCKS_REQUIRED(mutex_);

  const std::string name_;
  const Parts parts_;
  const bool shared_;  // whether other nodes write to the journal
  std::atomic<bool> exists_ = false;

  // Only the journal's calls touch these.
  Producers producers_;
  TableLimits limits_;
  int64_t swept_ms_ = 0;

  mutable absl::Mutex mutex_;
  LoadedSettings own_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<const store::v1::Settings> stored_ ABSL_GUARDED_BY(mutex_);
  // `stored_`, compiled, where it outranks `own_`.
  std::shared_ptr<const Settings> theirs_ ABSL_GUARDED_BY(mutex_);
  bool publishing_ ABSL_GUARDED_BY(mutex_) = false;

  absl::Mutex upkeep_mutex_ ABSL_ACQUIRED_BEFORE(mutex_);
  int64_t next_expiry_check_ms_ ABSL_GUARDED_BY(upkeep_mutex_) = 0;

  std::unique_ptr<Ledger> ledger_;
  Ledger* open_ledger_ = nullptr;  // stays valid for callbacks while `ledger_` is being destroyed
};

}  // namespace errsift
