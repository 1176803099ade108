// Finds the cells of some series in a bucket, by search when they are few. Immutable.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/table/snapshot.h"

namespace errsift {

class SeriesPicker {
 public:
  // `wanted` has one entry per series.
  explicit SeriesPicker(const std::vector<bool>& wanted) : wanted_(wanted.begin(), wanted.end()) {
    for (uint32_t series = 0; series < wanted.size(); ++series) {
      if (wanted[series]) listed_.push_back(series);
    }
  }

  template <class Visit>
  void ForEachIn(const Bucket& bucket, Visit visit) const {
    const std::vector<Cell>& cells = *bucket.cells;
    if (listed_.size() * kCellsPerSearch >= cells.size()) {
      for (const Cell& cell : cells) {
        if (wanted_[cell.series] != 0) visit(cell);
      }
      return;
    }
    for (const uint32_t series : listed_) {
      const auto found = std::partition_point(
          cells.begin(), cells.end(), [series](const Cell& cell) { return cell.series < series; });
      if (found != cells.end() && found->series == series) visit(*found);
    }
  }

 private:
  // A search costs about as much as reading this many cells.
  static constexpr size_t kCellsPerSearch = 32;

  std::vector<uint8_t> wanted_;
  std::vector<uint32_t> listed_;
};

}  // namespace errsift
