#include "server/tenant/tenant.h"

#include <glog/logging.h>

#include <algorithm>
#include <future>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "errsift/store/v1/tenant.pb.h"

namespace errsift {
namespace {

constexpr int kTooManyRuns = -2;
constexpr size_t kMaxProducerBytes = 128;

int64_t SweepIntervalMs(const TableLimits& limits) {
  return std::min({kMinuteMs, limits.retention_ms / 10, limits.minute_retention_ms / 10});
}

TableLimits LimitsOf(const store::v1::Settings& stored) {
  return {stored.retention_ms(), stored.minute_retention_ms(), stored.memory_budget(),
          stored.max_services()};
}

bool SameSettings(const store::v1::Settings& stored, const Settings& settings) {
  return std::equal(stored.layers().begin(), stored.layers().end(), settings.layers().begin(),
                    settings.layers().end()) &&
         LimitsOf(stored) == settings.limits();
}

absl::StatusOr<std::shared_ptr<const Settings>> CompileStored(const store::v1::Settings& stored) {
  std::vector<ConfigNode> layers;
  for (const std::string& yaml : stored.layers()) {
    ASSIGN_OR_RETURN(layers.emplace_back(), ConfigNode::Parse(yaml, "another node's config"));
  }
  return Settings::Create(layers);
}

absl::Status UnknownPart(uint32_t part) {
  return absl::FailedPreconditionError(
      absl::StrCat("the journal holds data of kind ", part, ", which a newer errsift wrote"));
}

}  // namespace

absl::StatusOr<BatchId> BatchId::Check(BatchId id, bool has_sequence) {
  // Otherwise every batch after the first would be dropped as its retry.
  if (!id.producer.empty() && !has_sequence) {
    return absl::InvalidArgumentError("a batch with a producer_id needs a sequence");
  }
  if (id.producer.size() > kMaxProducerBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("producer_id is over the limit of ", kMaxProducerBytes, " bytes"));
  }
  return id;
}

Tenant::Tenant(std::string name, Parts parts, LoadedSettings own, bool shared)
    : name_(std::move(name)), parts_(std::move(parts)), shared_(shared), own_(std::move(own)) {}

Tenant::~Tenant() { Close(); }

void Tenant::Close() { ledger_ = nullptr; }

absl::StatusOr<std::shared_ptr<Tenant>> Tenant::Open(std::string name, Parts parts,
                                                     LoadedSettings own, Journal* journal) {
  const bool shared = journal != nullptr && journal->shared();
  std::shared_ptr<Tenant> tenant(
      new Tenant(std::move(name), std::move(parts), std::move(own), shared));
  if (journal != nullptr) {
    ASSIGN_OR_RETURN(tenant->ledger_, journal->Open(tenant->name_, *tenant));
    tenant->open_ledger_ = tenant->ledger_.get();
  }
  return tenant;
}

bool Tenant::OwnSettingsWin() const {
  return !shared_ || stored_ == nullptr || own_.loaded_ms >= stored_->loaded_ms();
}

std::shared_ptr<const Settings> Tenant::settings() const {
  const absl::ReaderMutexLock lock(&mutex_);
  return OwnSettingsWin() || theirs_ == nullptr ? own_.settings : theirs_;
}

std::shared_ptr<const Settings> Tenant::own_settings() const {
  const absl::ReaderMutexLock lock(&mutex_);
  return own_.settings;
}

bool Tenant::follows_own_settings() const {
  const absl::ReaderMutexLock lock(&mutex_);
  return OwnSettingsWin();
}

void Tenant::Adopt(LoadedSettings own) {
  const absl::MutexLock lock(&mutex_);
  // A reload is newer than all that this node has seen, whatever the clocks say.
  if (stored_ != nullptr) own.loaded_ms = std::max(own.loaded_ms, stored_->loaded_ms() + 1);
  own_ = std::move(own);
}

