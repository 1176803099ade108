#include "server/journal/leases.h"

namespace errsift {
namespace {

constexpr absl::Duration kLeaseTerm = absl::Seconds(15);
constexpr std::chrono::seconds kRenewAfter(5);

}  // namespace

AlertLeases::~AlertLeases() {
  if (!renew_at_.empty()) store_.ReleaseLeases(holder_).IgnoreError();
}

bool AlertLeases::Hold(const std::string& tenant) {
  const auto asked = std::chrono::steady_clock::now();
  {
    absl::MutexLock lock(&mutex_);
    const auto found = renew_at_.find(tenant);
    if (found != renew_at_.end() && asked < found->second) return true;
  }
  const bool taken = store_.TakeLease(tenant, holder_, kLeaseTerm).value_or(false);
  absl::MutexLock lock(&mutex_);
  if (!taken) {
    renew_at_.erase(tenant);
    return false;
  }
  renew_at_[tenant] = asked + kRenewAfter;
  return std::chrono::steady_clock::now() < asked + kRenewAfter;
}

}  // namespace errsift
