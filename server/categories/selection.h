// The records of a window that pass a filter, added up by category. Immutable.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "errsift/v1/categories.pb.h"
#include "server/triage/triaged_view.h"

namespace errsift {

using Shares = google::protobuf::RepeatedPtrField<v1::Share>;

// The most services and codes that a category in a list has, beside their rest.
inline constexpr size_t kListedShares = 10;

// Whether a template passes a filter's `text`.
bool HoldsText(const std::string& template_text, const std::string& wanted);

// By series. Records below the tenant's level pass by their service and release alone.
std::vector<bool> PassingSeries(const LogsView& view, const v1::Filter& filter);

class Selection {
 public:
  Selection(TriagedView view, MinuteSpan asked, const v1::Filter& filter);

  const TableSnapshot& table() const { return *view_.logs().table; }
  const Catalog& catalog() const { return *view_.logs().catalog; }
  MinuteSpan span() const { return span_; }  // the window used

  uint64_t skipped_count() const { return skipped_count_; }
  const Tally& tally(uint32_t category) const { return category_tallies_[category]; }
  std::span<const Tally> series_tallies() const { return series_tallies_; }
  const std::vector<bool>& passing() const { return passing_; }  // by series

  // The category's series that pass the filter and have records in the window.
  std::span<const uint32_t> SeriesOf(uint32_t category) const { return series_[category]; }

  // The categories that have records, by falling count, then by id.
  std::vector<uint32_t> Ranked() const;

  // Row i holds the bins of categories[i], and one more row those of all other categories.
  std::vector<uint64_t> Histograms(const BinLayout& bins,
                                   std::span<const uint32_t> categories) const;

  // Fills all but the histogram and the change, with at most `most_shares` services and codes and
  // their rest.
  void Describe(uint32_t category, size_t most_shares, v1::Category& out) const;

  // The category's records by a value of their series, largest first; the rest as "(other)".
  void BreakDown(uint32_t category, absl::FunctionRef<std::string_view(const Series&)> value_of,
                 size_t most, Shares& out) const;

 private:
  const store::v1::Sample* ChooseSample(uint32_t category) const;

  TriagedView view_;
  MinuteSpan span_;
  uint64_t skipped_count_ = 0;
  std::vector<Tally> series_tallies_;
  std::vector<Tally> category_tallies_;
  std::vector<bool> passing_;
  PlaceGroups series_;  // by category
};

// Writes the `most` largest, by falling count and then by value. With `sum_rest`, the others follow
// as one "(other)".
void WriteShares(const absl::flat_hash_map<std::string_view, uint64_t>& counts, size_t most,
                 bool sum_rest, Shares& out);

}  // namespace errsift
