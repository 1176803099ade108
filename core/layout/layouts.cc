#include "core/layout/layouts.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/layout/csv_reader.h"
#include "core/layout/json_array.h"
#include "core/layout/wrapped_reader.h"

namespace errsift {
namespace {

using Definitions = std::shared_ptr<const LayoutDefinitions>;

constexpr std::string_view kDayFirst = "day-first";
constexpr std::string_view kMonthFirst = "month-first";
constexpr std::array<std::string_view, 7> kCodedLayouts = {"auto", "json", "logfmt", "csv",
                                                           "tsv",  "text", "plain"};
constexpr size_t kMostWrappers = 3;
constexpr size_t kDetectLines = 400;

// "day-first+cri+log4j": an order of dates, wrappers, and a layout. Each may be absent.
struct LayoutSpec {
  static LayoutSpec Parse(std::string_view text) {
    LayoutSpec spec;
    while (!text.empty()) {
      const std::string_view part = text.substr(0, text.find('+'));
      const auto* wrapper = std::ranges::find(kWrapperNames, part);
      if (part == kDayFirst || part == kMonthFirst) {
        spec.order = part;
      } else if (wrapper != kWrapperNames.end() && spec.wrappers.size() < kMostWrappers) {
        spec.wrappers.push_back(static_cast<Wrapper>(wrapper - kWrapperNames.begin()));
      } else {
        break;
      }
      text.remove_prefix(std::min(part.size() + 1, text.size()));
    }
    if (text != "auto") spec.layout = text;
    return spec;
  }

  std::string ToString() const {
    std::string text = order.empty() ? "" : std::string(order) + "+";
    for (const Wrapper wrapper : wrappers) {
      text.append(kWrapperNames.at(static_cast<size_t>(wrapper))).append("+");
    }
    return text + layout;
  }

  bool is_table() const { return layout == "csv" || layout == "tsv"; }

