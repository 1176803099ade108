#include "server/tenant/tenants.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/status.h"

namespace errsift {

Tenants::Tenants(Journal& journal, Clock clock, SettingsBook book, size_t max_tenants)
    : journal_(journal),
      clock_(std::move(clock)),
      max_tenants_(max_tenants),
      book_(std::move(book)),
      loaded_ms_(clock_()) {}

Tenants::~Tenants() { Close(); }

void Tenants::Close() {
  const absl::ReaderMutexLock lock(&mutex_);
  for (auto& [name, slot] : slots_) {
    if (slot.tenant != nullptr) slot.tenant->Close();
  }
}

absl::StatusOr<std::shared_ptr<Tenant>> Tenants::Make(const std::string& name,
                                                      Journal* journal) const {
  Tenant::Parts parts;
  for (const auto& [id, make] : factories_) parts[id] = make();
  LoadedSettings own;
  {
    const absl::ReaderMutexLock lock(&mutex_);
    own = {book_.For(name), loaded_ms_};
  }
  return Tenant::Open(name, std::move(parts), std::move(own), journal);
}

std::shared_ptr<Tenant> Tenants::Find(const std::string& name, bool counted_only) const {
  const absl::ReaderMutexLock lock(&mutex_);
  const auto found = slots_.find(name);
  if (found == slots_.end() || (counted_only && !found->second.counted)) return nullptr;
  return found->second.tenant;
}

absl::StatusOr<std::shared_ptr<Tenant>> Tenants::Load(const std::string& name, bool limited) {
  Slot* slot = nullptr;
  {
    const absl::MutexLock lock(&mutex_);
    const size_t others = std::count_if(slots_.begin(), slots_.end(), [&](const auto& entry) {
      return entry.second.counted && entry.first != name;
    });
    if (limited && others >= max_tenants_) {
      return absl::ResourceExhaustedError(absl::StrCat("the server is at its limit of ",
                                                       max_tenants_, " tenants (limits.tenants)"));
    }
    slot = &slots_[name];
    slot->counted = true;
  }
  const absl::MutexLock loading(&slot->loading);
  if (std::shared_ptr<Tenant> tenant = Find(name, false)) return tenant;
  absl::StatusOr<std::shared_ptr<Tenant>> tenant = Make(name, &journal_);
  if (tenant.ok() && limited) (*tenant)->Maintain(clock_());
  const absl::MutexLock lock(&mutex_);
  slot->counted = tenant.ok();
  if (!tenant.ok()) return tenant;
  // The config may have been reloaded meanwhile.
  if ((*tenant)->own_settings() != book_.For(name)) (*tenant)->Adopt({book_.For(name), loaded_ms_});
  return slot->tenant = *tenant;
}

absl::Status Tenants::LoadAll() {
  ASSIGN_OR_RETURN(const std::vector<std::string> names, journal_.ListTenants());
  for (const std::string& name : names) RETURN_IF_ERROR(Load(name, false).status());
  Maintain();  // It may write, so not before the whole store has proved sound.
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<Tenant>> Tenants::ForWrite(const std::string& name) {
  if (std::shared_ptr<Tenant> tenant = Find(name, true)) return tenant;
  return Load(name, true);
}

absl::StatusOr<std::shared_ptr<Tenant>> Tenants::ForRead(const std::string& name) {
  std::shared_ptr<Tenant> tenant = Find(name, false);
  if (tenant == nullptr) {
    ASSIGN_OR_RETURN(const bool stored, journal_.Has(name));
    if (!stored) return Make(name, nullptr);
    ASSIGN_OR_RETURN(tenant, Load(name, true));
  }
  RETURN_IF_ERROR(tenant->CatchUp());
  return tenant;
}

std::vector<std::shared_ptr<Tenant>> Tenants::Loaded() const {
  std::vector<std::shared_ptr<Tenant>> loaded;
  const absl::ReaderMutexLock lock(&mutex_);
  for (const auto& [name, slot] : slots_) {
    if (slot.tenant != nullptr && slot.tenant->exists()) loaded.push_back(slot.tenant);
  }
  return loaded;
}

absl::Status Tenants::Delete(const std::string& name) {
  ASSIGN_OR_RETURN(const bool stored, journal_.Has(name));
  // Even for an absent tenant, since that finishes a deletion that was cut short.
  RETURN_IF_ERROR(journal_.Delete(name));
  if (!stored) return absl::NotFoundError("there is no tenant " + name);
  const absl::MutexLock lock(&mutex_);
  if (const auto found = slots_.find(name); found != slots_.end()) found->second.counted = false;
  return absl::OkStatus();
}

void Tenants::Reload(SettingsBook book) {
  {
    const absl::MutexLock lock(&mutex_);
    book_ = std::move(book);
    loaded_ms_ = clock_();
    for (const auto& [name, slot] : slots_) {
      if (slot.tenant != nullptr) slot.tenant->Adopt({book_.For(name), loaded_ms_});
    }
  }
  Maintain();
}

void Tenants::Maintain() {
  for (const std::shared_ptr<Tenant>& tenant : Loaded()) tenant->Maintain(clock_());
}

}  // namespace errsift
