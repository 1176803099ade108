#include "server/metrics/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>
#include <unistd.h>

#include <array>
#include <ctime>
#include <fstream>
#include <map>
#include <utility>
#include <vector>

#include "absl/time/clock.h"
#include "server/logs/logs_part.h"
#include "server/otlp/export_logs.h"

namespace errsift {
namespace {

using prometheus::Labels;
using prometheus::Registry;

enum Refusal { kNoToken, kForbidden, kInvalid, kOverLimit, kThrottled, kUnavailable, kInternal };
constexpr std::array kRefusalNames = {"unauthenticated", "forbidden",   "invalid", "over_limit",
                                      "throttled",       "unavailable", "internal"};

Refusal RefusalOf(const absl::Status& status) {
  if (absl::IsUnauthenticated(status)) return kNoToken;
  if (absl::IsPermissionDenied(status)) return kForbidden;
  if (absl::IsResourceExhausted(status)) return RetryDelay(status) ? kThrottled : kOverLimit;
  if (absl::IsUnavailable(status) || absl::IsCancelled(status)) return kUnavailable;
  const bool ours = absl::IsInternal(status) || absl::IsDataLoss(status) || absl::IsUnknown(status);
  return ours ? kInternal : kInvalid;
}

std::string MethodLabel(const Method& method) {
  if (method.path == kExportLogsPath) return "ExportLogs";
  return method.path == kExportTracesPath ? "ExportTraces" : method.descriptor->name();
}

// Each finds its family if the registry has it already.
prometheus::Counter& CounterIn(Registry& registry, const char* name, const char* help,
                               const Labels& labels = {}) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(registry).Add(labels);
}

prometheus::Gauge& GaugeIn(Registry& registry, const char* name, const char* help,
                           const Labels& labels = {}) {
  return prometheus::BuildGauge().Name(name).Help(help).Register(registry).Add(labels);
}

prometheus::Histogram& LatencyIn(Registry& registry, const char* name, const char* help,
                                 const Labels& labels = {}) {
  return prometheus::BuildHistogram().Name(name).Help(help).Register(registry).Add(
      labels, std::vector{0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1., 2.5, 10.});
}

void DescribeTenant(const Tenant& tenant, Registry& scrape) {
  const LogsStats stats = tenant.part<LogsPart>().Stats();
  const RecordTotals& totals = stats.totals;
  const Labels own = {{"tenant", tenant.name()}};
  const auto because = [&own](const char* reason) {
    return Labels{*own.begin(), {"reason", reason}};
  };
  CounterIn(scrape, "errsift_records_accepted_total", "Records counted in a category.", own)
      .Increment(totals.counted + totals.expired);
  CounterIn(scrape, "errsift_records_skipped_total", "Records taken and not grouped.",
            because("level"))
      .Increment(totals.skipped);
  CounterIn(scrape, "errsift_records_refused_total",
            "Records refused within a batch that was taken.", because("invalid"))
      .Increment(totals.refused);
  CounterIn(scrape, "errsift_records_expired_total", "Records dropped by retention.", own)
      .Increment(totals.expired);
  CounterIn(scrape, "errsift_records_cut_total", "Records cut at 1 MiB.", own)
      .Increment(totals.cut);
  GaugeIn(scrape, "errsift_templates", "Templates retained.", own).Set(stats.templates);
  GaugeIn(scrape, "errsift_table_memory_bytes", "Memory that the tenant's logs take.", own)
      .Set(stats.memory_bytes);
  GaugeIn(scrape, "errsift_table_memory_budget_bytes", "The tenant's memory budget.", own)
      .Set(tenant.settings()->limits().memory_budget);
}

void DescribeSpans(const std::string& tenant, const SpanStats& stats, Registry& scrape) {
  const Labels own = {{"tenant", tenant}};
  GaugeIn(scrape, "errsift_spans_waiting", "Spans waiting for the other half of their call.", own)
      .Set(stats.waiting);
  CounterIn(scrape, "errsift_spans_dropped_total", "Spans that were invalid or came too late.", own)
      .Increment(stats.dropped);
}

void DescribeProcess(const Dispatcher& dispatcher, Registry& scrape) {
  GaugeIn(scrape, "errsift_open_streams", "Open gRPC calls and HTTP requests.")
      .Set(dispatcher.open_streams());
  GaugeIn(scrape, "errsift_in_flight_bytes", "Batches read and not yet acknowledged.")
      .Set(dispatcher.bytes_in_flight());
  CounterIn(scrape, "process_cpu_seconds_total", "User and system CPU time.")
      .Increment(static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  if (double all_pages = 0, pages = 0; std::ifstream("/proc/self/statm") >> all_pages >> pages) {
    GaugeIn(scrape, "process_resident_memory_bytes", "Resident memory.").Set(pages * getpagesize());
  }
}

}  // namespace

Metrics::Metrics() : registry_(std::make_unique<Registry>()) {
  GaugeIn(*registry_, "errsift_build_info", "Always 1.", {{"version", ERRSIFT_VERSION}}).Set(1);
  GaugeIn(*registry_, "process_start_time_seconds", "When the server started, in Unix time.")
      .Set(absl::ToUnixSeconds(absl::Now()));
}

Metrics::~Metrics() = default;

std::function<void(absl::Duration, size_t)> Metrics::ObserveCommits() {
  auto& latency = LatencyIn(*registry_, "errsift_journal_commit_duration_seconds",
                            "Time to make a group of entries durable.");
  auto& written =
      CounterIn(*registry_, "errsift_journal_written_bytes_total", "Entries made durable.");
  return [&latency, &written](absl::Duration took, size_t bytes) {
    latency.Observe(absl::ToDoubleSeconds(took));
    written.Increment(bytes);
  };
}

std::function<void(const std::string&, bool)> Metrics::ObserveAlerts() {
  return [this](const std::string& receiver, bool failed) {
    CounterIn(*registry_, "errsift_alert_failures_total", "Failed tries to send alerts.",
              {{"receiver", receiver}})
        .Increment(failed ? 1 : 0);
  };
}

CallObserver Metrics::ObserveCalls(const Api& api) {
  struct MethodSeries {
    prometheus::Histogram* latency;
    std::vector<prometheus::Counter*> refusals;
  };
  // All exist from the start, because increase() misses a series' first value.
  std::map<const Method*, MethodSeries> by_method;
  for (const auto& [path, method] : api.methods()) {
    MethodSeries& series = by_method[&method];
    series.latency = &LatencyIn(*registry_, "errsift_request_duration_seconds",
                                "Time from a request being read to its last reply.",
                                {{"method", MethodLabel(method)}});
    for (const char* const reason : kRefusalNames) {
      series.refusals.push_back(&CounterIn(*registry_, "errsift_requests_refused_total",
                                           "Batches and queries that failed as a whole.",
                                           {{"method", MethodLabel(method)}, {"reason", reason}}));
    }
  }
  return [by_method = std::move(by_method)](const Method& method, const absl::Status& status,
                                            absl::Duration took) {
    const MethodSeries& series = by_method.at(&method);
    if (!status.ok()) return series.refusals[RefusalOf(status)]->Increment();
    series.latency->Observe(absl::ToDoubleSeconds(took));
  };
}

std::string Metrics::Render(const Grant& grant, const MetricSources& sources) const {
  Registry scrape;
  for (const std::shared_ptr<Tenant>& tenant : sources.tenants.Loaded()) {
    if (grant.Covers(tenant->name())) DescribeTenant(*tenant, scrape);
  }
  for (const auto& [tenant, stats] : sources.traces.Stats()) {
    if (grant.Covers(tenant)) DescribeSpans(tenant, stats, scrape);
  }
  const prometheus::TextSerializer text;
  if (!grant.Covers("*")) return text.Serialize(scrape.Collect());
  DescribeProcess(sources.dispatcher, scrape);
  return text.Serialize(scrape.Collect()) + text.Serialize(registry_->Collect());
}

}  // namespace errsift
