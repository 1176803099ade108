#include "core/table/columns.h"

#include <utility>

namespace errsift {

absl::Status MalformedTable() { return absl::DataLossError("stored log counts are malformed"); }

void AppendSeries(const Series& series, store::v1::SeriesColumns& columns) {
  columns.add_templates(series.templ);
  columns.add_services(series.service);
  columns.add_releases(series.release);
  columns.add_codes(series.code);
  columns.add_levels(static_cast<uint32_t>(series.level));
}

void WriteCounts(std::span<const SeriesCount> counts, store::v1::CountColumns& columns) {
  int64_t previous_ms = 0;
  for (const SeriesCount& count : counts) {
    columns.add_series(count.series);
    columns.add_first_steps(count.first_ms - std::exchange(previous_ms, count.first_ms));
    columns.add_spans(count.last_ms - count.first_ms);
    columns.add_counts(count.count);
  }
}

absl::StatusOr<std::vector<Series>> ReadSeries(const store::v1::SeriesColumns& columns,
                                               uint32_t templates, uint32_t names) {
  const int size = columns.templates_size();
  if (columns.services_size() != size || columns.releases_size() != size ||
      columns.codes_size() != size || columns.levels_size() != size) {
    return MalformedTable();
  }
  std::vector<Series> all(size);
  for (int i = 0; i < size; ++i) {
    const Series& series = all[i] = {columns.templates(i), columns.services(i), columns.releases(i),
                                     columns.codes(i), static_cast<Level>(columns.levels(i))};
    if (series.templ >= templates ||
        std::max({series.service, series.release, series.code}) >= names ||
        series.level > Level::kFatal) {
      return MalformedTable();
    }
  }
  return all;
}

absl::StatusOr<std::vector<SeriesCount>> ReadCounts(const store::v1::CountColumns& columns,
                                                    uint32_t series) {
  const int size = columns.series_size();
  if (columns.first_steps_size() != size || columns.spans_size() != size ||
      columns.counts_size() != size) {
    return MalformedTable();
  }
  std::vector<SeriesCount> all(size);
  int64_t first_ms = 0;
  for (int i = 0; i < size; ++i) {
    int64_t last_ms = 0;
    if (__builtin_add_overflow(first_ms, columns.first_steps(i), &first_ms) ||
        __builtin_add_overflow(first_ms, columns.spans(i), &last_ms) || !IsValidTime(first_ms) ||
        !IsValidTime(last_ms) || columns.series(i) >= series) {
      return MalformedTable();
    }
    all[i] = {columns.series(i), first_ms, last_ms, columns.counts(i)};
  }
  return all;
}

void TakeSamples(store::v1::Template& stored, Samples& samples) {
  for (store::v1::Sample& sample : *stored.mutable_samples()) {
    samples.push_back(std::make_shared<const store::v1::Sample>(std::move(sample)));
  }
}

}  // namespace errsift
