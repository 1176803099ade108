// Adding a delta to a table, and what gives way when the budget is short.
#include <algorithm>
#include <utility>

#include "core/base/status.h"
#include "core/table/columns.h"
#include "core/table/table.h"

namespace errsift {
namespace {

// From this pressure on, noisy services get no new templates. The rest is kept for the others.
constexpr double kNoisyPressure = 0.85;
// From this one on, new names and series go to "(other)", before any new error is hidden.
constexpr double kNoDetailPressure = 0.92;
// A service is noisy if it brought more than this many templates, and more than one in this many.
constexpr size_t kNoisyShare = 16;
// From this pressure on, new samples push out the drawn ones, so that templates find room.
constexpr double kFewSamplesPressure = 0.4;
// A value mistaken for a code must not multiply a template's series.
constexpr size_t kMaxCodedSeries = 1024;
constexpr size_t kMaxCodes = 10'000;

constexpr uint32_t kUnplaced = std::numeric_limits<uint32_t>::max();

}  // namespace

// Translates one delta's places into the table's, adding the rows that it lacks.
class Table::Adder {
 public:
  Adder(Table& table, store::v1::Delta& delta, int64_t now_ms)
      : table_(table),
        rows_(table.rows_),
        delta_(delta),
        now_ms_(now_ms),
        places_(delta.template_ids_size(), kUnplaced),
        details_(delta.template_ids_size()) {}

  // False if a template is neither in the table nor spelled out.
  absl::StatusOr<bool> FindTemplates() {
    for (store::v1::Template& detail : *delta_.mutable_templates()) {
      if (detail.index() >= details_.size()) return MalformedTable();
      details_[detail.index()] = &detail;
    }
    // A node that still extracts by other rules must not bring back what was linked away.
    const bool other_rules = delta_.rules() != table_.rules_;
    for (size_t i = 0; i < places_.size(); ++i) {
      const uint64_t id = delta_.template_ids(i);
      std::optional<uint32_t> place = rows_.FindTemplate(id);
      if (!place && other_rules) place = table_.FindAliasTarget(id);
      if (place) {
        places_[i] = *place;
      } else if (details_[i] == nullptr || !details_[i]->has_text()) {
        return false;
      }
    }
    return true;
  }

  // The first call for a template must be that of its earliest record.
  uint32_t Place(const Series& sent, int64_t first_ms) {
    Series series{.level = sent.level};
    series.service = PlaceName(rows_.services, sent.service, table_.limits_.max_services);
    series.release = PlaceName(rows_.releases, sent.release, table_.limits_.max_services);
    series.templ = PlaceTemplate(sent.templ, series.service, first_ms);
    const std::optional<uint32_t> code = rows_.codes.Find(delta_.names(sent.code));
    series.code = code.value_or(kUnplaced);
    if (const std::optional<uint32_t> place = rows_.FindSeries(series)) return *place;

    if (series.code != 0) {
      const bool room =
          series.templ != kOverflowTemplate && rows_.SeriesWithCode(series.templ) < kMaxCodedSeries;
      series.code = room ? PlaceName(rows_.codes, sent.code, kMaxCodes) : kOtherNameIndex;
    }
    if (const double pressure = table_.Pressure(); pressure >= 1) {
      series = {.templ = std::min(series.templ, kOverflowTemplate),
                .service = kOtherNameIndex,
                .level = series.level};
    } else if (pressure >= kNoDetailPressure && !added_template_) {
      series.service = series.release = kOtherNameIndex;
      if (series.code != 0) series.code = kOtherNameIndex;
    }
    return rows_.InternSeries(series);
  }

 private:
  uint32_t PlaceName(Names& names, uint32_t sent, size_t most) {
    const std::string& name = delta_.names(sent);
    if (const std::optional<uint32_t> place = names.Find(name)) return *place;
    const bool room = names.size() < most && table_.Pressure() < kNoDetailPressure;
    return room ? names.Intern(name) : kOtherNameIndex;
  }

  bool HasRoomFor(uint32_t service, const store::v1::Template& detail) const {
    // A template that is let in must find room for its series too.
    constexpr size_t kMargin = 1024;
    const double pressure = table_.Pressure(detail.ByteSizeLong() + kMargin);
    const size_t brought = rows_.TemplatesFrom(service);
    const bool noisy = brought > kNoisyShare && brought * kNoisyShare > rows_.templates().size();
    return pressure < (noisy ? kNoisyPressure : 1);
  }

