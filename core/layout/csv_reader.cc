#include "core/layout/csv_reader.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "core/base/text.h"
#include "core/layout/quoted.h"

namespace errsift {
namespace {

constexpr std::string_view kCsvDelimiters = ",\t;|";
constexpr size_t kMostColumns = 512;
constexpr size_t kLongestColumnName = 64;
constexpr size_t kMostTitleLines = 20;
constexpr int kMostDatedTitles = 2;

bool HoldsClockTime(std::string_view text) {
  const auto is_time = [](char before, char colon) {
    return scan::IsDigit(before) && colon == ':';
  };
  return std::ranges::adjacent_find(text, is_time) != text.end();
}

// Splits the row at `p` into cells that keep their quotes. Returns the newline that ends it.
const char* SplitCells(const char* p, const char* limit, char delimiter,
                       std::vector<std::string_view>& cells, bool& open_quote) {
  cells.clear();
  open_quote = false;
  for (;; ++p) {
    const char* const start = p = scan::SkipSpaces(p);
    if (*p == '"') {
      const size_t size = FindClosingQuote({p + 1, limit}, '"');
      const bool closed = size != std::string_view::npos;
      open_quote |= !closed;
      const char* after = closed ? scan::SkipSpaces(p + size + 2) : nullptr;
      if (after != nullptr && (*after == delimiter || *after == '\n')) p = after;
    }
    p = scan::FindAny(p, delimiter);
    if (cells.size() <= kMostColumns) {
      cells.emplace_back(start, p);
    } else {
      cells.back() = {cells.back().data(), p};
    }
    if (*p == '\n') return p;
  }
}

std::string_view WithoutQuotes(std::string_view cell) {
  cell = scan::TrimRight(cell);
  if (cell.size() < 2 || cell.front() != '"' || cell.back() != '"') return cell;
  return scan::Trim(cell.substr(1, cell.size() - 2));
}

std::string_view UnquoteCell(std::string_view written, std::string& buffer) {
  const std::string_view cell = WithoutQuotes(written);
  if (cell.data() == written.data() || !cell.contains('"')) return cell;
  buffer.resize(std::max(buffer.size(), cell.size() + 2 * kPadding));
  const char* const end = UnescapeSimply(cell, '"', buffer.data());
  return end == nullptr ? cell : std::string_view(buffer.data(), end);
}

// A name that is safe to print and to join into a spec. `cell` needs no padding.
std::string ColumnName(std::string_view cell) {
  std::string name(WithoutQuotes(cell).substr(0, kLongestColumnName));
  for (char& c : name) {
    if (!scan::IsNameByte(c) && !std::string_view(" @$()").contains(c)) c = '_';
  }
  return name;
}

}  // namespace

std::optional<CsvColumns> CsvColumns::Detect(const Lines& lines, const FieldNames& known,
                                             bool expected) {
  std::vector<std::string_view> cells;
  int dated_lines = 0;
  for (size_t line = 0; line < std::min(lines.size(), kMostTitleLines); ++line) {
    const std::string_view text = lines[line];
    // A title may have a date, but after several such lines this is a log that quotes a table.
    dated_lines += HoldsClockTime(text);
    if (dated_lines > kMostDatedTitles && !expected) break;
    if (text.empty() || text[0] == '{' || text[0] == '[' || scan::IsDigit(text[0]) ||
        text.contains('=') || text.contains(": ") || text.starts_with("  ")) {
      continue;
    }
    for (const char delimiter : kCsvDelimiters) {
      if (!text.contains(delimiter) && !(expected && delimiter == '|')) continue;
      bool open_quote = false;
      SplitCells(text.data(), lines.start(line + 1), delimiter, cells, open_quote);
      if (cells.size() > kMostColumns) continue;
      CsvColumns columns{delimiter};
      uint32_t roles = 0;
      for (const std::string_view cell : cells) {
        const FieldRole role = known.Find(columns.names.emplace_back(ColumnName(cell))).role;
        if (role != FieldRole::kOther) roles |= 1U << static_cast<int>(role);
      }
      // Rows hold words such as "error" too, but a header holds no time.
      const auto holds_value = [](std::string_view cell) {
        return cell.size() > 2 * kLongestColumnName ||
               std::ranges::count_if(cell, scan::IsDigit) >= 6;
      };
      const auto has = [&](FieldRole role) { return (roles >> static_cast<int>(role) & 1) != 0; };
      const bool telling =
          std::popcount(roles) >= 2 &&
          (has(FieldRole::kMessage) || has(FieldRole::kTime) || has(FieldRole::kLevel));
      // One known name is little proof, so the next row must agree.
      const bool leads = line == 0 && has(FieldRole::kMessage) && lines.size() > 1 &&
                         !text.contains(", ") && lines[1].contains(delimiter);
      if ((telling || leads || (expected && roles != 0)) &&
          std::ranges::none_of(cells, holds_value)) {
        return columns;
      }
    }
  }
  return std::nullopt;
}

std::optional<CsvColumns> CsvColumns::FromSpec(std::string_view spec) {
  const bool tabs = spec.starts_with("tsv(");
  if (!(tabs || spec.starts_with("csv(")) || !spec.ends_with(')')) return std::nullopt;
  const std::string_view list = spec.substr(4, spec.size() - 5);
  const size_t first = list.find_first_of(kCsvDelimiters);
  const char separator = first == std::string_view::npos ? ',' : list[first];
  CsvColumns columns{tabs ? '\t' : separator};
  for (const absl::string_view name : absl::StrSplit(ToAbsl(list), separator)) {
    if (columns.names.size() == kMostColumns) return std::nullopt;
    columns.names.push_back(ColumnName(ToStd(name)));
  }
  return columns;
}

std::string CsvColumns::ToSpec() const {
  const bool tabs = delimiter == '\t';
  return (tabs ? "tsv(" : "csv(") + absl::StrJoin(names, std::string(1, tabs ? ',' : delimiter)) +
         ")";
}

CsvReader::CsvReader(std::shared_ptr<const LayoutDefinitions> definitions,
                     std::optional<CsvColumns> columns, bool day_first)
    : definitions_(std::move(definitions)),
      has_columns_(columns.has_value()),
      headers_(definitions_, day_first, true),
      other_lines_(definitions_, TextReader::Mode::kHeadless, day_first) {
  SetColumns(std::move(columns).value_or(CsvColumns()));
}

void CsvReader::SetColumns(CsvColumns columns) {
  columns_ = std::move(columns);
  fields_.clear();
  for (const std::string& name : columns_.names)
    fields_.push_back(definitions_->fields().Find(name));
  unquoted_.resize(fields_.size());
}

void CsvReader::SetOptions(const ReadOptions& options) {
  times().SetContext(options.zone, options.now_ms);
  other_lines_.SetOptions(options);
  if (!has_columns_) SetColumns({});
}

size_t CsvReader::SplitRow(const Lines& lines, size_t line) {
  const char* end =
      SplitCells(lines.start(line), lines.limit(), columns_.delimiter, cells_, open_quote_);
  while (lines.start(line) <= end) ++line;
  return line;
}

bool CsvReader::IsHeaderRow() const {
  // A look at one byte spares nearly every row the comparison.
  if (cells_.size() != columns_.names.size()) return false;
  const std::string& name = columns_.names[0];
  if (!name.empty() && scan::IsAlnum(name[0]) && !cells_[0].substr(0, 3).contains(name[0])) {
    return false;
  }
  return std::ranges::equal(cells_, columns_.names, {}, ColumnName);
}

// The line of the header row, if titles stand above it; else 0.
size_t CsvReader::TitleEnd(const Lines& lines) {
  for (size_t line = 0; line < std::min(lines.size(), kMostTitleLines);) {
    const size_t next = SplitRow(lines, line);
    if (IsHeaderRow()) return line;
    const auto filled = std::ranges::count_if(cells_, [](auto cell) { return !cell.empty(); });
    if (cells_.size() >= fields_.size() && 2 * static_cast<size_t>(filled) > fields_.size()) break;
    line = next;
  }
  return 0;
}

void CsvReader::ReadLines(const Lines& lines, RecordSink sink) {
  if (fields_.empty()) {
    std::optional<CsvColumns> columns = CsvColumns::Detect(lines, definitions_->fields(), true);
    if (!columns) return other_lines_.ReadLines(lines, sink);
    SetColumns(*std::move(columns));
  }
  for (size_t line = TitleEnd(lines), next = 0; line < lines.size(); line = next) {
    next = SplitRow(lines, line);
    const auto is_empty = [](std::string_view cell) {
      return scan::Trim(cell).empty() || cell == "\"\"";
    };
    if (std::ranges::all_of(cells_, is_empty) || IsHeaderRow()) continue;
    if (cells_.size() == 1 && fields_.size() > 1) {
      other_lines_.ReadAsOne(lines.Slice(line, next), sink);
    } else {
      EmitRow(lines.Join(line, next), sink);
    }
  }
}

void CsvReader::ReadAsOne(const Lines& lines, RecordSink sink) {
  if (SplitRow(lines, 0) == lines.size() && cells_.size() == fields_.size()) {
    EmitRow(lines.Join(0, lines.size()), sink);
  } else {
    other_lines_.ReadAsOne(lines, sink);
  }
}

void CsvReader::EmitRow(std::string_view raw, RecordSink sink) {
  while (cells_.size() > fields_.size() && cells_.back().empty()) cells_.pop_back();
  if (cells_.size() > fields_.size()) {  // the last field has delimiters and no quotes
    std::string_view& last = cells_[fields_.size() - 1];
    last = {last.data(), cells_.back().data() + cells_.back().size()};
    cells_.resize(fields_.size());
  }
  FieldCollector& collector = headers_.tools().fields;
  collector.Start(raw);
  for (size_t i = 0; i < cells_.size(); ++i) {
    if (fields_[i].role != FieldRole::kOther) {
      collector.Offer(fields_[i], UnquoteCell(cells_[i], unquoted_[i]));
    }
  }
  rest_.clear();
  for (size_t i = 0; i < cells_.size() && !collector.HasText(); ++i) {
    if (fields_[i].role != FieldRole::kOther) continue;
    rest_.append(UnquoteCell(cells_[i], unquoted_[i])).append(" ");
  }
  const std::string_view rest = scan::Trim(rest_);
  collector.Finish(rest.empty() ? raw : rest, head_);
  headers_.ReadCarriedField(head_);
  Deliver(head_, head_.record.message, raw, sink);
}

void CsvReader::ForEachBorder(const Lines& lines, Search search, BorderSink sink) {
  if (!search.aligned) {  // inside a field, only a row of the right width can be told
    for (size_t line = 1; line < lines.size(); ++line) {
      SplitRow(lines.Slice(line, line + 1), 0);
      if (cells_.size() >= fields_.size() && !sink(line)) return;
    }
    return;
  }
  const size_t header = TitleEnd(lines);
  for (size_t line = header; line < lines.size();) {
    line = SplitRow(lines, line);
    if (open_quote_ && !search.is_whole) return;
    // A chunk that started here would take these lines for titles.
    if (TitleEnd(lines.Slice(line, lines.size())) == 0 && !sink(line)) return;
  }
}

}  // namespace errsift
