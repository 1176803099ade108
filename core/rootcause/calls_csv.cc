#include "core/rootcause/calls_csv.h"

#include <csv.h>

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "core/base/status.h"
#include "core/base/text.h"

namespace errsift {
namespace {

enum CsvColumn : uint8_t { kTime, kCaller, kCallee, kRequests, kErrors, kLatency, kBusiness };
constexpr std::array<const char*, 7> kColumnNames = {"time",   "caller",     "callee",  "requests",
                                                     "errors", "latency_ms", "business"};
// Title rows may come first, but the header lies within this many bytes.
constexpr size_t kHeaderBytes = size_t{64} << 10;

using CsvRow = std::vector<std::string>;

// Splits text into rows with libcsv. The sink gets each row that is not blank, and its last line.
class CsvSplitter {
 public:
  using Sink = absl::FunctionRef<absl::Status(const CsvRow&, size_t line)>;

  CsvSplitter(char separator, Sink sink) : sink_(sink) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, separator);
    csv_set_blk_size(&parser_, size_t{64} << 10);
    csv_set_space_func(&parser_, [](unsigned char c) -> int { return c == ' '; });
  }
  CsvSplitter(const CsvSplitter&) = delete;
  CsvSplitter& operator=(const CsvSplitter&) = delete;
  ~CsvSplitter() { csv_free(&parser_); }

  absl::Status Split(std::string_view text) {
    while (!text.empty() && status_.ok()) {
      size_t length = std::min(text.find_first_of("\r\n"), text.size() - 1) + 1;
      if (text.substr(length - 1).starts_with("\r\n")) ++length;
      ++line_;
      if (csv_parse(&parser_, text.data(), length, OnCell, OnRow, this) != length) {
        return absl::ResourceExhaustedError(csv_strerror(csv_error(&parser_)));
      }
      text.remove_prefix(length);
    }
    csv_fini(&parser_, OnCell, OnRow, this);
    return status_;
  }

  size_t line() const { return line_; }

 private:
  static void OnCell(void* text, size_t size, void* self) {
    const absl::string_view cell(static_cast<const char*>(text), size);
    static_cast<CsvSplitter*>(self)->row_.emplace_back(absl::StripAsciiWhitespace(cell));
  }

  static void OnRow(int /*terminator*/, void* self) {
    auto& splitter = *static_cast<CsvSplitter*>(self);
    if (splitter.status_.ok() && !std::ranges::all_of(splitter.row_, &std::string::empty)) {
      splitter.status_ = splitter.sink_(splitter.row_, splitter.line_);
    }
    splitter.row_.clear();
  }

  Sink sink_;
  csv_parser parser_ = {};
  CsvRow row_;
  size_t line_ = 0;
  absl::Status status_;
};

std::string LettersOf(std::string_view name) {
  std::string letters;
  for (const char c : name) {
    if (absl::ascii_isalnum(c)) letters.push_back(absl::ascii_tolower(c));
  }
  return letters;
}

struct CsvHeader {
  char separator = ',';
  size_t line = 0;
  CsvRow cells;
  std::array<std::optional<size_t>, kColumnNames.size()> places;

  // Empty if the table lacks the column.
  const std::string& Cell(const CsvRow& row, CsvColumn column) const {
    static const auto* const none = new std::string;
    const std::optional<size_t>& place = places[column];
    return place && *place < row.size() ? row[*place] : *none;
  }
};