void Tenant::PublishSettings() {
  store::v1::Entry entry;
  {
    const absl::MutexLock lock(&mutex_);
    if (publishing_ || !OwnSettingsWin()) return;
    if (stored_ != nullptr && (shared_ ? own_.loaded_ms == stored_->loaded_ms()
                                       : SameSettings(*stored_, *own_.settings))) {
      return;
    }
    publishing_ = true;
    store::v1::Settings& out = *entry.mutable_settings();
    const TableLimits& limits = own_.settings->limits();
    for (const std::string& layer : own_.settings->layers()) out.add_layers(layer);
    const int64_t stored_ms = stored_ == nullptr ? 0 : stored_->loaded_ms();
    out.set_loaded_ms(std::max(own_.loaded_ms, stored_ms));
    out.set_retention_ms(limits.retention_ms);
    out.set_minute_retention_ms(limits.minute_retention_ms);
    out.set_memory_budget(limits.memory_budget);
    out.set_max_services(limits.max_services);
  }
  open_ledger_->Submit(entry.SerializeAsString(), [this](const absl::StatusOr<int>&) {
    const absl::MutexLock lock(&mutex_);
    publishing_ = false;
  });
}

void Tenant::Submit(PartId part, std::string body, std::span<const BatchId> batches,
                    Ledger::Done done) {
  if (open_ledger_ == nullptr)
    return done(absl::NotFoundError("the tenant " + name_ + " has no data"));
  PublishSettings();
  store::v1::Entry entry;
  entry.set_part(static_cast<uint32_t>(part));
  entry.set_body(std::move(body));
  for (const BatchId& batch : batches) {
    if (batch.producer.empty()) continue;
    entry.add_producer_ids(batch.producer);
    entry.add_sequences(batch.sequence);
  }
  open_ledger_->Submit(entry.SerializeAsString(), [done = std::move(done)](
                                                      absl::StatusOr<int> outcome) {
    if (outcome.ok() && *outcome == kTooManyRuns) {
      outcome = absl::ResourceExhaustedError(absl::StrCat(
          "over the limit of ", Producers::kMaxRunsEach, " gaps in one producer's sequences or ",
          Producers::kMaxRuns, " producers in an hour; keep a producer_id and count up by one"));
    }
    done(std::move(outcome));
  });
}

absl::StatusOr<int> Tenant::Commit(PartId part, std::string body) {
  const auto outcome = std::make_shared<std::promise<absl::StatusOr<int>>>();
  auto later = outcome->get_future();
  Submit(part, std::move(body), {},
         [outcome](absl::StatusOr<int> result) { outcome->set_value(std::move(result)); });
  return later.get();
}

absl::Status Tenant::CatchUp() {
  return open_ledger_ == nullptr ? absl::OkStatus() : open_ledger_->CatchUp();
}

void Tenant::Maintain(int64_t now_ms) {
  if (!exists_) return;
  const absl::MutexLock lock(&upkeep_mutex_);
  PublishSettings();
  if (now_ms >= next_expiry_check_ms_) {
    next_expiry_check_ms_ = now_ms + SweepIntervalMs(settings()->limits());
    const auto due = [now_ms](const auto& part) { return part.second->ExpiryDue() <= now_ms; };
    if (std::any_of(parts_.begin(), parts_.end(), due)) {
      open_ledger_->Submit("", [](const absl::StatusOr<int>&) {});
    }
  }
  for (const auto& [id, part] : parts_) part->Maintain(*this);
}

void Tenant::ApplySettings(const store::v1::Settings& stored) {
  const absl::MutexLock lock(&mutex_);
  if (stored_ != nullptr && stored.loaded_ms() < stored_->loaded_ms()) return;
  stored_ = std::make_shared<const store::v1::Settings>(stored);
  limits_ = LimitsOf(stored);
  swept_ms_ = 0;
  theirs_ = nullptr;
  if (OwnSettingsWin() || SameSettings(stored, *own_.settings)) return;
  auto compiled = CompileStored(stored);
  LOG_IF(WARNING, !compiled.ok()) << "tenant " << name_
                                  << " keeps this node's config: " << compiled.status().message();
  theirs_ = std::move(compiled).value_or(nullptr);
}

