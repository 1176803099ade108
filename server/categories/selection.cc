#include "server/categories/selection.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/change/subjects.h"
#include "errsift/store/v1/table.pb.h"
#include "server/api/convert.h"

namespace errsift {
namespace {

std::vector<bool> PassingNames(const PagedVector<std::string>& names,
                               const google::protobuf::RepeatedPtrField<std::string>& wanted) {
  const absl::flat_hash_set<std::string_view> set(wanted.begin(), wanted.end());
  std::vector<bool> passing(names.size(), true);
  for (size_t i = 0; i < names.size() && !set.empty(); ++i) passing[i] = set.contains(names[i]);
  return passing;
}

}  // namespace

bool HoldsText(const std::string& template_text, const std::string& wanted) {
  return wanted.empty() ||
         absl::StrContains(absl::AsciiStrToLower(template_text), absl::AsciiStrToLower(wanted));
}

std::vector<bool> PassingSeries(const LogsView& view, const v1::Filter& filter) {
  const TableSnapshot& table = *view.table;
  const std::vector<bool> services = PassingNames(table.services, filter.services());
  const std::vector<bool> releases = PassingNames(table.releases, filter.releases());
  std::vector<bool> categories;
  for (const std::string& text : view.catalog->texts()) {
    categories.push_back(HoldsText(text, filter.text()));
  }
  const Level min_level = FromApiLevel(filter.min_level());
  std::vector<bool> passing(table.series.size());
  for (size_t i = 0; i < passing.size(); ++i) {
    const Series& series = table.series[i];
    const uint32_t category = view.catalog->CategoryOf(series.templ);
    passing[i] = services[series.service] && releases[series.release] &&
                 (category == kNoCategory || (series.level >= min_level && categories[category]));
  }
  return passing;
}

Selection::Selection(TriagedView view, MinuteSpan asked, const v1::Filter& filter)
    : view_(std::move(view)),
      span_(WidenSpan(table(), asked)),
      series_tallies_(TallySeries(table(), span_)),
      category_tallies_(catalog().size()),
      passing_(PassingSeries(view_.logs(), filter)) {
  std::vector<bool> present(passing_.size());
  for (uint32_t i = 0; i < present.size(); ++i) {
    present[i] = passing_[i] && series_tallies_[i].count > 0;
    if (!present[i]) continue;
    const uint32_t category = catalog().CategoryOf(table().series[i].templ);
    if (category == kNoCategory) {
      skipped_count_ += series_tallies_[i].count;
    } else {
      category_tallies_[category].Add(series_tallies_[i]);
    }
  }
  series_ = SeriesByCategory(table(), catalog(), present);
}

std::vector<uint32_t> Selection::Ranked() const {
  std::vector<std::tuple<uint64_t, uint64_t, uint32_t>> keys;
  for (uint32_t category = 0; category < catalog().size(); ++category) {
    if (const uint64_t count = tally(category).count; count > 0) {
      keys.emplace_back(~count, catalog().Oldest(table(), category).id, category);
    }
  }
  std::sort(keys.begin(), keys.end());
  std::vector<uint32_t> ranked;
  ranked.reserve(keys.size());
  for (const auto& key : keys) ranked.push_back(std::get<2>(key));
  return ranked;
}

std::vector<uint64_t> Selection::Histograms(const BinLayout& bins,
                                            std::span<const uint32_t> categories) const {
  std::vector<uint32_t> rows(series_tallies_.size(), kNoCategory);
  for (uint32_t category = 0; category < catalog().size(); ++category) {
    for (const uint32_t series : SeriesOf(category)) rows[series] = categories.size();
  }
  for (size_t row = 0; row < categories.size(); ++row) {
    for (const uint32_t series : SeriesOf(categories[row])) rows[series] = row;
  }
  return TallyBins(table(), span_, bins, rows, categories.size() + 1);
}

const store::v1::Sample* Selection::ChooseSample(uint32_t category) const {
  // Best is the earliest that is in the window and from a selected service.
  absl::flat_hash_set<std::string_view> services;
  std::vector<uint32_t> members;
  for (const uint32_t series : SeriesOf(category)) {
    services.insert(table().services[table().series[series].service]);
    members.push_back(table().series[series].templ);
  }
  if (members.empty()) members.push_back(catalog().Members(category).front());
  std::sort(members.begin(), members.end());
  members.erase(std::unique(members.begin(), members.end()), members.end());
  const auto key = [&](const store::v1::Sample& sample) {
    const int64_t minute = MinuteOf(sample.time_ms());
    return std::tuple(!services.contains(sample.service()),
                      minute < span_.from || minute >= span_.to, RankOf(sample),
                      std::string_view(sample.text()));
  };
  const store::v1::Sample* best = nullptr;
  for (const uint32_t templ : members) {
    for (const auto& sample : table().templates[templ]->samples) {
      if (best == nullptr || key(*sample) < key(*best)) best = sample.get();
      if (const auto rank = key(*sample); !std::get<0>(rank) && !std::get<1>(rank)) break;
    }
  }
  return best;
}

void Selection::Describe(uint32_t category, size_t most_shares, v1::Category& out) const {
  const Tally& sum = tally(category);
  const TemplateRow& oldest = catalog().Oldest(table(), category);
  out.set_id(FormatId(oldest.id));
  if (!oldest.samples.empty()) out.set_first_release(oldest.samples.front()->release());
  view_.Describe(category, out);
  out.set_template_(catalog().texts()[category]);
  out.set_overflow(category == catalog().CategoryOf(kOverflowTemplate));
  out.set_count(sum.count);
  if (const store::v1::Sample* sample = ChooseSample(category)) out.set_sample(sample->text());
  if (sum.count == 0) return;
  *out.mutable_first_seen() = ToTimestamp(sum.first_ms);
  *out.mutable_last_seen() = ToTimestamp(sum.last_ms);
  Level level = Level::kNone;
  bool has_code = false;
  for (const uint32_t series : SeriesOf(category)) {
    level = std::max(level, table().series[series].level);
    has_code |= table().series[series].code != 0;
  }
  out.set_level(ToApiLevel(level));
  BreakDown(
      category, [&](const Series& s) -> std::string_view { return table().services[s.service]; },
      most_shares, *out.mutable_services());
  if (!has_code) return;
  BreakDown(
      category, [&](const Series& s) -> std::string_view { return table().codes[s.code]; },
      most_shares, *out.mutable_codes());
}

void Selection::BreakDown(uint32_t category,
                          absl::FunctionRef<std::string_view(const Series&)> value_of, size_t most,
                          Shares& out) const {
  absl::flat_hash_map<std::string_view, uint64_t> counts;
  for (const uint32_t series : SeriesOf(category)) {
    counts[value_of(table().series[series])] += series_tallies_[series].count;
  }
  WriteShares(counts, most, true, out);
}

void WriteShares(const absl::flat_hash_map<std::string_view, uint64_t>& counts, size_t most,
                 bool sum_rest, Shares& out) {
  std::vector<std::pair<uint64_t, std::string_view>> ranked;
  ranked.reserve(counts.size());
  for (const auto& [value, count] : counts) ranked.emplace_back(~count, value);
  std::sort(ranked.begin(), ranked.end());
  const auto add = [&out](std::string_view value, uint64_t count) {
    v1::Share& share = *out.Add();
    share.set_value(value.data(), value.size());
    share.set_count(count);
  };
  uint64_t rest = 0;
  for (const auto& [inverted, value] : ranked) {
    if (static_cast<size_t>(out.size()) < most && (!sum_rest || value != kOtherName)) {
      add(value, ~inverted);
    } else {
      rest += ~inverted;
    }
  }
  if (sum_rest && rest > 0) add(kOtherName, rest);
}

}  // namespace errsift
