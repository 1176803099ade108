#include "server/daemon/daemon.h"

#include <glog/logging.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <optional>
#include <thread>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/time/clock.h"
#include "core/base/status.h"
#include "server/alerts/alerter.h"
#include "server/daemon/http_port.h"
#include "server/grpc/grpc_server.h"
#include "server/metrics/metrics.h"
#include "server/otlp/export_logs.h"
#include "server/otlp/trace_intake.h"
#include "server/service/service.h"

namespace errsift {
namespace {

// A database that starts together with the node gets this long.
constexpr absl::Duration kJournalPatience = absl::Seconds(15);

// Holds these signals back in every thread, for the main one to take in turn.
class Signals {
 public:
  Signals() {
    sigemptyset(&set_);
    for (const int number : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&set_, number);
    pthread_sigmask(SIG_BLOCK, &set_, nullptr);
    // A closed socket and a file size limit are errors to report, not reasons to die.
    for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
  }

  // The next signal, or -1 after a second without one.
  int Next() const {
    const timespec second{1, 0};
    return sigtimedwait(&set_, nullptr, &second);
  }

  static bool IsStop(int number) { return number == SIGTERM || number == SIGINT; }

 private:
  sigset_t set_{};
};

// The usual soft limit of 1,024 is below the limit of streams.
void AllowAllFileDescriptors() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

absl::StatusOr<std::unique_ptr<Journal>> OpenStore(const DaemonConfig& config,
                                                   const Signals& signals) {
  if (config.in_memory) return NewMemoryJournal(SystemClockMs);
  const absl::Time deadline = absl::Now() + kJournalPatience;
  while (true) {
    absl::StatusOr<std::unique_ptr<Journal>> journal = OpenJournal(config.journal);
    const bool worth_waiting = absl::IsUnavailable(journal.status()) && !config.journal.url.empty();
    if (!worth_waiting || absl::Now() > deadline) return journal;
    LOG_FIRST_N(WARNING, 1) << "waiting for the database: " << journal.status().message();
    if (Signals::IsStop(signals.Next())) return journal;
  }
}

std::string OwnPortalUrl(const DaemonConfig& running) {
  return (running.tls.certificate.empty() ? "http://" : "https://") +
         running.http_listen.AsSeenFromOutside().ToString();
}

absl::Status ReloadConfig(const DaemonFlags& flags, const DaemonConfig& running, Service& service,
                          Alerter& alerter) {
  ASSIGN_OR_RETURN(DaemonConfig fresh, DaemonConfig::Load(flags));
  RETURN_IF_ERROR(CheckExposure(running, fresh.access));
  for (const char* const key : {"listen", "http_listen", "http", "data_dir", "journal",
                                "tenant_journals", "insecure", "tls", "limits"}) {
    LOG_IF(WARNING, fresh.file[key].Dump() != running.file[key].Dump())
        << "the change to " << key << " waits for a restart";
  }
  service.api().SetAccess(std::move(fresh.access));
  service.watchers().EndCalls("the server has reloaded its config; call again");
  service.tenants().Reload(std::move(fresh.book));
  alerter.Configure(std::move(fresh.alerts), OwnPortalUrl(running));
  return absl::OkStatus();
}

void ServeUntilStopped(const DaemonFlags& flags, const DaemonConfig& config, const Signals& signals,
                       Service& service, TraceIntake& traces, Alerter& alerter) {
  for (int number = 0; !Signals::IsStop(number = signals.Next());) {
    if (number != SIGHUP) {
      service.tenants().Maintain();
      traces.Maintain();
    } else if (const absl::Status status = ReloadConfig(flags, config, service, alerter);
               status.ok()) {
      LOG(INFO) << "reloaded the config";
    } else {
      LOG(ERROR) << "keeping the old config: " << status.message();
    }
  }
  LOG(INFO) << "stopping";
}

}  // namespace

absl::Status RunDaemon(const DaemonFlags& flags) {
  const Signals signals;
  AllowAllFileDescriptors();
  ASSIGN_OR_RETURN(DaemonConfig config, DaemonConfig::Load(flags));
  Metrics metrics;
  config.journal.on_commit = metrics.ObserveCommits();
  ASSIGN_OR_RETURN(const std::unique_ptr<Journal> journal, OpenStore(config, signals));
  Service service(*journal, SystemClockMs, std::move(config.book), config.max_tenants);
  service.api().SetAccess(config.access);
  AddExportLogs(service.api(), service.tenants());
  TraceIntake traces(service.api(), service.tenants());
  std::optional<Alerter> alerter(std::in_place, service.tenants(), metrics.ObserveAlerts());
  LOG(INFO) << "errsiftd " ERRSIFT_VERSION " keeps its data in "
            << (config.in_memory    ? "memory"
                : journal->shared() ? "PostgreSQL"
                                    : config.journal.data_dir);

  const int cores = static_cast<int>(std::max(2U, std::thread::hardware_concurrency()));
  Dispatcher dispatcher(service.api(), config.traffic, cores, metrics.ObserveCalls(service.api()));
  // Runs after the ports close. Calls that are still pending report to the dispatcher.
  const absl::Cleanup finish_calls = [&] {
    dispatcher.StopWorkers();
    alerter.reset();
    service.watchers().Stop();
    service.tenants().Close();
  };
  const auto scrape = [&](const Grant& grant) {
    return MakeResponse(200, kPrometheusTextType,
                        metrics.Render(grant, {service.tenants(), dispatcher, traces}));
  };
  // Probes get an answer while the store recovers.
  ASSIGN_OR_RETURN(const std::unique_ptr<HttpPort> http,
                   HttpPort::Open(config, dispatcher, scrape));
  config.http_listen.port = http->port();
  LOG(INFO) << "listening for HTTP on " << config.http_listen.ToString();
  if (!journal->shared()) RETURN_IF_ERROR(service.tenants().LoadAll());
  ASSIGN_OR_RETURN(const std::unique_ptr<GrpcServer> grpc,
                   GrpcServer::Start(config.listen.ToString(), config.tls, dispatcher));
  config.listen.port = grpc->port();
  LOG(INFO) << "listening for gRPC on " << config.listen.ToString();
  alerter->Configure(std::move(config.alerts), OwnPortalUrl(config));
  http->SetReady(true);
  LOG(INFO) << "ready";
  ServeUntilStopped(flags, config, signals, service, traces, *alerter);
  http->SetReady(false);
  return absl::OkStatus();
}

}  // namespace errsift
