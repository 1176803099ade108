#include "server/daemon/http_port.h"

#include <optional>
#include <utility>

#include "core/base/status.h"
#include "server/http/ingest_route.h"
#include "server/http/static_file.h"
#include "server/otlp/export_logs.h"
#include "server/otlp/otlp_codec.h"
#include "server/otlp/trace_intake.h"
#include "server/portal/assets.h"

namespace errsift {
namespace {

// For probes, and for connections that are between requests.
constexpr size_t kSpareConnections = 1024;

struct HttpSettings {
  HttpServerOptions server;
  BrowserGuard guard;
};

absl::StatusOr<HttpSettings> ReadHttpSettings(const DaemonConfig& config) {
  const ConfigNode node = config.file["http"];
  const ListenAddress& address = config.http_listen;
  HttpSettings settings{{address.host, address.port, config.tls,
                         static_cast<size_t>(config.traffic.streams) + kSpareConnections},
                        {.loopback = address.loopback, .tls = config.tls.enabled()}};
  absl::Duration timeout = absl::FromChrono(settings.server.timeout);
  RETURN_IF_ERROR(node.CheckKeys({"hosts", "timeout"}));
  RETURN_IF_ERROR(node["hosts"].Read(settings.guard.allowed_hosts));
  RETURN_IF_ERROR(node["timeout"].Read(timeout));
  if (timeout > absl::Hours(24)) return node["timeout"].Error("expected at most 24h");
  for (const std::string& host : settings.guard.allowed_hosts) {
    if (host.find_first_of(":/*") != std::string::npos) {
      return node["hosts"].Error("expected whole host names, with no scheme or port");
    }
  }
  settings.guard.allowed_hosts.push_back(address.host);
  settings.server.timeout = absl::ToChronoMilliseconds(timeout);
  return settings;
}

std::optional<HttpResponse> FindPortalFile(const HttpRequest& request) {
  const std::optional<PortalAsset> asset = FindPortalAsset(request.path);
  if (!asset) return std::nullopt;
  return StaticFileResponse(request, asset->content_type, asset->body);
}

}  // namespace

absl::Status HttpPort::Check(const DaemonConfig& config) {
  return ReadHttpSettings(config).status();
}

HttpPort::HttpPort(Dispatcher& dispatcher, BrowserGuard guard, Router::Page metrics)
    : router_(dispatcher, std::move(guard), FindPortalFile) {
  router_.AddCall("/v1/ingest", MethodPath("IngestLogs"), ChooseIngestCodec);
  router_.AddCall("/v1/logs", kExportLogsPath, ChooseOtlpCodec);
  router_.AddCall("/v1/traces", kExportTracesPath, ChooseOtlpCodec);
  router_.AddPage("/metrics", std::move(metrics));
}

absl::StatusOr<std::unique_ptr<HttpPort>> HttpPort::Open(const DaemonConfig& config,
                                                         Dispatcher& dispatcher,
                                                         Router::Page metrics) {
  ASSIGN_OR_RETURN(HttpSettings settings, ReadHttpSettings(config));
  std::unique_ptr<HttpPort> port(
      new HttpPort(dispatcher, std::move(settings.guard), std::move(metrics)));
  Router& router = port->router_;
  ASSIGN_OR_RETURN(port->server_,
                   HttpServer::Start(settings.server, std::bind_front(&Router::Decide, &router)));
  return port;
}

}  // namespace errsift
