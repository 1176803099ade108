#include "core/table/collector.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <utility>

#include "absl/hash/hash.h"
#include "core/base/text.h"
#include "core/table/columns.h"

namespace errsift {
namespace {

constexpr size_t kMaxNameBytes = 128;
// A batch holds fewer than 2^25 records, so its order fits above a record's place in it.
constexpr int kPlaceBits = 25;
constexpr int kLotBits = 40;
// Half a card number or address is not recognised, so the end of a cut text goes after redaction.
constexpr size_t kCutMargin = 256;
// Growing to this size step by step would slow a small batch.
constexpr size_t kUsualCounts = 100;

uint64_t Mix(uint64_t a, uint64_t b) {
  const __uint128_t product = __uint128_t{a ^ 0x9e3779b97f4a7c15} * (b ^ 0xd1b54a32d192ed03);
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

uint64_t HashName(std::string_view name, uint64_t seed) {
  return name.empty() ? seed * 3 + 1 : XXH3_64bits_withSeed(name.data(), name.size(), seed);
}

std::string CleanName(std::string_view name) { return RepairUtf8(CutUtf8(name, kMaxNameBytes)); }

// The keys are hashes already.
struct AsHash {
  size_t operator()(uint64_t key) const { return key; }
};

}  // namespace

class Collector::State {
 public:
  State(const Rules& rules, CollectorOptions options)
      : rules_(rules),
        options_(std::move(options)),
        hour_(static_cast<uint64_t>(options_.now_ms / kHourMs) << kLotBits),
        seed_(absl::Hash<const void*>()(this)) {
    cells_.reserve(kUsualCounts);
    templates_.reserve(kUsualCounts);
    series_.reserve(kUsualCounts);
    known_.reserve(kUsualCounts);
    details_.reserve(kUsualCounts);
  }

  void AllowSamples(size_t bytes) { allowance_ += bytes; }
  size_t unused_allowance() const { return allowance_ - sample_bytes_; }

  void Begin(Extractor& extractor, const RecordDefaults& defaults) {
    EndStretch();
    extractor_ = &extractor;
    defaults_ = defaults;
    order_ = defaults.order << kPlaceBits;
  }

  void Add(const Record& record) {
    const int64_t time_ms = IsValidTime(record.time_ms) ? record.time_ms : defaults_.time_ms;
    const std::string_view service = record.service.empty() ? defaults_.service : record.service;
    const std::string_view release = record.release.empty() ? defaults_.release : record.release;
    const bool counted = IsCounted(record.level, options_.min_level);
    const Extraction extraction =
        counted ? extractor_->Extract(record.message) : Extraction{kSkippedTemplate};
    ++(counted ? counts_.accepted : counts_.skipped);
    counts_.cut += record.cut;
    ++order_;

    // Like a template's id, 64 well-mixed bits stand for the whole key.
    const uint64_t names = HashName(service, HashName(release, HashName(extraction.code, seed_)));
    const uint64_t minute = static_cast<uint64_t>(time_ms - kFirstTimeMs) / kMinuteMs;
    const uint64_t key =
        Mix(Mix(extraction.id, names), minute << 3 | static_cast<uint64_t>(record.level));
    auto found = cells_.find(key);
    if (found == cells_.end()) [[unlikely]] {
      found =
          OpenCell(key, extraction, {0, Name(service), Name(release), 0, record.level}, time_ms);
    }
    OpenCount& cell = found->second;
    ++cell.count;
    cell.first_ms = std::min(cell.first_ms, time_ms);
    cell.last_ms = std::max(cell.last_ms, time_ms);
    if (!counted) return;

    const KnownTemplate& known = known_[cell.templ];
    const SampleRank rank{time_ms, order_};
    const uint64_t draw = hour_ | Mix(order_, time_ms) >> (64 - kLotBits);
    if (rank < known.first || draw > known.draw_to_beat || time_ms - kMinuteMs >= known.latest_ms)
        [[unlikely]] {
      Offer(cell.templ, record, rank, draw, service, release);
    }
  }

  void Refuse() { ++counts_.refused; }
  CollectedCounts counts() const { return counts_; }
  size_t bytes() const { return bytes_; }

