#include <algorithm>
#include <tuple>

#include "core/base/status.h"
#include "core/base/text.h"
#include "errsift/store/v1/table.pb.h"
#include "server/api/convert.h"
#include "server/categories/categories.h"
#include "server/categories/marks.h"
#include "server/categories/selection.h"
#include "server/categories/window.h"

namespace errsift {
namespace {

using KeptSamples = std::vector<const store::v1::Sample*>;

// With these the reply stays under gRPC's default limit of 4 MiB.
constexpr size_t kMostShares = 8000;
constexpr size_t kMostMembers = 200;
constexpr size_t kMostSlots = 64;
constexpr size_t kShownSamples = 8;
constexpr size_t kSlotSamples = 256;
constexpr size_t kSlotValues = 5;
constexpr size_t kSlotValueBytes = 200;

void WriteMembers(const Selection& selection, uint32_t category, v1::ShowCategoryResponse& reply) {
  const TableSnapshot& table = selection.table();
  absl::flat_hash_map<uint32_t, uint64_t> counts;
  for (const uint32_t series : selection.SeriesOf(category)) {
    counts[table.series[series].templ] += selection.series_tallies()[series].count;
  }
  std::vector<std::tuple<uint64_t, uint64_t, uint32_t>> ranked;
  for (const uint32_t templ : selection.catalog().Members(category)) {
    ranked.emplace_back(~counts[templ], table.templates[templ]->id, templ);
  }
  std::sort(ranked.begin(), ranked.end());
  reply.set_member_count(ranked.size());
  ranked.resize(std::min(ranked.size(), kMostMembers));
  for (const auto& [inverted, id, templ] : ranked) {
    auto& member = *reply.add_members();
    member.set_id(FormatId(id));
    member.set_template_(table.templates[templ]->text);
    member.set_count(~inverted);
  }
}

// The samples of all members, oldest first.
KeptSamples AllSamples(const Selection& selection, uint32_t category) {
  KeptSamples samples;
  for (const uint32_t templ : selection.catalog().Members(category)) {
    for (const auto& sample : selection.table().templates[templ]->samples) {
      samples.push_back(sample.get());
    }
  }
  std::sort(samples.begin(), samples.end(), [](const auto* a, const auto* b) {
    return std::tuple(RankOf(*a), std::string_view(a->text())) <
           std::tuple(RankOf(*b), std::string_view(b->text()));
  });
  return samples;
}

void WriteSamples(const KeptSamples& samples, v1::ShowCategoryResponse& reply) {
  const size_t shown = std::min(samples.size(), kShownSamples);
  for (size_t i = 0; i < shown; ++i) {
    const auto& kept = *samples[i == 0 ? 0 : i * (samples.size() - 1) / (shown - 1)];
    v1::Sample& out = *reply.add_samples();
    *out.mutable_time() = ToTimestamp(kept.time_ms());
    out.set_level(static_cast<v1::Level>(kept.level()));
    out.set_message(kept.text());
    out.set_service(kept.service());
    out.set_release(kept.release());
    out.set_trace_id(kept.trace_id());
    out.set_cut(kept.cut());
  }
}

// Each member keeps its own highest draws, so a rare member has far more than its share among
// them. Only the draws above every full member's lowest are an even sample of the category.
KeptSamples EvenSample(const Selection& selection, uint32_t category, KeptSamples samples) {
  uint64_t least = 0;
  for (const uint32_t templ : selection.catalog().Members(category)) {
    least = std::max(least, DrawToBeat(selection.table().templates[templ]->samples));
  }
  std::erase_if(samples, [least](const auto* sample) { return sample->draw() < least; });
  std::stable_sort(samples.begin(), samples.end(),
                   [](const auto* a, const auto* b) { return a->draw() > b->draw(); });
  samples.resize(std::min(samples.size(), kSlotSamples));
  return samples;
}

void WriteSlots(std::string_view text, const KeptSamples& samples,
                v1::ShowCategoryResponse& reply) {
  std::vector<std::vector<std::string>> values;
  values.reserve(samples.size());
  for (const auto* sample : samples) values.push_back(SlotValues(text, sample->text()));
  const size_t slots = values.empty() ? 0 : std::min(values.front().size(), kMostSlots);
  for (size_t index = 0; index < slots; ++index) {
    auto& slot = *reply.add_slots();
    absl::flat_hash_map<std::string_view, uint64_t> counts;
    for (std::vector<std::string>& row : values) {
      if (index >= row.size() || row[index].empty()) continue;
      row[index] = RepairUtf8(CutUtf8(row[index], kSlotValueBytes));
      ++counts[row[index]];
      slot.set_sampled_count(slot.sampled_count() + 1);
    }
    slot.set_index(index);
    slot.set_distinct_count(counts.size());
    WriteShares(counts, kSlotValues, false, *slot.mutable_estimated_values());
  }
}

void WriteMark(const TriagedView& view, MinuteSpan span, const v1::Filter& filter,
               uint32_t category, v1::Category& out) {
  const TableSnapshot& table = *view.logs().table;
  std::vector<bool> passing = PassingSeries(view.logs(), WithoutReleases(filter));
  for (size_t i = 0; i < passing.size(); ++i) {
    if (view.logs().catalog->CategoryOf(table.series[i].templ) != category) passing[i] = false;
  }
  const Findings marks = MarkChanges(view, passing, {span, view.now_ms()});
  if (const Finding* mark = marks.Of(category)) *out.mutable_change() = ToApiChange(table, *mark);
}

absl::StatusOr<v1::ShowCategoryResponse> ShowCategory(Tenants& tenants, const Call& call,
                                                      const v1::ShowCategoryRequest& request) {
  ASSIGN_OR_RETURN(const MinuteSpan asked, ReadWindow(request.window(), tenants.NowMs()));
  ASSIGN_OR_RETURN(const size_t max_bins, ReadMaxBins(request.max_bins()));
  ASSIGN_OR_RETURN(const std::shared_ptr<Tenant> tenant, tenants.ForRead(call.tenant));
  const TriagedView triaged = TriagedView::Of(*tenant, tenants.NowMs(), asked);
  const LogsView& view = triaged.logs();
  ASSIGN_OR_RETURN(const uint32_t category, view.catalog->Resolve(*view.table, request.id()));
  const Selection selection(triaged, asked, request.filter());

  v1::ShowCategoryResponse reply;
  selection.Describe(category, kMostShares, *reply.mutable_category());
  WriteMark(triaged, selection.span(), request.filter(), category, *reply.mutable_category());
  *reply.mutable_window() = ToApiWindow(selection.span());
  const BinLayout bins = ChooseBins(*view.table, selection.span(), max_bins);
  const std::vector<uint64_t> histogram = selection.Histograms(bins, {&category, 1});
  *reply.mutable_bins() = ToApiBins(bins);
  reply.mutable_category()->mutable_histogram()->Add(histogram.begin(),
                                                     histogram.begin() + bins.count);
  selection.BreakDown(
      category, [](const Series& s) { return s.level == Level::kNone ? "" : LevelName(s.level); },
      kMostShares, *reply.mutable_levels());
  selection.BreakDown(
      category,
      [&](const Series& s) -> std::string_view { return view.table->releases[s.release]; },
      kMostShares, *reply.mutable_releases());
  WriteMembers(selection, category, reply);
  const KeptSamples samples = AllSamples(selection, category);
  WriteSamples(samples, reply);
  WriteSlots(reply.category().template_(), EvenSample(selection, category, samples), reply);
  return reply;
}

}  // namespace

void AddShowCategory(Api& api, Tenants& tenants) {
  api.AddUnary<v1::ShowCategoryRequest>("ShowCategory", Scope::kRead,
                                        std::bind_front(ShowCategory, std::ref(tenants)));
}

}  // namespace errsift
