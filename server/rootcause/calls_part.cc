#include "server/rootcause/calls_part.h"

#include <limits>
#include <memory>
#include <utility>

#include "core/base/status.h"
#include "errsift/store/v1/calls.pb.h"

namespace errsift {
namespace {

// The outcome of an entry that batches before it left no room for.
constexpr int kPastCallLimits = 1;

std::string EncodeCalls(const CallStore::Contents& contents) {
  // Joined messages read as one, so only one track at a time needs to be in its stored form.
  std::string bytes;
  store::v1::Calls stored;
  for (const CallTrack& track : contents.tracks) {
    store::v1::Calls::Track& out = *stored.add_tracks();
    out.set_caller(track.caller);
    out.set_callee(track.callee);
    out.set_business(track.business);
    int32_t previous = 0;
    for (const CallCell& cell : track.cells) {
      out.add_minute_steps(cell.minute - std::exchange(previous, cell.minute));
      out.add_requests(cell.requests);
      out.add_errors(cell.errors);
      out.add_timed_requests(cell.timed_requests);
      out.add_total_ms(cell.total_ms);
    }
    stored.AppendToString(&bytes);
    stored.Clear();
  }
  for (const auto& [hour, received_ms] : contents.hours) {
    store::v1::Calls::Hour& out = *stored.add_hours();
    out.set_hour(hour);
    out.set_received_ms(received_ms);
  }
  stored.AppendToString(&bytes);
  return bytes;
}

absl::StatusOr<CallStore::Contents> DecodeCalls(std::string_view bytes) {
  const auto damaged = [] { return absl::DataLossError("the stored calls are damaged"); };
  store::v1::Calls stored;
  if (!stored.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return damaged();
  CallStore::Contents contents;
  for (store::v1::Calls::Track& track : *stored.mutable_tracks()) {
    const int size = track.minute_steps_size();
    if (track.requests_size() != size || track.errors_size() != size ||
        track.timed_requests_size() != size || track.total_ms_size() != size) {
      return damaged();
    }
    contents.tracks.push_back({track.caller(), track.callee(), track.business()});
    std::vector<CallCell>& cells = contents.tracks.back().cells;
    cells.reserve(size);
    int64_t minute = 0;
    for (int i = 0; i < size; ++i) {
      minute += track.minute_steps(i);
      if (minute > std::numeric_limits<int32_t>::max()) return damaged();
      cells.push_back({static_cast<int32_t>(minute), track.requests(i), track.errors(i),
                       track.timed_requests(i), track.total_ms(i)});
    }
    track = {};  // so that a large snapshot is not in memory twice
  }
  for (const store::v1::Calls::Hour& hour : stored.hours()) {
    contents.hours[hour.hour()] = hour.received_ms();
  }
  return contents;
}

}  // namespace

absl::StatusOr<int> CallsPart::Apply(const JournalMoment& moment, std::string_view body) {
  ASSIGN_OR_RETURN(const CallStore::Contents added, DecodeCalls(body));
  retention_ms_ = moment.limits.retention_ms;
  const CallLimits limits{.bytes = moment.limits.memory_budget};
  return calls_.Add(added.tracks, moment.now_ms, limits).ok() ? kApplied : kPastCallLimits;
}

void CallsPart::Expire(const JournalMoment& moment) {
  retention_ms_ = moment.limits.retention_ms;
  calls_.Expire(moment.now_ms - moment.limits.retention_ms);
}

int64_t CallsPart::ExpiryDue() const {
  const std::optional<int64_t> oldest_ms = calls_.OldestReceivedMs();
  return oldest_ms ? *oldest_ms + retention_ms_ + 1 : Part::ExpiryDue();
}

std::function<std::string()> CallsPart::Snapshot() {
  return [contents = std::make_shared<CallStore::Contents>(calls_.Export())] {
    return EncodeCalls(*contents);
  };
}

absl::Status CallsPart::Restore(std::string_view state) {
  ASSIGN_OR_RETURN(const CallStore::Contents contents, DecodeCalls(state));
  calls_.Restore(contents);
  return absl::OkStatus();
}

void SubmitCalls(Tenant& tenant, CallBatch batch, const BatchId& id,
                 std::function<void(const absl::StatusOr<bool>& duplicate)> done) {
  CallStore::Contents contents{.tracks = std::move(batch).Finish()};
  const std::shared_ptr<const Rules> rules = tenant.settings()->rules();
  // A database or queue may be named by its URL or connection string, password and all.
  for (CallTrack& track : contents.tracks) {
    track.caller = rules->RedactName(track.caller);
    track.callee = rules->RedactName(track.callee);
  }
  const absl::Status room = tenant.part<CallsPart>().calls().Admit(contents.tracks);
  if (!room.ok()) return done(room);
  tenant.Submit(CallsPart::kId, EncodeCalls(contents), {&id, 1},
                [done = std::move(done)](const absl::StatusOr<int>& outcome) {
                  if (!outcome.ok()) return done(outcome.status());
                  if (*outcome != kPastCallLimits) return done(*outcome == kDuplicate);
                  done(absl::ResourceExhaustedError(
                      "these calls would pass the limit of services or of edges"));
                });
}

}  // namespace errsift
