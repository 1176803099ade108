#include "core/rootcause/calls.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"
#include "core/base/status.h"

namespace errsift {
namespace {

constexpr double kMaxCallCount = 1e12;
constexpr double kMaxLatencyMs = 1e9;
constexpr int64_t kYear2200 = 7'258'118'400;

absl::Status CheckCallNumber(const char* field, double value, double most) {
  if (value >= 0 && value <= most) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("%s is %g, but must be from 0 to %g", field, value, most));
}

absl::Status CheckCallName(const char* field, std::string_view name) {
  if (name.size() > kMaxCallNameBytes) {
    return absl::InvalidArgumentError(absl::StrFormat("%s has %d bytes, but the limit is %d", field,
                                                      name.size(), kMaxCallNameBytes));
  }
  if (std::ranges::any_of(name, [](unsigned char c) { return c < ' ' || c == 0x7f; })) {
    return absl::InvalidArgumentError(absl::StrFormat("%s holds a control character", field));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckCallRow(const CallRow& row) {
  if (row.time_s < 0 || row.time_s >= kYear2200) {
    return absl::InvalidArgumentError("time must be in the years 1970 to 2199");
  }
  if (row.callee.empty()) return absl::InvalidArgumentError("callee is empty");
  RETURN_IF_ERROR(CheckCallName("caller", row.caller));
  RETURN_IF_ERROR(CheckCallName("callee", row.callee));
  RETURN_IF_ERROR(CheckCallNumber("requests", row.requests, kMaxCallCount));
  RETURN_IF_ERROR(CheckCallNumber("errors", row.errors, row.requests));
  RETURN_IF_ERROR(CheckCallNumber("latency_ms", row.latency_ms.value_or(0), kMaxLatencyMs));
  return CheckCallNumber("business", row.business.value_or(0), kMaxCallCount);
}

void SumByMinute(std::vector<CallCell>& cells) {
  std::ranges::sort(cells, {}, &CallCell::minute);
  size_t kept = 0;
  for (size_t i = 0; i < cells.size();) {
    const int32_t minute = cells[i].minute;
    double requests = 0, errors = 0, timed_requests = 0, total_ms = 0;
    for (; i < cells.size() && cells[i].minute == minute; ++i) {
      requests += cells[i].requests;
      errors += cells[i].errors;
      timed_requests += cells[i].timed_requests;
      total_ms += cells[i].total_ms;
    }
    cells[kept++] = {minute, static_cast<float>(requests), static_cast<float>(errors),
                     static_cast<float>(timed_requests), static_cast<float>(total_ms)};
  }
  cells.resize(kept);
}

absl::Status CallBatch::Add(const CallRow& row) {
  RETURN_IF_ERROR(CheckCallRow(row));
  cells_[{std::string(row.callee), std::string(row.caller), false}].push_back(
      {.minute = static_cast<int32_t>(row.time_s / 60),
       .requests = static_cast<float>(row.requests),
       .errors = static_cast<float>(row.errors),
       .timed_requests = static_cast<float>(row.latency_ms ? row.requests : 0),
       .total_ms = static_cast<float>(row.requests * row.latency_ms.value_or(0))});
  return row.business ? AddBusiness(row.time_s, row.callee, *row.business) : absl::OkStatus();
}

absl::Status CallBatch::AddBusiness(int64_t time_s, std::string_view service, double value) {
  if (service.empty()) return absl::InvalidArgumentError("service is empty");
  RETURN_IF_ERROR(CheckCallName("service", service));
  RETURN_IF_ERROR(CheckCallRow({.time_s = time_s, .callee = service, .business = value}));
  cells_[{std::string(service), std::string(), true}].push_back(
      {.minute = static_cast<int32_t>(time_s / 60), .requests = static_cast<float>(value)});
  return absl::OkStatus();
}

std::vector<CallTrack> CallBatch::Finish() && {
  std::vector<CallTrack> tracks;
  tracks.reserve(cells_.size());
  for (auto& [key, cells] : cells_) {
    const auto& [callee, caller, business] = key;
    SumByMinute(cells);
    tracks.push_back({caller, callee, business, std::move(cells)});
  }
  std::ranges::sort(tracks, {}, [](const CallTrack& track) {
    return std::tie(track.callee, track.business, track.caller);
  });
  return tracks;
}

}  // namespace errsift
