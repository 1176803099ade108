#include "server/service/service.h"

#include <utility>

#include "absl/time/clock.h"
#include "server/categories/categories.h"
#include "server/changes/compare_windows.h"
#include "server/logs/explain_message.h"
#include "server/logs/ingest.h"
#include "server/rootcause/rootcause.h"
#include "server/service/admin.h"

namespace errsift {

Service::Service(Journal& journal, Clock clock, SettingsBook book, size_t max_tenants)
    : tenants_(journal, std::move(clock), std::move(book), max_tenants), watchers_(api_, tenants_) {
  AddAdmin(api_, tenants_);
  AddIngest(api_, tenants_);
  AddExplainMessage(api_, tenants_);
  AddClusterWindow(api_, tenants_);
  AddShowCategory(api_, tenants_);
  AddMatchLogs(api_, tenants_);
  AddTriageCategory(api_, tenants_);
  AddCompareWindows(api_, tenants_);
  AddIngestCalls(api_, tenants_);
  AddLocateRootCause(api_, tenants_);
}

int64_t SystemClockMs() { return absl::ToUnixMillis(absl::Now()); }

}  // namespace errsift
