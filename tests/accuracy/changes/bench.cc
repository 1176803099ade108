// Plays simulated traffic into a table, asks after every tick what alerts ask, and scores the
// answers. It fails if they miss the targets in docs/changes.md.
#include <algorithm>
#include <cstdio>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "core/change/judge.h"
#include "core/table/columns.h"
#include "core/table/table.h"
#include "server/program/command.h"
#include "tests/accuracy/changes/traffic.h"

namespace errsift {
namespace {

constexpr int64_t kBeginMs = 1'772'323'200'000;  // 2026-03-01T00:00:00Z
constexpr int64_t kDeadlineMs = 2 * kMinuteMs;

// A change's kind, and its kind of error or, if it is silent, its service.
using AlertKey = std::pair<FindingKind, uint32_t>;

// A table in which each kind of error is a template and a category.
class WatchedTable {
 public:
  absl::Status Add(const std::vector<uint64_t>& counts, int64_t end_ms) {
    store::v1::Delta delta;
    delta.add_names("");
    for (uint32_t i = 0; i < kTrafficServices; ++i) delta.add_names(absl::StrCat("service", i));
    std::vector<SeriesCount> rows;
    for (uint32_t kind = 0; kind < counts.size(); ++kind) {
      if (counts[kind] == 0) continue;
      const uint32_t place = rows.size();
      delta.add_template_ids(kFirstRealTemplate + kind);
      if (!table_.Know(kFirstRealTemplate + kind).known) {
        store::v1::Template& fresh = *delta.add_templates();
        fresh.set_index(place);
        fresh.set_text(absl::StrCat("error ", kind));
      }
      AppendSeries({place, 1 + kind % kTrafficServices}, *delta.mutable_series());
      rows.push_back({place, end_ms - kTickMs, end_ms - 1, counts[kind]});
    }
    WriteCounts(rows, *delta.mutable_counts());
    if (end_ms % kHourMs == 0) table_.Expire(end_ms);
    return table_.Add(delta, end_ms - 1).status();
  }

  std::map<AlertKey, Finding> Alerts(int64_t now_ms) {
    const std::shared_ptr<const TableSnapshot> table = table_.Snapshot();
    if (!catalog_ || std::exchange(template_set_, table->template_set) != table->template_set) {
      Grouping grouping{{kNoCategory}};
      for (uint32_t i = 1; i < table->templates.size(); ++i) {
        grouping.category_of.push_back(grouping.texts.size());
        grouping.texts.push_back(table->templates[i]->text);
      }
      catalog_.emplace(*table, std::move(grouping));
    }
    const Findings findings = JudgeWindow(
        *table, *catalog_, std::vector(table->series.size(), true), AlertQuestion(*table, now_ms));
    std::map<AlertKey, Finding> alerts;
    for (const Finding& finding : findings.changes) {
      if (finding.kind > FindingKind::kSpiking) continue;
      const uint64_t id = catalog_->Oldest(*table, finding.subject.category).id;
      alerts[{finding.kind, id - kFirstRealTemplate}] = finding;
    }
    for (const Finding& finding : findings.silent_services) {
      alerts[{finding.kind, finding.subject.service}] = finding;
    }
    return alerts;
  }

 private:
  Table table_;
  uint64_t template_set_ = 0;
  std::optional<Catalog> catalog_;
};

struct WeekFlags {
  int64_t days = 7;
  int64_t categories = 500;
  int64_t noise = 25;
  int64_t seed = 1;
  bool verbose = false;
};

// The injection that an alert which starts at this time is owed to.
const Injection* CauseOf(const AlertKey& key, int64_t ms,
                         const std::vector<Injection>& injections) {
  const auto found = std::ranges::find_if(injections, [&](const Injection& one) {
    return key.first != FindingKind::kSilent && key.second == one.kind_of_error &&
           ms > one.start_ms && ms <= one.end_ms + kDeadlineMs;
  });
  return found == injections.end() ? nullptr : &*found;
}

absl::Status RunWeek(const WeekFlags& flags) {
  ErrorTraffic traffic(flags.categories, flags.noise / 100.0, flags.seed);
  WatchedTable table;
  std::map<AlertKey, Finding> held;
  std::set<int64_t> found_in_time;  // by the injection's start
  int false_alerts = 0;
  int first_jobs = 0;
  for (int64_t ms = kTickMs; ms <= flags.days * kDayMs; ms += kTickMs) {
    if (absl::Status added = table.Add(traffic.NextTick(), kBeginMs + ms); !added.ok())
      return added;
    std::map<AlertKey, Finding> alerts = table.Alerts(kBeginMs + ms - 1);
    for (const auto& [key, finding] : alerts) {
      if (held.contains(key)) continue;
      if (const Injection* cause = CauseOf(key, ms, traffic.injections())) {
        if (ms <= cause->start_ms + kDeadlineMs) found_in_time.insert(cause->start_ms);
        continue;
      }
      if (key.first == FindingKind::kSpiking && traffic.IsFirstJob(key.second)) {
        ++first_jobs;
        continue;
      }
      ++false_alerts;
      if (!flags.verbose) continue;
      absl::PrintF("minute %d: kind %d in error %d, %d for %.1f in %d minutes, score %.1f\n",
                   MinuteOf(ms), static_cast<int>(key.first), key.second, finding.count,
                   finding.expected, finding.span.to - finding.span.from, finding.score);
    }
    held = std::move(alerts);
  }

  bool met = false_alerts <= flags.days;
  for (const bool is_new : {true, false}) {
    int all = 0;
    int found = 0;
    for (const Injection& injection : traffic.injections()) {
      if (injection.is_new != is_new) continue;
      ++all;
      found += static_cast<int>(found_in_time.count(injection.start_ms));
    }
    absl::PrintF("%s found within two minutes: %d of %d\n", is_new ? "new errors" : "spikes", found,
                 all);
    met &= all > 0 && found >= 0.95 * all;
  }
  absl::PrintF("false alerts: %d in %d days\n", false_alerts, flags.days);
  absl::PrintF("alerts on the first run of a nightly job: %d\n", first_jobs);
  return met ? absl::OkStatus() : absl::FailedPreconditionError("a target was missed");
}

void DefineWeek(Command program) {
  auto& flags = program.Keep<WeekFlags>();
  program.Number("--days", 1, 14, flags.days, "The length of the traffic (default: 7)");
  program.Number("--categories", 50, 2000, flags.categories, "Kinds of error (default: 500)");
  program.Number("--noise", 5, 100, flags.noise, "The widest swing per minute, in % (default: 25)");
  program.Number("--seed", 0, INT64_MAX, flags.seed, "(default: 1)");
  program.Flag("--verbose", flags.verbose, "List the false alerts");
  program.Run([&flags] { return RunWeek(flags); });
}

}  // namespace
}  // namespace errsift

int main(int argc, char** argv) {
  return errsift::RunProgram("errsift-changes-bench", "Scores alerts on simulated traffic.",
                             errsift::DefineWeek, argc, argv);
}
