// A tenant's triage, as its journal has it. Thread-safe.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "absl/synchronization/mutex.h"
#include "absl/time/clock.h"
#include "server/triage/placement.h"

namespace errsift {

class TriagePart final : public Part {
 public:
  static constexpr PartId kId = PartId::kTriage;
  // The outcome of an entry that would take the book past kMostTriageBytes.
  static constexpr int kFull = 1;

  std::shared_ptr<const TriageBook> book() const;

  // Kept until the book or the view's catalog changes.
  std::shared_ptr<const TriagePlacement> Place(const LogsView& clustered);

  absl::StatusOr<int> Apply(const JournalMoment& moment, std::string_view body) override;
  std::function<std::string()> Snapshot() override;
  absl::Status Restore(std::string_view state) override;
  void Maintain(Tenant& tenant) override;

 private:
  void SetBook(TriageBook book);

  absl::Mutex cache_mutex_ ABSL_ACQUIRED_BEFORE(mutex_);
  std::shared_ptr<const TriagePlacement> cached_ ABSL_GUARDED_BY(cache_mutex_);

  mutable absl::Mutex mutex_;
  std::shared_ptr<const TriageBook> book_ ABSL_GUARDED_BY(mutex_) = std::make_shared<TriageBook>();

  absl::Time maintained_ = absl::Now();  // only Maintain touches it
};

}  // namespace errsift
