// The series behind each subject, and their counts bucket by bucket.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/catalog/groups.h"
#include "core/change/finding.h"

namespace errsift {

using SeriesList = std::span<const uint32_t>;

// A subject that a quick test could not clear.
struct Suspect {
  Subject subject;
  std::vector<uint32_t> series;
  double score = 0;
};

// Of those that `passing`, which has one entry per series, lets through.
PlaceGroups SeriesByCategory(const TableSnapshot& table, const Catalog& catalog,
                             const std::vector<bool>& passing);

Tally SumOf(std::span<const Tally> tallies, SeriesList series);

// Visits a category's part in each named service and code. The list lasts for the call.
void ForEachPart(const TableSnapshot& table, uint32_t category, SeriesList series,
                 absl::FunctionRef<void(const Subject&, SeriesList)> visit);

// The service with the most records among the series.
uint32_t MainService(const TableSnapshot& table, std::span<const Tally> tallies, SeriesList series);

// Keeps the 2,000 of highest score, which bounds the work of a closer look.
void KeepStrongest(std::vector<Suspect>& suspects);

// Leaves one finding per category: the most urgent, of the whole rather than a part, of top score.
void KeepMostUrgent(const TableSnapshot& table, std::vector<Finding>& findings);

// The cells of some series, by series. The buckets outlive it.
class SeriesCells {
 public:
  SeriesCells(std::span<const Bucket> buckets, const std::vector<bool>& wanted);
  SeriesCells(std::span<const Bucket> buckets, size_t series, std::span<const Suspect> suspects);

  // Calls visit(the bucket's place, count), for one series after another.
  template <class Visit>
  void ForEach(SeriesList series, Visit visit) const {
    for (const uint32_t one : series) {
      for (size_t i = begin_[one]; i < begin_[one + 1]; ++i)
        visit(cells_[i].bucket, cells_[i].count);
    }
  }

 private:
  struct Entry {
    uint32_t bucket;
    float count;  // only for estimates
  };

  std::vector<Entry> cells_;
  std::vector<uint32_t> begin_;  // by series, and one more
};

}  // namespace errsift