  std::string_view order;
  std::vector<Wrapper> wrappers;
  std::string layout;
};

// The spec names the order only if it had to be chosen, so that the choice shows.
void NoteDateOrder(const TimeReader& times, LayoutSpec& spec) {
  if (!spec.order.empty()) return;
  if (times.saw_day_first() && !times.saw_month_first()) {
    spec.order = kDayFirst;
  } else if (times.saw_either_order() && !times.saw_month_first()) {
    spec.order = kMonthFirst;
  }
}

// The layout that most records have.
void DetectTextLayout(const Definitions& definitions, const Lines& lines, LayoutSpec& spec) {
  constexpr size_t kMostHeadlessPerHeader = 8;
  TextReader reader(definitions, TextReader::Mode::kHeadless, false);
  std::vector<std::pair<std::string_view, size_t>> votes;
  size_t headers = 0;
  size_t headless = 0;
  size_t payloads = 0;  // JSON objects with no level or time
  reader.ReadLines(lines, [&](const Record& record) {
    const LayoutTraits* layout = reader.head().layout;
    if (layout == nullptr) {
      headless += headers + payloads > 0;
    } else if (layout->name == "json" && record.level == Level::kNone &&
               record.time_ms == kNoTime) {
      ++payloads;
    } else {
      ++headers;
      auto vote =
          std::ranges::find_if(votes, [&](auto& pair) { return pair.first == layout->name; });
      if (vote == votes.end()) vote = votes.emplace(vote, layout->name, 0);
      ++vote->second;
    }
  });
  NoteDateOrder(reader.times(), spec);
  if (!spec.layout.empty()) return;
  if (payloads > kMostHeadlessPerHeader * headers && payloads >= headless) {
    spec.layout = "json";
  } else if (headers > 0 && headless <= kMostHeadlessPerHeader * headers &&
             lines.size() <= kMostLooseLines * headers) {
    spec.layout = std::ranges::max(votes, {}, [](auto& pair) { return pair.second; }).first;
  } else {
    spec.layout = kHeadlessLayout;
  }
}

absl::Status UnknownLayout(const LayoutDefinitions& definitions, std::string_view spec) {
  std::string message = absl::StrCat(
      "unknown layout \"", absl::CHexEscape(ToAbsl(spec.substr(0, 80))), "\"; the layouts are");
  const auto list = [&](std::string_view name) { message.append(" ").append(name).append(","); };
  for (const auto& layout : definitions.text_layouts()) list(layout.traits.name);
  std::ranges::for_each(kCodedLayouts, list);
  message += " and these can precede one with a +:";
  std::ranges::for_each(kWrapperNames, list);
  list(kDayFirst);
  return absl::InvalidArgumentError(message.append(" ").append(kMonthFirst));
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Layouts>> Layouts::Create(const ConfigNode& section) {
  std::vector<std::string_view> reserved = {kDayFirst, kMonthFirst};
  reserved.append_range(kCodedLayouts);
  reserved.append_range(kWrapperNames);
  ASSIGN_OR_RETURN(Definitions definitions, LayoutDefinitions::Create(section, reserved));
  return std::make_shared<const Layouts>(std::move(definitions));
}

std::string Layouts::Detect(std::string_view head, std::string_view chosen) const {
  LayoutSpec spec = LayoutSpec::Parse(chosen);
  if (head.size() > kDetectBytes) {
    const size_t last = head.rfind('\n', kDetectBytes);
    head = head.substr(0, last == std::string_view::npos ? kDetectBytes : last);
  }
  if (spec.layout.empty() && spec.wrappers.empty() && StartsJsonArray(head)) spec.layout = "json";
  LineSplitter splitter;
  Lines lines = splitter.SplitCopy(head);
  lines = lines.Slice(0, std::min(lines.size(), kDetectLines));

  if (spec.wrappers.empty() && (spec.layout.empty() || spec.is_table())) {
    if (auto columns = CsvColumns::Detect(lines, definitions_->fields(), spec.is_table())) {
      spec.layout = columns->ToSpec();
      CsvReader reader(definitions_, std::move(columns), false);
      reader.ReadLines(lines, [](const Record&) {});
      NoteDateOrder(reader.times(), spec);
      return spec.ToString();
    }
  }
  std::deque<Unwrapper> layers;
  if (!spec.wrappers.empty()) {
    lines = layers.emplace_back(spec.wrappers).Unwrap(lines);
  } else if (spec.layout.empty()) {
    while (spec.wrappers.size() < kMostWrappers) {
      const std::optional<Wrapper> wrapper = Unwrapper::Detect(lines);
      if (!wrapper || std::ranges::count(spec.wrappers, *wrapper) > 0) break;
      spec.wrappers.push_back(*wrapper);
      lines = layers.emplace_back(std::vector{*wrapper}).Unwrap(lines);
    }
  }
  if (spec.layout != "plain") DetectTextLayout(definitions_, lines, spec);
  return spec.ToString();
}

absl::StatusOr<std::unique_ptr<RecordReader>> Layouts::Open(std::string_view text) const {
  using Mode = TextReader::Mode;
  LayoutSpec spec = LayoutSpec::Parse(text);
  const bool day_first = spec.order == kDayFirst;
  std::optional<CsvColumns> columns = CsvColumns::FromSpec(spec.layout);
  if ((columns || spec.is_table()) && spec.wrappers.empty()) {
    return std::make_unique<CsvReader>(definitions_, std::move(columns), day_first);
  }

  Mode mode = Mode::kHeaders;
  if (spec.layout == "plain") {
    mode = Mode::kPlain;
  } else if (spec.layout == kHeadlessLayout) {
    mode = Mode::kHeadless;
  } else if (spec.layout == "json" || spec.layout == "logfmt") {
    mode = Mode::kJson;
  } else if (!spec.layout.empty() && definitions_->Find(spec.layout) == nullptr) {
    return UnknownLayout(*definitions_, text);
  }
  auto reader = std::make_unique<TextReader>(definitions_, mode, day_first);
  if (!spec.wrappers.empty()) {
    return std::make_unique<WrappedReader>(std::move(spec.wrappers), std::move(reader));
  }
  reader->set_reads_arrays(spec.layout == "json");
  return reader;
}

}  // namespace errsift
