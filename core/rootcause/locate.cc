#include "core/rootcause/locate.h"

#include <algorithm>
#include <bitset>
#include <limits>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "core/base/status.h"
#include "core/rootcause/blame.h"
#include "core/rootcause/drawing.h"
#include "core/rootcause/paper_walk.h"
#include "core/rootcause/shift.h"

namespace errsift {
namespace {

// Enough history to see through a build-up of over an hour.
constexpr int kMaxFrameSteps = 120;
// Calls older than this, and than three steps, say nothing about the time asked for.
constexpr int kMaxStaleMinutes = 10;
constexpr size_t kNearNames = 5;

std::bitset<4096> LetterPairs(const std::string& name) {
  std::bitset<4096> pairs;
  size_t previous = 0;
  for (const char c : name) {
    const size_t letter = static_cast<unsigned char>(absl::ascii_tolower(c)) % 64;
    pairs.set(std::exchange(previous, letter) * 64 + letter);
  }
  return pairs;
}

absl::Status UnknownEntry(const CallStore& store, const std::string& entry) {
  const auto wanted = LetterPairs(entry);
  std::vector<std::pair<double, std::string>> names;
  for (std::string& name : store.Services()) {
    const auto pairs = LetterPairs(name);
    names.emplace_back(static_cast<double>((pairs ^ wanted).count()) /
                           static_cast<double>((pairs | wanted).count()),
                       std::move(name));
  }
  std::ranges::sort(names);
  names.resize(std::min(names.size(), kNearNames));
  const std::string near = absl::StrJoin(
      names, ", ", [](std::string* out, const auto& name) { out->append(name.second); });
  if (entry.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("no calls come from outside, so name the entry service, such as: ", near));
  }
  return absl::NotFoundError(
      absl::StrCat("no call names the service \"", entry, "\"; the nearest names are: ", near));
}

std::string MinuteText(int64_t minute) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixSeconds(minute * 60),
                          absl::UTCTimeZone());
}

// The steps that lead up to `at_s`. Their length is the usual gap between the entry's rows.
absl::StatusOr<StepFrame> InferFrame(const CallStore& store, const std::string& entry,
                                     std::optional<int64_t> at_s) {
  const int64_t before = at_s ? (*at_s + 59) / 60 : std::numeric_limits<int32_t>::max();
  const std::vector<int32_t> minutes = store.ActiveMinutes(entry, before, kMaxFrameSteps);
  if (std::ssize(minutes) <= kLeastBaselineSteps) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "\"%s\" has %d steps of calls%s, and at least %d are needed to tell what is usual", entry,
        minutes.size(), at_s ? " before " + MinuteText(before) : "", kLeastBaselineSteps + 1));
  }
  std::vector<int> gaps;
  for (size_t i = 1; i < minutes.size(); ++i) gaps.push_back(minutes[i] - minutes[i - 1]);
  std::ranges::sort(gaps);
  // The lower quartile, because missing rows only ever widen gaps.
  const int step = gaps[gaps.size() / 4];
  const int64_t newest = minutes.back();
  if (at_s && before - newest - step > std::max<int64_t>(kMaxStaleMinutes, 3 * int64_t{step})) {
    return absl::FailedPreconditionError(
        absl::StrFormat("\"%s\" has no calls near %s; its last step before then ends at %s", entry,
                        MinuteText(before), MinuteText(newest + step)));
  }
  const int64_t reach = newest - int64_t{kMaxFrameSteps - 1} * step;
  const auto oldest = std::ranges::lower_bound(minutes, reach);
  if (minutes.end() - oldest <= kLeastBaselineSteps) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "the calls of \"%s\" at %s follow a long gap, so too few steps tell what is usual; ask "
        "about an earlier time, or wait for more calls",
        entry, MinuteText(newest)));
  }
  const int steps = static_cast<int>((newest - *oldest + step - 1) / step) + 1;
  return StepFrame{newest - int64_t{steps - 1} * step, step, steps,
                   std::min(before, newest + step)};
}

}  // namespace

absl::StatusOr<Verdict> LocateCause(const CallStore& store, const CauseQuery& query) {
  if (store.bytes() == 0) {
    return absl::FailedPreconditionError(
        "there are no calls yet; send a calls file, IngestCalls requests or OTLP traces");
  }
  if (query.entry.size() > kMaxCallNameBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("entry is longer than the limit of ", kMaxCallNameBytes, " bytes"));
  }
  Verdict verdict;
  verdict.entry = query.entry.empty() ? store.LikelyEntry() : query.entry;
  if (!store.Has(verdict.entry)) return UnknownEntry(store, verdict.entry);
  ASSIGN_OR_RETURN(verdict.frame, InferFrame(store, verdict.entry, query.at_s));
  const std::vector<ServiceErrors> errors =
      query.errors ? query.errors(verdict.frame) : std::vector<ServiceErrors>();
  if (query.paper) {
    WalkAsPublished(store, errors, query.limit, verdict);
  } else {
    AssignBlame(store, errors, query.limit, verdict);
  }
  DrawCallGraph(store, verdict);
  return verdict;
}

}  // namespace errsift
