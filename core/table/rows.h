// What a table counts: its templates, names and series, with their indexes and memory use.
// Rows are only added; a table that must lose some builds new Rows. For one thread at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/table/samples.h"
#include "core/table/snapshot.h"

namespace errsift {

// What a table holds of a template, so that a delta need not repeat it.
struct KnownTemplate {
  bool known = false;
  SampleRank first = {std::numeric_limits<int64_t>::max(), 0};
  int64_t latest_ms = kFirstTimeMs - kDayMs;
  uint64_t draw_to_beat = 0;
};

// Distinct services, releases or codes.
class Names {
 public:
  Names();

  std::optional<uint32_t> Find(const std::string& name) const;
  uint32_t Intern(const std::string& name);

  const std::string& operator[](uint32_t index) const { return list_[index]; }
  size_t size() const { return list_.size() - 2; }  // without the two that are always there
  size_t bytes() const { return bytes_; }
  PagedVector<std::string> Share() { return list_.Share(); }

 private:
  PagedVector<std::string> list_;
  absl::flat_hash_map<std::string, uint32_t> index_;
  size_t bytes_ = 0;
};

class Rows {
 public:
  Rows();

  std::optional<uint32_t> FindTemplate(uint64_t id) const;
  KnownTemplate Know(uint64_t id) const;
  uint32_t AddTemplate(std::shared_ptr<const TemplateRow> row);
  // The id and the service must stay the same.
  void ReplaceTemplate(uint32_t index, std::shared_ptr<const TemplateRow> row);

  std::optional<uint32_t> FindSeries(const Series& series) const;
  uint32_t InternSeries(const Series& series);

  const PagedVector<std::shared_ptr<const TemplateRow>>& templates() const { return templates_; }
  const PagedVector<Series>& series() const { return series_; }

  size_t TemplatesFrom(uint32_t service) const;
  size_t SeriesWithCode(uint32_t templ) const { return coded_series_[templ]; }

  // The same for equal contents, however they came about.
  size_t bytes() const;
  size_t sample_bytes() const { return sample_bytes_; }

  // Fills the snapshot's templates, series, names and template_set.
  void ShareInto(TableSnapshot& snapshot);

  Names services, releases, codes;

 private:
  PagedVector<std::shared_ptr<const TemplateRow>> templates_;
  PagedVector<Series> series_;
  absl::flat_hash_map<uint64_t, uint32_t> template_index_;
  absl::flat_hash_map<Series, uint32_t> series_index_;
  std::vector<uint32_t> templates_from_;  // by service
  std::vector<uint32_t> coded_series_;    // by template
  std::vector<KnownTemplate> known_;      // by template; every batch asks
  size_t text_bytes_ = 0;
  size_t sample_bytes_ = 0;
  uint64_t template_set_ = 0;  // 0 until a snapshot needs one
};

}  // namespace errsift