void Tenant::SweepIfDue(int64_t time_ms) {
  if (time_ms - swept_ms_ < SweepIntervalMs(limits_)) return;
  swept_ms_ = time_ms;
  producers_.ForgetIdleBefore(time_ms - std::max(limits_.retention_ms, kDayMs));
  for (const auto& [id, part] : parts_) part->Expire({time_ms, limits_});
}

absl::StatusOr<int> Tenant::Apply(int64_t time_ms, std::string_view bytes) {
  store::v1::Entry entry;
  if (!entry.ParseFromArray(bytes.data(), bytes.size())) {
    return absl::DataLossError("a journal entry is malformed");
  }
  exists_ = true;
  if (entry.has_settings()) ApplySettings(entry.settings());
  SweepIfDue(time_ms);
  if (entry.part() == 0) return kApplied;
  const auto part = parts_.find(static_cast<PartId>(entry.part()));
  if (part == parts_.end()) return UnknownPart(entry.part());
  return ApplyOnce(entry, *part->second, time_ms);
}

absl::StatusOr<int> Tenant::ApplyOnce(const store::v1::Entry& entry, Part& part, int64_t time_ms) {
  std::set<std::pair<Producers::Key, uint64_t>> batches;
  for (int i = 0; i < entry.producer_ids_size(); ++i) {
    const Producers::Key key(entry.part(), entry.producer_ids(i));
    const uint64_t sequence = i < entry.sequences_size() ? entry.sequences(i) : 0;
    if (producers_.Has(key, sequence) || !batches.emplace(key, sequence).second) return kDuplicate;
    if (!producers_.MakeRoom(key, sequence, time_ms, /*pending=*/i)) return kTooManyRuns;
  }
  ASSIGN_OR_RETURN(const int outcome, part.Apply({time_ms, limits_}, entry.body()));
  if (outcome != kApplied) return outcome;
  for (const auto& [key, sequence] : batches) producers_.Add(key, sequence, time_ms);
  return kApplied;
}

std::function<std::string()> Tenant::Snapshot() {
  const auto stored = std::make_shared<store::v1::TenantSnapshot>();
  producers_.Save(*stored);
  stored->set_swept_ms(swept_ms_);
  if (const absl::ReaderMutexLock lock(&mutex_); stored_ != nullptr) {
    *stored->mutable_settings() = *stored_;
  }
  std::map<PartId, std::function<std::string()>> writers;
  for (const auto& [id, part] : parts_) writers[id] = part->Snapshot();
  return [stored, writers = std::move(writers)] {
    store::v1::TenantSnapshot whole = *stored;
    for (const auto& [id, write] : writers) {
      std::string state = write();
      // Leaving out an unused part lets a version that lacks it still read the tenant.
      if (state.empty()) continue;
      auto& part = *whole.add_parts();
      part.set_part(static_cast<uint32_t>(id));
      part.set_state(std::move(state));
    }
    return whole.SerializeAsString();
  };
}

absl::Status Tenant::Restore(std::string_view bytes) {
  store::v1::TenantSnapshot stored;
  if (!stored.ParseFromArray(bytes.data(), bytes.size())) {
    return absl::DataLossError("a tenant's snapshot is malformed");
  }
  std::map<PartId, std::string_view> states;
  for (const auto& part : stored.parts()) {
    if (!parts_.contains(static_cast<PartId>(part.part()))) return UnknownPart(part.part());
    states[static_cast<PartId>(part.part())] = part.state();
  }
  for (const auto& [id, part] : parts_) RETURN_IF_ERROR(part->Restore(states[id]));
  RETURN_IF_ERROR(producers_.Load(stored));
  {
    const absl::MutexLock lock(&mutex_);
    stored_ = nullptr;
  }
  limits_ = {};
  if (stored.has_settings()) ApplySettings(stored.settings());
  swept_ms_ = stored.swept_ms();
  exists_ = !bytes.empty();
  return absl::OkStatus();
}

}  // namespace errsift
