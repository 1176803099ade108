// Collapses records into a delta. For one thread. A record costs one extraction and one table
// probe, and allocates only if it opens a new count or is kept as a sample.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "core/base/record.h"
#include "core/extract/extractor.h"
#include "core/table/table.h"

namespace errsift {

struct CollectorOptions {
  Level min_level = Level::kWarning;  // records with no level are counted too
  int64_t now_ms = 0;                 // the time of arrival
  // Keep each template's first record and no other, whatever the allowance.
  bool first_samples_only = false;
  // What the table has. Called once per template and delta. Unset: it has nothing.
  std::function<KnownTemplate(uint64_t id)> know;
};

// What the records of a stretch of input have in common.
struct RecordDefaults {
  int64_t time_ms = 0;
  std::string_view service;
  std::string_view release;
  uint64_t order = 0;  // rises through the input, and tells which of equal times is the first
};

struct CollectedCounts {
  uint64_t accepted = 0;
  uint64_t skipped = 0;
  uint64_t cut = 0;
  uint64_t refused = 0;
};

constexpr bool IsCounted(Level level, Level min_level) {
  return level == Level::kNone || level >= min_level;
}

class Collector {
 public:
  // The rules outlive it.
  Collector(const Rules& rules, CollectorOptions options);
  ~Collector();

  // Samples beyond a new template's first are taken while their text fits in what has been allowed.
  void AllowSamples(size_t bytes);
  size_t unused_allowance() const;

  // Begins a stretch of input. The extractor follows the rules. It and the views must stay valid
  // while the stretch's records are added.
  void Begin(Extractor& extractor, const RecordDefaults& defaults);

  void Add(const Record& record);

  // Accounts for a record that is too broken to be added.
  void Refuse();

  // Of the latest stretch.
  CollectedCounts counts() const;

  // About how much memory it holds.
  size_t bytes() const;

  // Writes the delta, with its samples redacted. Call it once, last.
  void Finish(store::v1::Delta& delta);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace errsift