absl::Status PlaceColumns(CsvHeader& header) {
  for (size_t place = 0; place < header.cells.size(); ++place) {
    const std::string name = LettersOf(header.cells[place]);
    const auto known =
        std::ranges::find(kColumnNames, name == "timestamp" ? "time" : name, LettersOf);
    if (known != kColumnNames.end()) {
      std::optional<size_t>& found = header.places[known - kColumnNames.begin()];
      if (found) return absl::InvalidArgumentError(absl::StrCat("two columns are named ", *known));
      found = place;
    }
  }
  for (const CsvColumn column : {kTime, kCaller, kCallee, kRequests}) {
    if (!header.places[column]) {
      return absl::InvalidArgumentError(absl::StrCat("no column is named ", kColumnNames[column]));
    }
  }
  // Ignoring a misnamed column would hide the very fault that is being looked for.
  for (const CsvColumn column : {kErrors, kLatency}) {
    const std::string stem = column == kErrors ? "err" : "latency";
    for (const std::string& cell : header.cells) {
      if (header.places[column] || !LettersOf(cell).starts_with(stem)) continue;
      return absl::InvalidArgumentError(absl::StrCat("rename the column ", LettersOf(cell), " to ",
                                                     kColumnNames[column],
                                                     " if that is what it holds"));
    }
  }
  return absl::OkStatus();
}

// The first row that names a callee column, under whichever separator gives one.
std::optional<CsvHeader> FindHeader(std::string_view text) {
  for (const char separator : {',', ';', '\t', '|'}) {
    std::optional<CsvHeader> header;
    const auto look = [&](const CsvRow& row, size_t line) {
      if (!std::ranges::contains(row, "callee", LettersOf)) return absl::OkStatus();
      header = {separator, line, row};
      return absl::CancelledError();
    };
    CsvSplitter(separator, look).Split(text.substr(0, kHeaderBytes)).IgnoreError();
    if (header) return header;
  }
  return std::nullopt;
}

// True for "12,5" and "0,125", but not for "1,250", whose comma may group thousands.
bool HasDecimalComma(const std::string& number) {
  const size_t comma = number.find(',');
  return comma != std::string::npos && number.find_first_of(",.", comma + 1) == std::string::npos &&
         (number.size() - comma != 4 || comma > 3 || number[0] == '0');
}

absl::Status BadCell(CsvColumn column, const std::string& cell, const char* wanted) {
  return absl::InvalidArgumentError(absl::StrCat(
      kColumnNames[column], " is \"", absl::Utf8SafeCHexEscape(RepairUtf8(CutUtf8(cell, 60))),
      "\", but must be ", wanted));
}

absl::StatusOr<int64_t> ParseCsvTime(const std::string& cell, absl::TimeZone zone) {
  double number = 0;
  if (absl::SimpleAtod(cell, &number)) {
    // From 2001 to 2200 the ranges of the units do not overlap.
    for (const double per_second : {1.0, 1e3, 1e6, 1e9}) {
      const double seconds = number / per_second;
      if (seconds >= 1e9 && seconds < 7e9) return static_cast<int64_t>(seconds);
    }
  }
  // The year comes first, so that no day is taken for a month.
  if (cell.size() > 11 && std::all_of(cell.begin(), cell.begin() + 4, absl::ascii_isdigit)) {
    std::string text = absl::AsciiStrToUpper(cell);
    std::replace(text.begin(), text.end(), '/', '-');
    std::replace(text.begin(), text.begin() + 11, 'T', ' ');
    if (text.ends_with("UTC")) text.replace(text.size() - 3, 3, "Z");
    for (const char* format : {"%Y-%m-%d %H:%M:%E*S %Ez", "%Y-%m-%d %H:%M:%E*S",
                               "%Y-%m-%d %H:%M %Ez", "%Y-%m-%d %H:%M"}) {
      absl::Time time;
      if (absl::ParseTime(format, text, zone, &time, nullptr)) return absl::ToUnixSeconds(time);
    }
  }
  return BadCell(kTime, cell, "like 2026-03-01T10:00:00Z, or a Unix time");
}

class CsvRowReader {
 public:
  CsvRowReader(const CsvHeader& header, bool decimal_comma, absl::TimeZone zone)
      : header_(header), decimal_comma_(decimal_comma), zone_(zone) {}