  uint32_t PlaceTemplate(uint32_t sent, uint32_t service, int64_t first_ms) {
    uint32_t& place = places_[sent];
    store::v1::Template*& detail = details_[sent];
    added_template_ = place == kUnplaced && HasRoomFor(service, *detail);
    if (added_template_) {
      place = AddTemplate(delta_.template_ids(sent), *std::exchange(detail, nullptr), service,
                          first_ms);
    } else if (place == kUnplaced) {
      if (rows_.templates()[kOverflowTemplate]->samples.size() < kDrawnSamples) {
        Update(kOverflowTemplate, detail, first_ms);
        detail->clear_samples();
      }
      return kOverflowTemplate;
    } else if (place != kSkippedTemplate) {
      Update(place, std::exchange(detail, nullptr), first_ms);
    }
    return place;
  }

  uint32_t AddTemplate(uint64_t id, store::v1::Template& detail, uint32_t service,
                       int64_t first_ms) {
    auto row = std::make_shared<TemplateRow>(
        TemplateRow{id, std::move(*detail.mutable_text()), first_ms, now_ms_, service});
    // A template that comes back after a fold or a change of rules is not new.
    if (const std::optional<uint32_t> target = table_.FindAliasTarget(id)) {
      const TemplateRow& heir = *rows_.templates()[*target];
      row->first_ms = std::min(first_ms, heir.first_ms + 1);
      row->arrived_ms = heir.arrived_ms;
    }
    AddSamples(detail, row->samples);
    return rows_.AddTemplate(std::move(row));
  }

  void Update(uint32_t place, store::v1::Template* detail, int64_t first_ms) {
    const TemplateRow& old = *rows_.templates()[place];
    const bool has_samples = detail != nullptr && detail->samples_size() > 0;
    const bool first_use = place == kOverflowTemplate && old.arrived_ms == 0;
    if (!has_samples && !first_use && first_ms >= old.first_ms) return;
    auto row = std::make_shared<TemplateRow>(old);
    row->first_ms = first_use ? first_ms : std::min(row->first_ms, first_ms);
    if (first_use) row->arrived_ms = now_ms_;
    if (has_samples) AddSamples(*detail, row->samples);
    rows_.ReplaceTemplate(place, std::move(row));
  }

  void AddSamples(store::v1::Template& detail, Samples& samples) const {
    TakeSamples(detail, samples);
    const double pressure = table_.Pressure();
    KeepSamples(samples, pressure < kFewSamplesPressure ? kDrawnSamples : 0);
    if (pressure >= kNoisyPressure && samples.size() > 1) samples.resize(1);
    samples.shrink_to_fit();
  }

  Table& table_;
  Rows& rows_;
  store::v1::Delta& delta_;
  const int64_t now_ms_;
  std::vector<uint32_t> places_;               // by the delta's template
  std::vector<store::v1::Template*> details_;  // null once used
  bool added_template_ = false;                // by the latest PlaceTemplate
};

absl::StatusOr<bool> Table::Add(store::v1::Delta& delta, int64_t now_ms) {
  ASSIGN_OR_RETURN(const std::vector<Series> series,
                   ReadSeries(delta.series(), delta.template_ids_size(), delta.names_size()));
  ASSIGN_OR_RETURN(std::vector<SeriesCount> counts, ReadCounts(delta.counts(), series.size()));
  for (const SeriesCount& count : counts) {
    if (MinuteOf(count.first_ms) != MinuteOf(count.last_ms)) return MalformedTable();
  }
  Adder adder(*this, delta, now_ms);
  ASSIGN_OR_RETURN(const bool complete, adder.FindTemplates());
  if (!complete) return false;

  snapshot_ = nullptr;
  if (began_ms_ == 0) began_ms_ = now_ms;
  if (template_count() == 0) rules_ = delta.rules();
  totals_.cut += delta.cut();
  totals_.refused += delta.refused();
  std::vector<uint32_t> places(series.size(), kUnplaced);
  for (size_t begin = 0, end = 0; begin < counts.size(); begin = end) {
    const int64_t minute = MinuteOf(counts[begin].first_ms);
    for (; end < counts.size() && MinuteOf(counts[end].first_ms) == minute; ++end) {
      SeriesCount& count = counts[end];
      uint32_t& place = places[count.series];
      if (place == kUnplaced) place = adder.Place(series[count.series], count.first_ms);
      count.series = place;
      const bool skipped = rows_.series()[place].templ == kSkippedTemplate;
      (skipped ? totals_.skipped : totals_.counted) += count.count;
    }
    timeline_.Add(minute, 0, now_ms, std::span(counts).subspan(begin, end - begin));
    KeepCountsInBudget();
  }
  return true;
}

}  // namespace errsift
