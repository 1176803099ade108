#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/minutes.h"
#include "core/base/status.h"
#include "errsift/v1/rootcause.pb.h"
#include "server/api/convert.h"
#include "server/rootcause/calls_part.h"
#include "server/rootcause/rootcause.h"

namespace errsift {
namespace {

// Gives `add` each item and its time in seconds. An error names the item.
template <class Items, class Add>
absl::Status AddEach(const Items& items, const char* field, int64_t now_ms, Add add) {
  for (int i = 0; i < items.size(); ++i) {
    const absl::StatusOr<int64_t> time_ms =
        items[i].has_time() ? FromTimestamp(items[i].time(), "time") : now_ms;
    const absl::Status status =
        time_ms.ok() ? add(items[i], FloorTo(*time_ms, 1000) / 1000) : time_ms.status();
    if (!status.ok()) return {status.code(), absl::StrCat(field, "[", i, "]: ", status.message())};
  }
  return absl::OkStatus();
}

absl::StatusOr<CallBatch> BatchOfCalls(const v1::IngestCallsRequest& request, int64_t now_ms) {
  CallBatch batch;
  const auto add_call = [&](const v1::Call& call, int64_t time_s) {
    return batch.Add({time_s, call.caller(), call.callee(), call.requests(), call.errors(),
                      call.has_latency_ms() ? std::optional(call.latency_ms()) : std::nullopt});
  };
  const auto add_point = [&](const v1::BusinessPoint& point, int64_t time_s) {
    return batch.AddBusiness(time_s, point.service(), point.value());
  };
  RETURN_IF_ERROR(AddEach(request.calls(), "calls", now_ms, add_call));
  RETURN_IF_ERROR(AddEach(request.business(), "business", now_ms, add_point));
  return batch;
}

// On success the call is finished later.
absl::Status StartIngestCalls(Tenants& tenants, const Call& call) {
  const auto& request = call.request<v1::IngestCallsRequest>();
  ASSIGN_OR_RETURN(const BatchId id, BatchId::Of(request));
  ASSIGN_OR_RETURN(CallBatch batch, BatchOfCalls(request, tenants.NowMs()));
  ASSIGN_OR_RETURN(const std::shared_ptr<Tenant> tenant, tenants.ForWrite(call.tenant));
  const int64_t count = int64_t{request.calls_size()} + request.business_size();
  SubmitCalls(*tenant, std::move(batch), id,
              [responder = call.responder, count](const absl::StatusOr<bool>& duplicate) {
                if (duplicate.ok()) {
                  v1::IngestCallsResponse reply;
                  reply.set_accepted_count(count);
                  reply.set_duplicate(*duplicate);
                  responder->Send(reply);
                }
                responder->Finish(duplicate.status());
              });
  return absl::OkStatus();
}

}  // namespace

void AddIngestCalls(Api& api, Tenants& tenants) {
  tenants.AddPart<CallsPart>();
  api.Add("IngestCalls", Scope::kIngest, [&tenants](const Call& call) {
    const absl::Status status = StartIngestCalls(tenants, call);
    if (!status.ok()) call.responder->Finish(status);
  });
}

}  // namespace errsift