  // The result points into the reader, and lasts until the next call.
  absl::StatusOr<CallRow> Read(const CsvRow& cells) {
    size_t needed = 0;
    for (const auto& place : header_.places) needed = std::max(needed, place.value_or(0) + 1);
    const auto extra = std::span(cells).subspan(std::min(cells.size(), header_.cells.size()));
    if (cells.size() < needed || !std::ranges::all_of(extra, &std::string::empty)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "the row has ", cells.size(), " cells, but the header has ", header_.cells.size()));
    }
    if (const std::string& time = header_.Cell(cells, kTime); time != time_text_ || time.empty()) {
      ASSIGN_OR_RETURN(time_s_, ParseCsvTime(time, zone_));
      time_text_ = time;
    }
    caller_ = RepairUtf8(header_.Cell(cells, kCaller));
    callee_ = RepairUtf8(header_.Cell(cells, kCallee));
    CallRow row{.time_s = time_s_, .caller = caller_, .callee = callee_};
    ASSIGN_OR_RETURN(const std::optional<double> requests, Number(cells, kRequests));
    if (!requests) return BadCell(kRequests, "", "a number");
    row.requests = *requests;
    ASSIGN_OR_RETURN(const std::optional<double> errors, Number(cells, kErrors));
    row.errors = errors.value_or(0);
    ASSIGN_OR_RETURN(row.latency_ms, Number(cells, kLatency));
    ASSIGN_OR_RETURN(row.business, Number(cells, kBusiness));
    RETURN_IF_ERROR(CheckCallRow(row));
    return row;
  }

 private:
  absl::StatusOr<std::optional<double>> Number(const CsvRow& cells, CsvColumn column) const {
    const std::string& cell = header_.Cell(cells, column);
    if (cell.empty()) return std::optional<double>();
    if (cell.contains(decimal_comma_ ? '.' : ',')) {
      return BadCell(column, cell,
                     "a number with no thousands separator, and the file's one decimal mark");
    }
    std::string text = cell;
    std::ranges::replace(text, ',', '.');
    double value = 0;
    if (!absl::SimpleAtod(text, &value)) return BadCell(column, cell, "a number");
    return std::optional(value);
  }

  const CsvHeader& header_;
  const bool decimal_comma_;
  const absl::TimeZone zone_;
  std::string time_text_;
  int64_t time_s_ = 0;
  std::string caller_;
  std::string callee_;
};

bool UsesDecimalComma(std::string_view text, const CsvHeader& header) {
  if (header.separator == ',' && !text.contains('"')) return false;
  const auto look = [&](const CsvRow& row, size_t line) {
    for (const CsvColumn column : {kRequests, kErrors, kLatency, kBusiness}) {
      if (line > header.line && HasDecimalComma(header.Cell(row, column))) {
        return absl::CancelledError();
      }
    }
    return absl::OkStatus();
  };
  return absl::IsCancelled(CsvSplitter(header.separator, look).Split(text));
}

absl::Status AtLine(const absl::Status& status, std::string_view file, size_t line) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(ToAbsl(file), ":", line, ": ", status.message())};
}

}  // namespace

absl::Status ReadCallsCsv(std::string_view text, std::string_view file, absl::TimeZone zone,
                          absl::FunctionRef<absl::Status(const CallRow&)> sink) {
  std::optional<CsvHeader> found = FindHeader(text);
  if (!found) {
    return AtLine(absl::InvalidArgumentError(
                      "expected the header time,caller,callee,requests,errors,latency_ms"),
                  file, 1);
  }
  CsvHeader& header = *found;
  RETURN_IF_ERROR(AtLine(PlaceColumns(header), file, header.line));
  CsvRowReader reader(header, UsesDecimalComma(text, header), zone);
  const auto read = [&](const CsvRow& cells, size_t line) -> absl::Status {
    // Files that were joined repeat the header.
    if (line <= header.line || cells == header.cells) {
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(const CallRow row, reader.Read(cells));
    return sink(row);
  };
  CsvSplitter splitter(header.separator, read);
  const absl::Status status = splitter.Split(text);
  return AtLine(status, file, splitter.line());
}

}  // namespace errsift
