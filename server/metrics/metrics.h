// The server's Prometheus metrics. docs/monitoring.md lists them. Thread-safe.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "absl/time/time.h"
#include "server/api/dispatcher.h"
#include "server/otlp/trace_intake.h"
#include "server/tenant/tenants.h"

namespace prometheus {
class Registry;
}

namespace errsift {

inline constexpr std::string_view kPrometheusTextType = "text/plain; version=0.0.4; charset=utf-8";

// What is read at each scrape.
struct MetricSources {
  const Tenants& tenants;
  const Dispatcher& dispatcher;
  const TraceIntake& traces;
};

// It outlives the functions that it returns.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  // For JournalOptions::on_commit.
  std::function<void(absl::Duration, size_t bytes)> ObserveCommits();

  // For the alerter.
  std::function<void(const std::string& receiver, bool failed)> ObserveAlerts();

  // For the dispatcher, once the api has all its methods.
  CallObserver ObserveCalls(const Api& api);

  // The series of the tenants that the grant covers. Those of the whole server need a grant for
  // all.
  std::string Render(const Grant& grant, const MetricSources& sources) const;

 private:
  const std::unique_ptr<prometheus::Registry> registry_;
};

}  // namespace errsift
