#include "server/triage/triage_part.h"

#include <algorithm>
#include <utility>

#include "core/base/status.h"
#include "server/triage/upkeep.h"

namespace errsift {

std::shared_ptr<const TriageBook> TriagePart::book() const {
  const absl::ReaderMutexLock lock(&mutex_);
  return book_;
}

void TriagePart::SetBook(TriageBook book) {
  const absl::MutexLock lock(&mutex_);
  book_ = std::make_shared<const TriageBook>(std::move(book));
}

std::shared_ptr<const TriagePlacement> TriagePart::Place(const LogsView& clustered) {
  const absl::MutexLock lock(&cache_mutex_);
  const std::shared_ptr<const TriageBook> current = book();
  if (cached_ == nullptr || cached_->book() != current ||
      cached_->clustered() != clustered.catalog) {
    cached_ = std::make_shared<const TriagePlacement>(current, clustered);
  }
  return cached_;
}

absl::StatusOr<int> TriagePart::Apply(const JournalMoment& moment, std::string_view body) {
  store::v1::TriageEntry entry;
  const auto is_unknown = [](const Decision& decision) {
    return decision.subject_case() == Decision::SUBJECT_NOT_SET;
  };
  if (!entry.ParseFromArray(body.data(), static_cast<int>(body.size())) ||
      std::any_of(entry.decisions().begin(), entry.decisions().end(), is_unknown)) {
    return absl::DataLossError(
        "a journal entry of triage is malformed, or a newer errsift wrote it");
  }
  TriageBook next = *book();
  for (const auto& amendment : entry.amendments()) next.Amend(amendment);
  for (Decision& decision : *entry.mutable_decisions()) {
    next.Add(std::move(decision), moment.now_ms);
  }
  if (next.bytes() > kMostTriageBytes) return kFull;
  SetBook(std::move(next));
  return kApplied;
}

std::function<std::string()> TriagePart::Snapshot() {
  return [book = book()] { return book->Encode(); };
}

absl::Status TriagePart::Restore(std::string_view state) {
  ASSIGN_OR_RETURN(TriageBook restored, TriageBook::Decode(state));
  SetBook(std::move(restored));
  return absl::OkStatus();
}

void TriagePart::Maintain(Tenant& tenant) {
  const std::shared_ptr<const Settings> settings = tenant.settings();
  // Several times before anything that it goes by can roll up or expire.
  const int64_t pause_ms = std::min({5 * kMinuteMs, settings->limits().retention_ms / 4,
                                     settings->limits().minute_retention_ms / 4});
  if (book()->decisions().empty() || absl::Now() < maintained_ + absl::Milliseconds(pause_ms)) {
    return;
  }
  maintained_ = absl::Now();
  const LogsView clustered = tenant.part<LogsPart>().View(*settings);
  const store::v1::TriageEntry entry =
      PlanTriageUpkeep({clustered.table, Place(clustered), absl::ToUnixMillis(maintained_)});
  if (entry.amendments().empty()) return;
  tenant.Submit(kId, entry.SerializeAsString(), {}, [](const absl::StatusOr<int>&) {});
}

}  // namespace errsift
