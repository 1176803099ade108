#include "core/rootcause/log_symptoms.h"

#include <algorithm>
#include <functional>
#include <set>
#include <string_view>

#include "absl/container/flat_hash_map.h"

namespace errsift {
namespace {

// Less than kFailureHarm, as a logged error may have been handled.
constexpr double kLoggedErrorHarm = 2;
constexpr RateRule kLogRule{.least_ratio = 2, .pause_steps = 1};

// The first step in which logs were collected. When several services all begin to log at once,
// collection began there. Otherwise the silence before was real.
size_t FirstLoggedStep(std::span<const ServiceErrors> errors) {
  const auto first_of = [](const ServiceErrors& logged) -> size_t {
    return std::ranges::find_if(logged.counts, [](float count) { return count > 0; }) -
           logged.counts.begin();
  };
  size_t first = SIZE_MAX;
  for (const ServiceErrors& logged : errors) first = std::min(first, first_of(logged));
  std::set<std::string_view> early;
  for (const ServiceErrors& logged : errors) {
    if (first_of(logged) <= first + 1) early.insert(logged.service);
    if (early.size() == 3) return first;
  }
  return 0;
}

CategoryEvidence CategoryOf(const ServiceErrors& logged, const Shift& shift) {
  CategoryEvidence category{.category = logged.category};
  for (const float count : std::span(logged.counts).last(shift.steps)) category.count += count;
  category.expected_count = category.count * shift.baseline / shift.observed;
  return category;
}

}  // namespace

void FindLogSymptoms(const WalkedGraph& graph, const EntryHealth& entry,
                     std::span<const ServiceErrors> errors, std::vector<Symptom>& symptoms) {
  const size_t steps = graph.frame().steps;
  const size_t first = FirstLoggedStep(errors);
  absl::flat_hash_map<int, MetricSeries> exposures;
  for (const ServiceErrors& logged : errors) {
    const int service = graph.Find(logged.service);
    if (service == WalkedGraph::kOutside || graph.service(service).rank < 0) continue;
    MetricSeries& exposure = exposures[service];
    if (exposure.empty()) {
      // Some errors come with requests and some with time, so exposure is half of each.
      exposure = FieldOf(graph.Sum(graph.service(service).in), &Flow::requests);
      const double mean = std::max(1.0, MomentsOf(exposure).mean);
      for (size_t t = 0; t < steps; ++t) exposure[t] = t < first ? 0 : (exposure[t] + mean) / 2;
    }
    const std::optional<Shift> shift = FindRateShift(logged.counts, exposure, kLogRule);
    if (!IsWorthKeeping(shift)) continue;
    const CategoryEvidence category = CategoryOf(logged, *shift);
    const double step_minutes = graph.frame().step_minutes;
    const double minutes = shift->steps * step_minutes;
    symptoms.push_back(
        {service,
         SymptomKind::kLogging,
         *shift,
         CountHarm(entry, logged.counts, exposure, *shift, kLoggedErrorHarm),
         {"logged errors of one category", "per minute", category.expected_count / minutes,
          category.count / minutes, shift->deviation,
          ByStep(steps,
                 [&](size_t t) { return t < first ? kGap : logged.counts[t] / step_minutes; })},
         category});
  }
}

std::vector<CategoryEvidence> GrowingCategories(const std::string& service,
                                                std::span<const ServiceErrors> errors) {
  const size_t first = FirstLoggedStep(errors);
  std::vector<CategoryEvidence> categories;
  for (const ServiceErrors& logged : errors) {
    if (logged.service != service) continue;
    const MetricSeries exposure =
        ByStep(logged.counts.size(), [&](size_t t) { return t >= first; });
    const std::optional<Shift> shift = FindRateShift(logged.counts, exposure, kLogRule);
    if (shift && shift->surprise >= kClearSurprise) {
      categories.push_back(CategoryOf(logged, *shift));
    }
  }
  std::ranges::stable_sort(categories, std::greater(), &CategoryEvidence::count);
  categories.resize(std::min(categories.size(), kMaxEvidence));
  return categories;
}

}  // namespace errsift
