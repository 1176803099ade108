#include "server/service/admin.h"

#include <glog/logging.h>

#include "absl/time/clock.h"
#include "core/base/status.h"
#include "errsift/v1/errsift.pb.h"
#include "server/categories/window.h"
#include "server/logs/logs_part.h"

namespace errsift {
namespace {

absl::StatusOr<v1::ListTenantsResponse> ListTenants(Tenants& tenants, const Call& call,
                                                    const v1::ListTenantsRequest& /*request*/) {
  ASSIGN_OR_RETURN(const std::vector<std::string> names, tenants.journal().ListTenants());
  std::map<std::string, std::shared_ptr<Tenant>> loaded;
  for (const auto& tenant : tenants.Loaded()) loaded[tenant->name()] = tenant;
  v1::ListTenantsResponse reply;
  for (const std::string& name : names) {
    if (!call.grant->Covers(name)) continue;
    auto& out = *reply.add_tenants();
    out.set_name(name);
    if (!loaded.contains(name)) continue;
    RETURN_IF_ERROR(loaded[name]->CatchUp());
    const LogsStats stats = loaded[name]->part<LogsPart>().Stats();
    *out.mutable_totals() = ToApiTotals(stats.totals);
    out.set_template_count(stats.templates);
    out.set_memory_bytes(stats.memory_bytes);
  }
  return reply;
}

absl::StatusOr<v1::DeleteTenantResponse> DeleteTenant(Tenants& tenants, const Call& call,
                                                      const v1::DeleteTenantRequest& request) {
  if (request.tenant().empty()) return absl::InvalidArgumentError("name the tenant to delete");
  RETURN_IF_ERROR(tenants.Delete(call.tenant));
  LOG(INFO) << "deleted the tenant " << call.tenant;
  return v1::DeleteTenantResponse();
}

// A store can be larger than memory, so a backup goes only as fast as its reader.
absl::Status AwaitReader(const Responder& responder) {
  constexpr size_t kMostBacklog = 8 << 20;
  const absl::Time deadline = absl::Now() + absl::Minutes(1);
  while (responder.open() && absl::Now() < deadline) {
    if (responder.backlog() < kMostBacklog) return absl::OkStatus();
    absl::SleepFor(absl::Milliseconds(2));
  }
  return absl::UnavailableError("the backup stopped: its reader left or stalled for a minute");
}

absl::Status BackUp(Tenants& tenants, const Call& call, const v1::BackUpRequest& /*request*/) {
  constexpr size_t kPieceBytes = 1 << 20;
  return tenants.journal().Backup([&call](std::string_view bytes) {
    for (size_t at = 0; at < bytes.size(); at += kPieceBytes) {
      RETURN_IF_ERROR(AwaitReader(*call.responder));
      v1::BackUpResponse reply;
      reply.set_data(std::string(bytes.substr(at, kPieceBytes)));
      call.responder->Send(reply);
    }
    return absl::OkStatus();
  });
}

}  // namespace

void AddAdmin(Api& api, Tenants& tenants) {
  api.AddUnary<v1::ListTenantsRequest>("ListTenants", Scope::kRead,
                                       std::bind_front(ListTenants, std::ref(tenants)),
                                       Tenancy::kGranted);
  api.AddUnary<v1::DeleteTenantRequest>("DeleteTenant", Scope::kAdmin,
                                        std::bind_front(DeleteTenant, std::ref(tenants)));
  api.AddStreaming<v1::BackUpRequest>("BackUp", Scope::kAdmin,
                                      std::bind_front(BackUp, std::ref(tenants)), Tenancy::kAll);
}

}  // namespace errsift
