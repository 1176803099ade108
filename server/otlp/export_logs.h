// OTLP's LogsService.
#pragma once

#include <string_view>

#include "server/api/api.h"
#include "server/tenant/tenants.h"

namespace errsift {

inline constexpr std::string_view kExportLogsPath =
    "/opentelemetry.proto.collector.logs.v1.LogsService/Export";

void AddExportLogs(Api& api, Tenants& tenants);

}  // namespace errsift