  void Finish(store::v1::Delta& delta) {
    std::vector<SeriesCount> rows;
    rows.reserve(cells_.size());
    for (const auto& [key, cell] : cells_) {
      rows.push_back({cell.series, cell.first_ms, cell.last_ms, cell.count});
    }
    std::sort(rows.begin(), rows.end(), [](const SeriesCount& a, const SeriesCount& b) {
      return a.first_ms != b.first_ms ? a.first_ms < b.first_ms : a.series < b.series;
    });
    WriteCounts(rows, *delta_.mutable_counts());
    for (size_t i = 0; i < details_.size(); ++i) WriteDetail(i);
    EndStretch();
    delta_.set_rules(rules_.fingerprint());
    delta = std::move(delta_);
  }

 private:
  struct OpenCount {
    uint32_t series;
    uint32_t templ;
    int64_t first_ms;
    int64_t last_ms;
    uint64_t count;
  };
  using Cells = absl::flat_hash_map<uint64_t, OpenCount, AsHash>;

  struct Detail {
    std::string text;  // of a template that the table lacks
    Samples samples;   // not yet redacted
  };

  void EndStretch() {
    delta_.set_cut(delta_.cut() + counts_.cut);
    delta_.set_refused(delta_.refused() + counts_.refused);
    counts_ = {};
  }

  std::string SafeName(std::string_view name) const {
    if (name.empty()) return {};
    return CleanName(rules_.RedactName(CutUtf8(name, kMaxNameBytes + kCutMargin)));
  }

  uint32_t Name(std::string_view name) {
    const auto [entry, added] = names_.try_emplace(ToAbsl(name), delta_.names_size());
    if (added) {
      delta_.add_names(SafeName(name));
      bytes_ += 128 + 2 * name.size();
    }
    return entry->second;
  }

  [[gnu::noinline]] Cells::iterator OpenCell(uint64_t key, const Extraction& extraction,
                                             Series series, int64_t time_ms) {
    const auto [templ, new_template] = templates_.try_emplace(extraction.id, known_.size());
    if (new_template) OpenTemplate(extraction);
    series.templ = templ->second;
    series.code = Name(extraction.code);
    const auto [place, new_series] = series_.try_emplace(series, series_.size());
    if (new_series) AppendSeries(series, *delta_.mutable_series());
    bytes_ += new_series ? 192 : 96;
    return cells_.try_emplace(key, OpenCount{place->second, series.templ, time_ms, time_ms, 0})
        .first;
  }

  void OpenTemplate(const Extraction& extraction) {
    KnownTemplate known = options_.know ? options_.know(extraction.id) : KnownTemplate();
    known.known |= extraction.id == kSkippedTemplate;
    if (options_.first_samples_only) WantFirstOnly(known);
    known_.push_back(known);
    details_.push_back({known.known ? "" : RepairUtf8(extraction.text)});
    delta_.add_template_ids(extraction.id);
    bytes_ += 160 + details_.back().text.size();
  }

  static void WantFirstOnly(KnownTemplate& known) {
    known.draw_to_beat = std::numeric_limits<uint64_t>::max();
    known.latest_ms = kLastTimeMs;
  }

  // A new template's first record is free.
  static size_t CostOf(const Samples& samples, size_t free_samples) {
    size_t cost = 0;
    for (size_t i = free_samples; i < samples.size(); ++i) {
      cost += samples[i]->text().size() + kMaxNameBytes;
    }
    return cost;
  }

