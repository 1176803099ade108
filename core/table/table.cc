#include "core/table/table.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "errsift/store/v1/table.pb.h"

namespace errsift {
namespace {

// Rows may take this much of the budget. Counts get all that the rows leave.
constexpr double kRowShare = 0.75;
constexpr double kCrowdedPressure = 0.7;
// Aliases may take one part in this many of the budget.
constexpr size_t kAliasShare = 32;

}  // namespace

size_t Table::RowBytes() const { return rows_.bytes() + aliases_->size() * sizeof(Alias); }

double Table::Pressure(size_t more_bytes) const {
  return (RowBytes() + more_bytes) / (kRowShare * limits_.memory_budget);
}

bool Table::crowded() const { return Pressure() >= kCrowdedPressure; }

void Table::KeepCountsInBudget() {
  const size_t budget = limits_.memory_budget;
  const size_t room = budget - std::min<size_t>(RowBytes(), kRowShare * budget);
  if (timeline_.bytes() > room) timeline_.Shrink(room - room / 4);
}

std::optional<uint32_t> Table::FindAliasTarget(uint64_t id) const {
  const std::optional<uint64_t> target = AliasTarget(*aliases_, id);
  return target ? rows_.FindTemplate(*target) : std::nullopt;
}

KnownTemplate Table::Know(uint64_t id) const { return rows_.Know(id); }

int64_t Table::ExpiryDue() const {
  const auto due = [this](int tier, int64_t keep_ms) {
    return std::min(timeline_.OldestReceived(tier), kLastTimeMs) + keep_ms + 1;
  };
  return std::min(due(-1, limits_.retention_ms), due(0, limits_.minute_retention_ms));
}

void Table::Expire(int64_t now_ms) {
  snapshot_ = nullptr;
  bool dropped = false;
  timeline_.Expire(now_ms - limits_.retention_ms, [&](const Cell& cell) {
    dropped = true;
    if (rows_.series()[cell.series].templ == kSkippedTemplate) return;
    totals_.counted -= cell.count;
    totals_.expired += cell.count;
  });
  timeline_.RollUpMinutes(now_ms - limits_.minute_retention_ms);
  if (dropped) Rebuild({});
}

void Table::Regroup(const store::v1::Regrouping& regrouping) {
  snapshot_ = nullptr;
  rules_ = regrouping.rules();
  absl::flat_hash_map<uint64_t, Target> targets;
  for (const auto& group : regrouping.groups()) {
    for (const uint64_t member : group.members()) {
      if (std::min(member, group.id()) < kFirstRealTemplate) continue;
      targets[member] = {group.id(), &group.text()};
    }
  }
  if (!targets.empty()) Rebuild(targets);
}

void Table::Rebuild(const absl::flat_hash_map<uint64_t, Target>& targets) {
  std::vector<bool> live_series(rows_.series().size());
  std::vector<bool> live_templates(rows_.templates().size());
  timeline_.ForEachCell([&](const Cell& cell) { live_series[cell.series] = true; });
  if (targets.empty() && std::count(live_series.begin(), live_series.end(), false) == 0) return;
  for (size_t i = 0; i < live_series.size(); ++i) {
    if (live_series[i]) live_templates[rows_.series()[i].templ] = true;
  }

  const Rows old = std::exchange(rows_, Rows());
  std::vector<uint32_t> new_templates = {kSkippedTemplate, kOverflowTemplate};
  new_templates.resize(live_templates.size());
  if (live_templates[kOverflowTemplate]) {
    rows_.ReplaceTemplate(kOverflowTemplate, old.templates()[kOverflowTemplate]);
  }
  for (size_t i = kFirstRealTemplate; i < live_templates.size(); ++i) {
    if (!live_templates[i]) continue;
    std::shared_ptr<const TemplateRow> kept = old.templates()[i];
    const auto target = targets.find(kept->id);
    const bool moves = target != targets.end();
    const std::optional<uint32_t> twin = rows_.FindTemplate(moves ? target->second.id : kept->id);
    const uint32_t service = twin ? rows_.templates()[*twin]->service
                                  : rows_.services.Intern(old.services[kept->service]);
    if (moves || twin || service != kept->service) {
      auto row = std::make_shared<TemplateRow>(twin ? *rows_.templates()[*twin] : *kept);
      row->service = service;
      if (moves) std::tie(row->id, row->text) = std::tie(target->second.id, *target->second.text);
      if (twin) {
        row->first_ms = std::min(row->first_ms, kept->first_ms);
        row->arrived_ms = std::min(row->arrived_ms, kept->arrived_ms);
        row->samples.append_range(kept->samples);
        KeepSamples(row->samples, kDrawnSamples);
      }
      kept = std::move(row);
    }
    if (twin) rows_.ReplaceTemplate(*twin, kept);
    new_templates[i] = twin ? *twin : rows_.AddTemplate(std::move(kept));
  }

  std::vector<uint32_t> new_series(live_series.size());
  for (size_t i = 0; i < live_series.size(); ++i) {
    if (!live_series[i]) continue;
    const Series& series = old.series()[i];
    new_series[i] = rows_.InternSeries({new_templates[series.templ],
                                        rows_.services.Intern(old.services[series.service]),
                                        rows_.releases.Intern(old.releases[series.release]),
                                        rows_.codes.Intern(old.codes[series.code]), series.level});
  }
  timeline_.Renumber(new_series);
  RebuildAliases(old, targets);
}

void Table::RebuildAliases(const Rows& old, const absl::flat_hash_map<uint64_t, Target>& targets) {
  std::vector<Alias> aliases;
  const size_t most = limits_.memory_budget / kAliasShare / sizeof(Alias);
  const auto add = [&](uint64_t id, uint64_t target) {
    if (const auto moved = targets.find(target); moved != targets.end()) target = moved->second.id;
    if (aliases.size() < most && !rows_.FindTemplate(id) && rows_.FindTemplate(target)) {
      aliases.push_back({id, target});
    }
  };
  // The older aliases go first: links and triage are more likely to hold their ids.
  for (const Alias& alias : *aliases_) {
    if (!old.FindTemplate(alias.id)) add(alias.id, alias.target);
  }
  for (size_t i = kFirstRealTemplate; i < old.templates().size(); ++i) {
    add(old.templates()[i]->id, old.templates()[i]->id);
  }
  std::sort(aliases.begin(), aliases.end(), [](Alias a, Alias b) { return a.id < b.id; });
  aliases.shrink_to_fit();
  aliases_ = std::make_shared<const std::vector<Alias>>(std::move(aliases));
}

std::shared_ptr<const TableSnapshot> Table::Snapshot() {
  if (snapshot_ != nullptr) return snapshot_;
  auto snapshot = std::make_shared<TableSnapshot>();
  rows_.ShareInto(*snapshot);
  snapshot->aliases = aliases_;
  snapshot->buckets = timeline_.Share();
  snapshot->totals = totals_;
  snapshot->rules = rules_;
  snapshot->began_ms = began_ms_;
  return snapshot_ = std::move(snapshot);
}

}  // namespace errsift
