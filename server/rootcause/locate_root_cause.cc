#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/minutes.h"
#include "core/base/status.h"
#include "core/rootcause/locate.h"
#include "errsift/v1/rootcause.pb.h"
#include "server/api/convert.h"
#include "server/logs/logs_part.h"
#include "server/rootcause/calls_part.h"
#include "server/rootcause/rootcause.h"

namespace errsift {
namespace {

constexpr int kMaxCandidates = 100;

// A tenant's error logs by service and category.
class ErrorCounts {
 public:
  explicit ErrorCounts(Tenant& tenant) : tenant_(tenant) {}

  // Nothing if part of the frame is only kept by the hour, where an onset cannot be seen.
  std::vector<ServiceErrors> In(const StepFrame& frame) {
    const MinuteSpan span{frame.start_minute, frame.end_minute};
    const LogsView view = tenant_.part<LogsPart>().View(*tenant_.settings(), span);
    const TableSnapshot& table = *view.table;
    const auto is_coarse = [&](const Bucket& bucket) {
      return bucket.tier > 0 && bucket.start_minute < span.to && bucket.end_minute() > span.from;
    };
    if (std::ranges::any_of(table.buckets, is_coarse)) return {};

    absl::flat_hash_map<std::pair<uint32_t, uint32_t>, MetricSeries> counts;
    for (const Bucket& bucket : BucketsIn(table, span)) {
      const int64_t step = (bucket.start_minute - span.from) / frame.step_minutes;
      for (const Cell cell : *bucket.cells) {
        const Series& series = table.series[cell.series];
        const uint32_t category = view.catalog->CategoryOf(series.templ);
        if (category == kNoCategory || series.service <= kOtherNameIndex) continue;
        const auto count = static_cast<int64_t>(cell.count);
        counts.try_emplace({series.service, category}, frame.steps).first->second[step] +=
            static_cast<float>(count);
        total_ += count;
      }
    }
    std::vector<ServiceErrors> errors;
    absl::flat_hash_map<uint32_t, uint64_t> ids;
    for (auto& [key, by_step] : counts) {
      const auto [service, category] = key;
      const auto [id, added] = ids.try_emplace(category);
      if (added) {
        id->second = view.catalog->Oldest(table, category).id;
        categories_[id->second] = category;
      }
      errors.push_back({table.services[service], id->second, std::move(by_step)});
    }
    std::ranges::sort(errors, {}, [](const ServiceErrors& logged) {
      return std::tie(logged.service, logged.category);
    });
    catalog_ = view.catalog;
    return errors;
  }

  int64_t total() const { return total_; }

  // Of a category that In gave.
  const std::string& TemplateOf(uint64_t id) const { return catalog_->texts()[categories_.at(id)]; }

