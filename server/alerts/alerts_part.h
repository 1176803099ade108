// A tenant's alerts, and what each webhook has heard of them, as its journal has them. So whichever
// node sends next, also after a restart, goes on where the last one stopped. Thread-safe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "absl/synchronization/mutex.h"
#include "errsift/store/v1/alerts.pb.h"
#include "server/tenant/tenant.h"

namespace errsift {

// Open alerts and those closed lately, by key.
using AlertBook = std::map<std::string, store::v1::Alert>;

inline constexpr size_t kMaxOpenAlerts = 1000;

inline bool IsFiring(const store::v1::Alert& alert) { return alert.closed_ms() == 0; }

// Empty if the alert lacks it.
std::string AlertLabel(const store::v1::Alert& alert, const std::string& name);

class AlertsPart final : public Part {
 public:
  static constexpr PartId kId = PartId::kAlerts;

  // It never changes: an update replaces it.
  std::shared_ptr<const AlertBook> book() const;

  absl::StatusOr<int> Apply(const JournalMoment& moment, std::string_view body) override;
  void Expire(const JournalMoment& moment) override;
  int64_t ExpiryDue() const override;
  std::function<std::string()> Snapshot() override;
  absl::Status Restore(std::string_view state) override;

 private:
  void Replace(AlertBook book, int64_t retention_ms);

  mutable absl::Mutex mutex_;
  std::shared_ptr<const AlertBook> book_ ABSL_GUARDED_BY(mutex_) = std::make_shared<AlertBook>();
  int64_t retention_ms_ ABSL_GUARDED_BY(mutex_) = TableLimits().retention_ms;
};

// Stores the update and waits for that, unless the tenant has been deleted since it was planned.
absl::Status CommitAlerts(Tenant& tenant, const store::v1::AlertUpdate& update);

}  // namespace errsift
