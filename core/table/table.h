// A tenant's sum of deltas. The same changes in the same order give the same table on every node,
// also across a snapshot and its restore. Below the memory budget their order does not matter
// either, and totals are exact always. For one thread at a time; queries work on snapshots.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "core/table/rows.h"
#include "core/table/samples.h"
#include "core/table/snapshot.h"
#include "core/table/timeline.h"

namespace errsift {

namespace store::v1 {
class Delta;
class Regrouping;
class Template;
}  // namespace store::v1

struct TableLimits {
  int64_t retention_ms = 14 * kDayMs;
  int64_t minute_retention_ms = 48 * kHourMs;
  // Holds 100,000 templates, and keeps the CLI under 256 MiB when it is full.
  size_t memory_budget = size_t{160} << 20;
  size_t max_services = 10'000;  // also the most releases

  bool operator==(const TableLimits&) const = default;
};

class Table {
 public:
  // DATA_LOSS if the bytes are not a snapshot's.
  static absl::StatusOr<Table> Decode(std::string_view bytes);
  static std::string Encode(const TableSnapshot& snapshot);

  void set_limits(const TableLimits& limits) { limits_ = limits; }

  // False, with nothing changed, if the delta leaves out the text of a template that the table has
  // lost since. DATA_LOSS if it is malformed. Takes the delta's samples.
  absl::StatusOr<bool> Add(store::v1::Delta& delta, int64_t now_ms);

  void Regroup(const store::v1::Regrouping& regrouping);

  // Applies retention, by the journal's clock. It has nothing to do before ExpiryDue.
  void Expire(int64_t now_ms);
  int64_t ExpiryDue() const;

  KnownTemplate Know(uint64_t id) const;

  // True once templates take so much of the budget that those of one category should be folded.
  bool crowded() const;

  size_t bytes() const { return RowBytes() + timeline_.bytes(); }
  size_t template_count() const { return rows_.templates().size() - kFirstRealTemplate; }
  const RecordTotals& totals() const { return totals_; }
  uint64_t rules() const { return rules_; }

  std::shared_ptr<const TableSnapshot> Snapshot();

 private:
  class Adder;
  struct Target {
    uint64_t id;
    const std::string* text;
  };

  size_t RowBytes() const;
  // At 1 the rows have used up their part of the budget.
  double Pressure(size_t more_bytes = 0) const;
  std::optional<uint32_t> FindAliasTarget(uint64_t id) const;
  void KeepCountsInBudget();
  // Builds new rows, without those that have no counts, and with templates moved to their targets.
  void Rebuild(const absl::flat_hash_map<uint64_t, Target>& targets);
  void RebuildAliases(const Rows& old, const absl::flat_hash_map<uint64_t, Target>& targets);

  TableLimits limits_;
  Rows rows_;
  Timeline timeline_;
  std::shared_ptr<const std::vector<Alias>> aliases_ = std::make_shared<std::vector<Alias>>();
  RecordTotals totals_;
  uint64_t rules_ = 0;
  int64_t began_ms_ = 0;
  std::shared_ptr<const TableSnapshot> snapshot_;  // null after any change
};

}  // namespace errsift
