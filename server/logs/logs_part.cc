#include "server/logs/logs_part.h"

#include <glog/logging.h>

#include <algorithm>
#include <utility>

#include "core/base/status.h"
#include "core/catalog/regrouping.h"

namespace errsift {
namespace {

// A fold that freed too little is tried again after this much growth.
constexpr double kRefoldGrowth = 1.15;

absl::Status CommitRegrouping(Tenant& tenant, store::v1::Regrouping plan) {
  store::v1::TableEntry entry;
  *entry.mutable_regrouping() = std::move(plan);
  return tenant.Commit(LogsPart::kId, entry.SerializeAsString()).status();
}

Catalog ClusterWindowCounts(const TableSnapshot& table, const Rules& rules, MinuteSpan window) {
  const std::vector<Tally> tallies = TallySeries(table, window);
  std::vector<uint64_t> counts(table.templates.size());
  for (size_t i = 0; i < tallies.size(); ++i) counts[table.series[i].templ] += tallies[i].count;
  return Catalog::OfCounted(table, rules, counts);
}

}  // namespace

std::shared_ptr<const TableSnapshot> LogsPart::TableNow() {
  const absl::MutexLock lock(&mutex_);
  return table_.Snapshot();
}

LogsView LogsPart::View(const Settings& settings, MinuteSpan window) {
  const absl::MutexLock lock(&cache_mutex_);
  const std::shared_ptr<const TableSnapshot> table = TableNow();
  const Rules& rules = *settings.rules();
  const bool paper = rules.profile() == Profile::kPaper;
  window = paper ? WidenSpan(*table, window) : kAllTime;
  const uint64_t counted = paper ? table->totals.received() + table->totals.expired : 0;
  if (cached_.rules != settings.rules() || cached_.template_set != table->template_set ||
      cached_.counted != counted || cached_.window != window) {
    cached_ = {settings.rules(), table->template_set, counted, window};
    cached_.catalog = std::make_shared<const Catalog>(
        paper ? ClusterWindowCounts(*table, rules, window) : Catalog::OfAll(*table, rules));
  }
  return {table, cached_.catalog};
}

std::shared_ptr<const CategoryMatcher> LogsPart::Matcher(const LogsView& view) {
  const absl::MutexLock lock(&cache_mutex_);
  const bool current = cached_.catalog == view.catalog;
  if (current && cached_.matcher != nullptr) return cached_.matcher;
  auto matcher = std::make_shared<const CategoryMatcher>(view.catalog->texts());
  if (current) cached_.matcher = matcher;
  return matcher;
}

LogsStats LogsPart::Stats() const {
  const absl::ReaderMutexLock lock(&mutex_);
  return {table_.totals(), table_.template_count(), table_.bytes()};
}

KnownTemplate LogsPart::Know(uint64_t id) const {
  const absl::ReaderMutexLock lock(&mutex_);
  return table_.Know(id);
}

bool LogsPart::WantsFold() {
  const absl::MutexLock lock(&mutex_);
  templates_after_fold_ = std::min(templates_after_fold_, table_.template_count());
  return table_.crowded() && table_.template_count() > kRefoldGrowth * templates_after_fold_;
}

void LogsPart::FoldIfCrowded(Tenant& tenant) {
  if (!WantsFold()) return;
  const absl::MutexLock regrouping(&regroup_mutex_);
  if (!WantsFold()) return;
  const LogsView view = View(*tenant.settings());
  store::v1::Regrouping plan = PlanFold(*view.table, *view.catalog);
  // If the journal is down, the batch that follows fails too and tells its sender.
  if (plan.groups_size() > 0) CommitRegrouping(tenant, std::move(plan)).IgnoreError();
  const absl::MutexLock lock(&mutex_);
  templates_after_fold_ = view.catalog->size();
}

void LogsPart::Maintain(Tenant& tenant) {
  // Only the node whose config rules the tenant, or two versions would undo each other's links.
  if (!tenant.follows_own_settings()) return;
  const std::shared_ptr<const Rules> rules = tenant.settings()->rules();
  if (const absl::ReaderMutexLock lock(&mutex_);
      table_.template_count() == 0 || table_.rules() == rules->fingerprint()) {
    return;
  }
  const absl::MutexLock regrouping(&regroup_mutex_);
  store::v1::Regrouping plan = PlanRelink(*TableNow(), rules);
  const int changed = plan.groups_size();
  const absl::Status status = CommitRegrouping(tenant, std::move(plan));
  LOG_IF(INFO, status.ok()) << "tenant " << tenant.name() << ": linked " << changed
                            << " templates to the new rules";
}

absl::StatusOr<int> LogsPart::Apply(const JournalMoment& moment, std::string_view body) {
  store::v1::TableEntry entry;
  if (!entry.ParseFromArray(body.data(), body.size()) ||
      entry.change_case() == store::v1::TableEntry::CHANGE_NOT_SET) {
    return absl::DataLossError("a journal entry of logs is malformed, or a newer errsift wrote it");
  }
  const absl::MutexLock lock(&mutex_);
  table_.set_limits(moment.limits);
  if (entry.has_regrouping()) {
    table_.Regroup(entry.regrouping());
    return kApplied;
  }
  ASSIGN_OR_RETURN(const bool complete, table_.Add(*entry.mutable_delta(), moment.now_ms));
  return complete ? kApplied : kIncomplete;
}

void LogsPart::Expire(const JournalMoment& moment) {
  const absl::MutexLock lock(&mutex_);
  table_.set_limits(moment.limits);
  table_.Expire(moment.now_ms);
}

int64_t LogsPart::ExpiryDue() const {
  const absl::ReaderMutexLock lock(&mutex_);
  return table_.ExpiryDue();
}

std::function<std::string()> LogsPart::Snapshot() {
  return [table = TableNow()] { return Table::Encode(*table); };
}

absl::Status LogsPart::Restore(std::string_view state) {
  ASSIGN_OR_RETURN(Table table, Table::Decode(state));
  const absl::MutexLock lock(&mutex_);
  std::swap(table_, table);
  return absl::OkStatus();
}

}  // namespace errsift