 private:
  Tenant& tenant_;
  int64_t total_ = 0;
  std::shared_ptr<const Catalog> catalog_;
  absl::flat_hash_map<uint64_t, uint32_t> categories_;
};

absl::StatusOr<CauseQuery> QueryOf(const v1::LocateRootCauseRequest& request) {
  CauseQuery query{.entry = request.entry(), .paper = request.profile() == "paper"};
  if (!query.paper && !request.profile().empty() && request.profile() != "default") {
    return absl::InvalidArgumentError(R"(profile must be "default" or "paper")");
  }
  if (request.limit() < 0 || request.limit() > kMaxCandidates) {
    return absl::InvalidArgumentError(absl::StrCat("limit must be from 1 to ", kMaxCandidates));
  }
  if (request.limit() > 0) query.limit = request.limit();
  if (request.has_at()) {
    ASSIGN_OR_RETURN(const int64_t at_ms, FromTimestamp(request.at(), "at"));
    query.at_s = at_ms / 1000;
  }
  return query;
}

google::protobuf::Timestamp StartOfLast(size_t steps, const StepFrame& frame) {
  return ToTimestamp(frame.MinuteOf(frame.steps - static_cast<int>(steps)) * kMinuteMs);
}

void WriteEvidence(const MetricEvidence& evidence, const StepFrame& frame,
                   v1::RootCauseEvidence& out) {
  out.set_metric(evidence.metric);
  out.set_unit(evidence.unit);
  out.set_baseline(evidence.baseline);
  out.set_observed(evidence.observed);
  out.set_deviation(evidence.deviation);
  for (size_t step = 0; step < evidence.series.size(); ++step) {
    if (IsGap(evidence.series[step])) continue;
    v1::MetricPoint& point = *out.add_series();
    *point.mutable_time() = StartOfLast(evidence.series.size() - step, frame);
    point.set_value(evidence.series[step]);
  }
}

void WriteCandidate(const CauseCandidate& candidate, const StepFrame& frame,
                    const ErrorCounts& errors, v1::RootCauseCandidate& out) {
  out.set_service(candidate.service);
  out.set_anomaly(static_cast<v1::Anomaly>(candidate.anomaly));
  out.set_score(candidate.score);
  out.mutable_chain()->Add(candidate.chain.begin(), candidate.chain.end());
  *out.mutable_onset() = StartOfLast(candidate.steps, frame);
  for (const MetricEvidence& evidence : candidate.evidence) {
    WriteEvidence(evidence, frame, *out.add_evidence());
  }
  for (const CategoryEvidence& evidence : candidate.categories) {
    v1::RootCauseCategory& category = *out.add_categories();
    category.set_id(FormatId(evidence.category));
    category.set_template_(errors.TemplateOf(evidence.category));
    category.set_count(static_cast<int64_t>(evidence.count));
    category.set_expected_count(evidence.expected_count);
    category.set_is_new(evidence.expected_count == 0);
  }
}

void WriteFigures(const EdgeFigures& figures, v1::CallFigures& out) {
  out.set_requests_per_minute(figures.requests_per_minute);
  out.set_error_rate(figures.error_rate);
  out.set_latency_ms(figures.latency_ms);
}

v1::LocateRootCauseResponse ResponseOf(const Verdict& verdict, const ErrorCounts& errors) {
  v1::LocateRootCauseResponse reply;
  for (const CauseCandidate& candidate : verdict.candidates) {
    WriteCandidate(candidate, verdict.frame, errors, *reply.add_candidates());
  }
  for (const VerdictEdge& edge : verdict.edges) {
    v1::CallEdge& out = *reply.add_edges();
    out.set_caller(edge.caller);
    out.set_callee(edge.callee);
    out.set_anomaly(static_cast<v1::Anomaly>(edge.anomaly));
    WriteFigures(edge.observed, *out.mutable_observed());
    WriteFigures(edge.baseline, *out.mutable_baseline());
  }
  reply.set_entry(verdict.entry);
  *reply.mutable_at() = ToTimestamp(verdict.frame.end_minute * kMinuteMs);
  reply.mutable_step()->set_seconds(int64_t{verdict.frame.step_minutes} * 60);
  reply.set_edges_walked(static_cast<int64_t>(verdict.edges_walked));
  reply.set_logged_count(errors.total());
  reply.set_edges_truncated(verdict.edges_truncated);
  reply.set_omitted_count(static_cast<int64_t>(verdict.omitted));
  return reply;
}

}  // namespace

void AddLocateRootCause(Api& api, Tenants& tenants) {
  const auto answer = [&tenants](const Call& call, const v1::LocateRootCauseRequest& request)
      -> absl::StatusOr<v1::LocateRootCauseResponse> {
    ASSIGN_OR_RETURN(CauseQuery query, QueryOf(request));
    ASSIGN_OR_RETURN(const std::shared_ptr<Tenant> tenant, tenants.ForRead(call.tenant));
    ErrorCounts errors(*tenant);
    query.errors = [&errors](const StepFrame& frame) { return errors.In(frame); };
    ASSIGN_OR_RETURN(const Verdict verdict, LocateCause(tenant->part<CallsPart>().calls(), query));
    return ResponseOf(verdict, errors);
  };
  api.AddUnary<v1::LocateRootCauseRequest>("LocateRootCause", Scope::kRead, answer);
}

}  // namespace errsift
