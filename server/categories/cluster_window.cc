#include <algorithm>
#include <utility>

#include "core/base/status.h"
#include "server/categories/categories.h"
#include "server/categories/marks.h"
#include "server/categories/pages.h"
#include "server/categories/selection.h"
#include "server/categories/window.h"
#include "server/triage/triage_part.h"

namespace errsift {
namespace {

constexpr size_t kMostHistograms = 20'000;

// The fields that only the first reply has, but for the histogram.
v1::ClusterWindowResponse Summary(const Selection& selection, std::span<const uint32_t> ranked,
                                  size_t shown) {
  v1::ClusterWindowResponse reply;
  for (size_t i = 0; i < ranked.size(); ++i) {
    const uint64_t count = selection.tally(ranked[i]).count;
    reply.set_total_count(reply.total_count() + count);
    if (i >= shown) reply.set_remainder_count(reply.remainder_count() + count);
  }
  reply.set_category_count(ranked.size());
  reply.set_skipped_count(selection.skipped_count());
  *reply.mutable_totals() = ToApiTotals(selection.table().totals);
  if (selection.span() != MinuteSpan()) *reply.mutable_window() = ToApiWindow(selection.span());
  if (const MinuteSpan retained = RetainedSpan(selection.table()); !retained.empty()) {
    *reply.mutable_retained() = ToApiWindow(retained);
  }
  return reply;
}

absl::Status ClusterWindow(Tenants& tenants, const Call& call,
                           const v1::ClusterWindowRequest& request) {
  ASSIGN_OR_RETURN(const MinuteSpan asked, ReadWindow(request.window(), tenants.NowMs()));
  ASSIGN_OR_RETURN(const size_t max_bins, ReadMaxBins(request.max_bins()));
  ASSIGN_OR_RETURN(const std::shared_ptr<Tenant> tenant, tenants.ForRead(call.tenant));
  const TriagedView view = TriagedView::Of(*tenant, tenants.NowMs(), asked);
  const Selection selection(view, asked, request.filter());
  const std::vector<uint32_t> ranked = selection.Ranked();
  const size_t shown =
      request.top() == 0 ? ranked.size() : std::min<size_t>(request.top(), ranked.size());
  v1::ClusterWindowResponse reply = Summary(selection, ranked, shown);

  const BinLayout bins = ChooseBins(selection.table(), selection.span(), max_bins);
  const size_t drawn = std::min(shown, kMostHistograms);
  const std::vector<uint64_t> histograms = selection.Histograms(bins, {ranked.data(), drawn});
  if (bins.count > 0) *reply.mutable_bins() = ToApiBins(bins);
  reply.mutable_histogram()->Resize(bins.count, 0);
  uint64_t* const sums = reply.mutable_histogram()->mutable_data();
  for (size_t i = 0; i < histograms.size(); ++i) sums[i % bins.count] += histograms[i];

  const Findings marks = MarkChanges(
      view, PassingSeries(view.logs(), WithoutReleases(request.filter())),
      {.window = selection.span(), .now_ms = view.now_ms(), .tallies = selection.series_tallies()});
  if (!marks.baseline.empty()) *reply.mutable_baseline() = ToApiWindow(marks.baseline);

  const auto add = [&](size_t i, v1::ClusterWindowResponse& page) {
    v1::Category* const category = page.add_categories();
    selection.Describe(ranked[i], kListedShares, *category);
    if (request.omit_samples()) category->clear_sample();
    if (const Finding* mark = marks.Of(ranked[i])) {
      *category->mutable_change() = ToApiChange(selection.table(), *mark);
    }
    if (i < drawn) {
      const uint64_t* const row = histograms.data() + i * bins.count;
      category->mutable_histogram()->Add(row, row + bins.count);
    }
    return category;
  };
  return SendPages(*call.responder, std::move(reply), shown, add);
}

}  // namespace

void AddClusterWindow(Api& api, Tenants& tenants) {
  tenants.AddPart<TriagePart>();
  api.AddStreaming<v1::ClusterWindowRequest>("ClusterWindow", Scope::kRead,
                                             std::bind_front(ClusterWindow, std::ref(tenants)));
}

}  // namespace errsift
