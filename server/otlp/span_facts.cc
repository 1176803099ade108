#include "server/otlp/span_facts.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "absl/hash/hash.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "core/base/text.h"
#include "server/otlp/values.h"

namespace errsift {
namespace {

enum OtlpSpanKind { kServerSpan = 2, kClientSpan = 3, kProducerSpan = 4, kConsumerSpan = 5 };
constexpr int kErrorStatusCode = 2;
// Where logs cut theirs, so that the names match.
constexpr size_t kNodeNameBytes = 128;

std::string CleanNodeName(std::string_view name) {
  std::string clean = RepairUtf8(CutUtf8(name, kNodeNameBytes));
  clean.resize(CutUtf8(clean, kMaxCallNameBytes).size());
  std::ranges::replace_if(clean, absl::ascii_iscntrl, ' ');
  return clean;
}

uint64_t KeyOfSpan(const std::string& trace_id, const std::string& span_id) {
  return std::max<uint64_t>(1, absl::HashOf(trace_id, span_id));
}

// HOST or HOST:PORT, from the attributes that name them or else from a URL.
std::string AddressOfPeer(const OtlpAttributes& attributes) {
  const std::string_view host = FindAttribute(attributes, {"server.address", "net.peer.name"});
  if (host.empty()) {
    std::string_view url = FindAttribute(attributes, {"url.full", "http.url"});
    const size_t scheme = url.find("://");
    url = scheme == std::string_view::npos ? "" : url.substr(scheme + 3);
    url = url.substr(0, url.find_first_of("/?#"));
    return std::string(url.substr(url.rfind('@') + 1));
  }
  for (const otlp::KeyValue& attribute : attributes) {
    if (attribute.key() != "server.port" && attribute.key() != "net.peer.port") continue;
    const int64_t port = attribute.value().int_value();
    if (port > 0 && port != 80 && port != 443) return absl::StrCat(ToAbsl(host), ":", port);
  }
  return std::string(host);
}

// Such as postgresql/orders or kafka/payments.
std::string NodeOfSystem(std::string_view system, std::string_view instance) {
  return absl::StrCat(ToAbsl(system), instance.empty() ? "" : "/", ToAbsl(instance));
}

SpanRole RoleInQueue(const otlp_trace::Span& span, std::string_view system, std::string& peer) {
  const std::string_view operation =
      FindAttribute(span.attributes(), {"messaging.operation.type", "messaging.operation"});
  // Other spans stand for the same messages' sending and processing.
  if (operation == "create" || operation == "receive" || operation == "settle") {
    return SpanRole::kInner;
  }
  peer = NodeOfSystem(system, FindAttribute(span.attributes(), {"messaging.destination.template",
                                                                "messaging.destination.name",
                                                                "messaging.destination"}));
  const bool sends = span.kind() == kClientSpan || span.kind() == kProducerSpan;
  return sends ? SpanRole::kToNode : SpanRole::kFromQueue;
}

SpanRole RoleOfSpan(const otlp_trace::Span& span, std::string& peer) {
  const OtlpAttributes& attributes = span.attributes();
  peer.clear();
  if (span.kind() == kServerSpan) return SpanRole::kCallee;
  if (span.kind() < kServerSpan || span.kind() > kConsumerSpan) return SpanRole::kInner;
  if (const auto system = FindAttribute(attributes, {"messaging.system"}); !system.empty()) {
    return RoleInQueue(span, system, peer);
  }
  if (span.kind() == kConsumerSpan) return SpanRole::kCallee;

  peer = FindAttribute(attributes, {"service.peer.name", "peer.service"});
  const std::string_view database = FindAttribute(attributes, {"db.system.name", "db.system"});
  if (database.empty()) {
    if (peer.empty()) peer = AddressOfPeer(attributes);
    return SpanRole::kCaller;
  }
  if (peer.empty()) {
    std::string_view instance = FindAttribute(attributes, {"db.namespace", "db.name"});
    // Redis numbers its databases, and every server has a 0.
    if (std::ranges::all_of(instance, absl::ascii_isdigit)) {
      instance = FindAttribute(attributes, {"server.address", "net.peer.name"});
    }
    peer = NodeOfSystem(database, instance);
  }
  return SpanRole::kToNode;
}

std::optional<SpanFacts> FactsOfSpan(const otlp_trace::Span& span, std::string_view service,
                                     std::string& peer) {
  constexpr uint64_t kNanosPerMs = 1'000'000;
  const uint64_t start = span.start_time_unix_nano();
  // A clock that is set back makes a span end before it starts.
  const uint64_t nanos = std::max(start, span.end_time_unix_nano()) - start;
  SpanFacts facts{.failed = span.status().code() == kErrorStatusCode,
                  .start_ms = static_cast<int64_t>(start / kNanosPerMs),
                  .duration_ms = static_cast<float>(nanos) / kNanosPerMs,
                  .service = service};
  const bool has_parent = IsValidOtlpId(span.parent_span_id(), kSpanIdBytes);
  const bool valid =
      start != 0 && IsValidOtlpId(span.trace_id(), kTraceIdBytes) &&
      IsValidOtlpId(span.span_id(), kSpanIdBytes) && span.span_id() != span.parent_span_id() &&
      CheckCallRow(
          {.time_s = facts.start_ms / 1000, .callee = "-", .latency_ms = facts.duration_ms})
          .ok();
  if (!valid) return std::nullopt;
  facts.key = KeyOfSpan(span.trace_id(), span.span_id());
  facts.parent = has_parent ? KeyOfSpan(span.trace_id(), span.parent_span_id()) : 0;
  facts.role = RoleOfSpan(span, peer);
  if (!peer.empty()) peer = CleanNodeName(peer);
  facts.peer = peer;
  return facts;
}

}  // namespace

int64_t ReadOtlpSpans(const otlp_trace::ExportTraceServiceRequest& request,
                      absl::FunctionRef<void(const SpanFacts&)> sink) {
  int64_t invalid = 0;
  std::string peer;
  for (const otlp_trace::ResourceSpans& resource : request.resource_spans()) {
    const std::string_view named = ServiceOfResource(resource.resource());
    const std::string service = CleanNodeName(named.empty() ? "unknown_service" : named);
    for (const otlp_trace::ScopeSpans& scope : resource.scope_spans()) {
      for (const otlp_trace::Span& span : scope.spans()) {
        const std::optional<SpanFacts> facts = FactsOfSpan(span, service, peer);
        if (facts) sink(*facts);
        invalid += facts ? 0 : 1;
      }
    }
  }
  return invalid;
}

}  // namespace errsift