  [[gnu::noinline]] void Offer(uint32_t templ, const Record& record, SampleRank rank, uint64_t draw,
                               std::string_view service, std::string_view release) {
    KnownTemplate& known = known_[templ];
    Samples& samples = details_[templ].samples;
    const std::string_view text = CutUtf8(record.message, kMaxSampleBytes + kCutMargin);
    // The allowance's second half is for first and latest records, which replace their forerunners.
    const bool scarce = options_.first_samples_only || sample_bytes_ >= allowance_ / 2;
    const bool is_first = rank < known.first;
    if (scarce && !is_first && rank.time_ms - kMinuteMs < known.latest_ms) {
      known.draw_to_beat = std::numeric_limits<uint64_t>::max();
      return;
    }
    const size_t free_samples = !known.known || options_.first_samples_only ? 1 : 0;
    const bool free = is_first && free_samples > 0;
    if (!free && text.size() + kMaxNameBytes > allowance_ - sample_bytes_) {
      // Asking again for every record would slow the rest of the batch.
      WantFirstOnly(known);
      return;
    }

    auto sample = std::make_shared<store::v1::Sample>();
    sample->set_time_ms(rank.time_ms);
    sample->set_order(rank.order);
    sample->set_draw(draw);
    sample->set_level(static_cast<uint32_t>(record.level));
    sample->set_text(text.data(), text.size());
    sample->set_cut(record.cut || text.size() < record.message.size());
    if (!service.empty()) sample->set_service(SafeName(service));
    if (!release.empty()) sample->set_release(SafeName(release));
    if (!record.trace_id.empty()) sample->set_trace_id(CleanName(record.trace_id));

    bytes_ -= SampleBytes(samples);
    sample_bytes_ -= CostOf(samples, free_samples);
    if (free && !samples.empty()) {
      const size_t left = allowance_ - sample_bytes_;
      if (scarce || CostOf(samples, 0) > left) samples.erase(samples.begin());
    } else if (scarce && !is_first && samples.size() > free_samples) {
      samples.pop_back();
    }
    samples.push_back(std::move(sample));
    KeepSamples(samples, kDrawnSamples);
    sample_bytes_ += CostOf(samples, free_samples);
    bytes_ += SampleBytes(samples);
    known.first = std::min(known.first, rank);
    known.latest_ms = std::max(known.latest_ms, rank.time_ms);
    known.draw_to_beat = std::max(known.draw_to_beat, DrawToBeat(samples));
  }

  void WriteDetail(uint32_t templ) {
    if (known_[templ].known && details_[templ].samples.empty()) return;
    Detail detail = std::move(details_[templ]);
    store::v1::Template& out = *delta_.add_templates();
    out.set_index(templ);
    if (!known_[templ].known) out.set_text(std::move(detail.text));
    for (const auto& sample : detail.samples) {
      store::v1::Sample& kept = *out.add_samples() = *sample;
      std::string text = RepairUtf8(rules_.Redact(sample->text()));
      const size_t safe = text.size() - (sample->cut() ? std::min(kCutMargin, text.size()) : 0);
      const size_t size = CutUtf8(text, std::min(safe, kMaxSampleBytes)).size();
      if (size < text.size()) kept.set_cut(true);
      text.resize(size);
      kept.set_text(std::move(text));
    }
  }

  const Rules& rules_;
  const CollectorOptions options_;
  const uint64_t hour_;
  const uint64_t seed_;  // differs between runs, so that no input can aim for a collision
  Extractor* extractor_ = nullptr;
  RecordDefaults defaults_;
  uint64_t order_ = 0;

  Cells cells_;
  absl::flat_hash_map<uint64_t, uint32_t> templates_;
  absl::flat_hash_map<std::string, uint32_t> names_;
  absl::flat_hash_map<Series, uint32_t> series_;
  std::vector<KnownTemplate> known_;  // by template
  std::vector<Detail> details_;       // by template
  store::v1::Delta delta_;
  CollectedCounts counts_;
  size_t bytes_ = 0;
  size_t allowance_ = 0;
  size_t sample_bytes_ = 0;  // how much of the allowance is used
};

Collector::Collector(const Rules& rules, CollectorOptions options)
    : state_(std::make_unique<State>(rules, std::move(options))) {}
Collector::~Collector() = default;

void Collector::AllowSamples(size_t bytes) { state_->AllowSamples(bytes); }
size_t Collector::unused_allowance() const { return state_->unused_allowance(); }
void Collector::Begin(Extractor& extractor, const RecordDefaults& defaults) {
  state_->Begin(extractor, defaults);
}
void Collector::Add(const Record& record) { state_->Add(record); }
void Collector::Refuse() { state_->Refuse(); }
CollectedCounts Collector::counts() const { return state_->counts(); }
size_t Collector::bytes() const { return state_->bytes(); }
void Collector::Finish(store::v1::Delta& delta) { state_->Finish(delta); }

}  // namespace errsift
