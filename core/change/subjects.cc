#include "core/change/subjects.h"

#include <algorithm>
#include <deque>
#include <numeric>
#include <string_view>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"

namespace errsift {
namespace {

constexpr size_t kMostSuspects = 2000;

std::vector<bool> SeriesOfSuspects(size_t series, std::span<const Suspect> suspects) {
  std::vector<bool> wanted(series);
  for (const Suspect& suspect : suspects) {
    for (const uint32_t one : suspect.series) wanted[one] = true;
  }
  return wanted;
}

}  // namespace

PlaceGroups SeriesByCategory(const TableSnapshot& table, const Catalog& catalog,
                             const std::vector<bool>& passing) {
  return {table.series.size(), catalog.size(), [&](uint32_t series) {
            return passing[series] ? catalog.CategoryOf(table.series[series].templ) : kNoCategory;
          }};
}

Tally SumOf(std::span<const Tally> tallies, SeriesList series) {
  Tally sum;
  for (const uint32_t one : series) sum.Add(tallies[one]);
  return sum;
}

void ForEachPart(const TableSnapshot& table, uint32_t category, SeriesList series,
                 absl::FunctionRef<void(const Subject&, SeriesList)> visit) {
  absl::InlinedVector<uint32_t, 16> sorted(series.begin(), series.end());
  for (const auto field : {&Series::service, &Series::code}) {
    const auto name_of = [&](uint32_t one) { return table.series[one].*field; };
    std::ranges::sort(sorted, {}, name_of);
    for (size_t begin = 0, end = 0; begin < sorted.size(); begin = end) {
      const uint32_t name = name_of(sorted[begin]);
      while (end < sorted.size() && name_of(sorted[end]) == name) ++end;
      if (name <= kOtherNameIndex) continue;
      Subject part{category};
      (field == &Series::service ? part.service : part.code) = name;
      visit(part, {sorted.data() + begin, end - begin});
    }
  }
}

uint32_t MainService(const TableSnapshot& table, std::span<const Tally> tallies,
                     SeriesList series) {
  absl::flat_hash_map<uint32_t, uint64_t> counts;
  for (const uint32_t one : series) counts[table.series[one].service] += tallies[one].count;
  return std::ranges::min_element(
             counts, {},
             [&](const auto& entry) {
               return std::tuple(~entry.second, std::string_view(table.services[entry.first]));
             })
      ->first;
}

void KeepStrongest(std::vector<Suspect>& suspects) {
  if (suspects.size() <= kMostSuspects) return;
  // All that tie at the border stay, since their order differs between nodes.
  std::ranges::nth_element(suspects, suspects.begin() + kMostSuspects - 1, std::greater(),
                           &Suspect::score);
  const double least = suspects[kMostSuspects - 1].score;
  std::erase_if(suspects, [least](const Suspect& suspect) { return suspect.score < least; });
}

void KeepMostUrgent(const TableSnapshot& table, std::vector<Finding>& findings) {
  const auto name = [](const PagedVector<std::string>& names, uint32_t place) {
    return place == kAnyName ? std::string_view() : names[place];
  };
  std::ranges::sort(findings, {}, [&](const Finding& finding) {
    const Subject& subject = finding.subject;
    return std::tuple(subject.category, finding.kind, !subject.whole(), -finding.score,
                      name(table.services, subject.service), name(table.codes, subject.code));
  });
  const auto same = [](const Finding& a, const Finding& b) {
    return a.subject.category == b.subject.category;
  };
  findings.erase(std::unique(findings.begin(), findings.end(), same), findings.end());
}

SeriesCells::SeriesCells(std::span<const Bucket> buckets, size_t series,
                         std::span<const Suspect> suspects)
    : SeriesCells(buckets, SeriesOfSuspects(series, suspects)) {}

SeriesCells::SeriesCells(std::span<const Bucket> buckets, const std::vector<bool>& wanted)
    : begin_(wanted.size() + 1) {
  const SeriesPicker picker(wanted);
  std::deque<std::pair<uint32_t, Entry>> picked;  // a vector would copy megabytes as it grows
  for (uint32_t place = 0; place < buckets.size(); ++place) {
    PrefetchAfter(buckets, place);
    picker.ForEachIn(buckets[place], [&](const Cell& cell) {
      ++begin_[cell.series];
      picked.emplace_back(cell.series,
                          Entry{place, static_cast<float>(static_cast<int64_t>(cell.count))});
    });
  }
  std::partial_sum(begin_.begin(), begin_.end(), begin_.begin());
  cells_.resize(begin_.back());
  for (const auto& [series, entry] : picked) cells_[--begin_[series]] = entry;
}

}  // namespace errsift
