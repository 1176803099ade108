#include "core/table/rows.h"

#include <atomic>
#include <utility>

namespace errsift {
namespace {

// Each is an object with its allocator headers and its share of a half-empty hash table.
constexpr size_t kNameBytes = 160;
constexpr size_t kTemplateBytes = 288;
constexpr size_t kSeriesBytes = 72;

template <class Map, class Key>
std::optional<uint32_t> FindIndex(const Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? std::nullopt : std::optional(found->second);
}

KnownTemplate KnownOf(const Samples& samples) {
  if (samples.empty()) return {.known = true};
  return {true, RankOf(*samples.front()), RankOf(*samples.back()).time_ms, DrawToBeat(samples)};
}

}  // namespace

Names::Names() {
  Intern("");
  Intern(std::string(kOtherName));
}

std::optional<uint32_t> Names::Find(const std::string& name) const {
  return FindIndex(index_, name);
}

uint32_t Names::Intern(const std::string& name) {
  const auto [entry, added] = index_.try_emplace(name, list_.size());
  if (added) {
    list_.Append(name);
    bytes_ += kNameBytes + 2 * name.size();
  }
  return entry->second;
}

Rows::Rows() {
  AddTemplate(std::make_shared<TemplateRow>(TemplateRow{.id = kSkippedTemplate}));
  AddTemplate(std::make_shared<TemplateRow>(TemplateRow{
      .id = kOverflowTemplate, .text = "(overflow: new templates past the memory budget)"}));
}

std::optional<uint32_t> Rows::FindTemplate(uint64_t id) const {
  return FindIndex(template_index_, id);
}

KnownTemplate Rows::Know(uint64_t id) const {
  const std::optional<uint32_t> index = FindTemplate(id);
  return index ? known_[*index] : KnownTemplate();
}

uint32_t Rows::AddTemplate(std::shared_ptr<const TemplateRow> row) {
  const uint32_t index = templates_.size();
  template_index_[row->id] = index;
  text_bytes_ += row->text.size();
  sample_bytes_ += SampleBytes(row->samples);
  if (row->service >= templates_from_.size()) templates_from_.resize(row->service + 1);
  ++templates_from_[row->service];
  coded_series_.push_back(0);
  known_.push_back(KnownOf(row->samples));
  templates_.Append(std::move(row));
  template_set_ = 0;
  return index;
}

void Rows::ReplaceTemplate(uint32_t index, std::shared_ptr<const TemplateRow> row) {
  const TemplateRow& old = *templates_[index];
  text_bytes_ += row->text.size() - old.text.size();
  sample_bytes_ += SampleBytes(row->samples) - SampleBytes(old.samples);
  if (row->text != old.text) template_set_ = 0;
  known_[index] = KnownOf(row->samples);
  templates_.Set(index, std::move(row));
}

std::optional<uint32_t> Rows::FindSeries(const Series& series) const {
  return FindIndex(series_index_, series);
}

uint32_t Rows::InternSeries(const Series& series) {
  const auto [entry, added] = series_index_.try_emplace(series, series_.size());
  if (added) {
    series_.Append(series);
    coded_series_[series.templ] += series.code != 0;
  }
  return entry->second;
}

size_t Rows::TemplatesFrom(uint32_t service) const {
  return service < templates_from_.size() ? templates_from_[service] : 0;
}

size_t Rows::bytes() const {
  return templates_.size() * kTemplateBytes + text_bytes_ + sample_bytes_ +
         series_.size() * kSeriesBytes + services.bytes() + releases.bytes() + codes.bytes();
}

void Rows::ShareInto(TableSnapshot& snapshot) {
  static std::atomic<uint64_t> last_template_set = 0;
  if (template_set_ == 0) template_set_ = ++last_template_set;
  snapshot.templates = templates_.Share();
  snapshot.series = series_.Share();
  snapshot.services = services.Share();
  snapshot.releases = releases.Share();
  snapshot.codes = codes.Share();
  snapshot.template_set = template_set_;
}

}  // namespace errsift
