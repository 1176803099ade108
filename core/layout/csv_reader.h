// Reads CSV and TSV exports, whose header row names the fields. Quoting follows RFC 4180, and a
// quote that breaks it is taken as text.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/layout/text_reader.h"

namespace errsift {

struct CsvColumns {
  // The header among the first lines. Unless `expected`, it must name two known fields.
  static std::optional<CsvColumns> Detect(const Lines& lines, const FieldNames& known,
                                          bool expected);

  // A spec is "csv(time,level,message)", "csv(time;level;message)" or "tsv(time,level,message)".
  static std::optional<CsvColumns> FromSpec(std::string_view spec);
  std::string ToSpec() const;

  char delimiter = ',';
  std::vector<std::string> names;
};

class CsvReader final : public LineReader {
 public:
  // With no columns, each chunk must start with its header.
  CsvReader(std::shared_ptr<const LayoutDefinitions> definitions, std::optional<CsvColumns> columns,
            bool day_first);

  bool seekable() const override { return false; }
  void SetOptions(const ReadOptions& options) override;
  void ReadLines(const Lines& lines, RecordSink sink) override;
  void ReadAsOne(const Lines& lines, RecordSink sink) override;
  void ForEachBorder(const Lines& lines, Search search, BorderSink sink) override;

  TimeReader& times() { return headers_.tools().times; }

 private:
  void SetColumns(CsvColumns columns);
  // Fills cells_ and returns the line after the row.
  size_t SplitRow(const Lines& lines, size_t line);
  bool IsHeaderRow() const;
  size_t TitleEnd(const Lines& lines);
  void EmitRow(std::string_view raw, RecordSink sink);

  const std::shared_ptr<const LayoutDefinitions> definitions_;
  const bool has_columns_;
  CsvColumns columns_;
  std::vector<Field> fields_;
  HeaderReader headers_;
  TextReader other_lines_;
  std::vector<std::string_view> cells_;  // as written, with their quotes
  bool open_quote_ = false;              // the lines ended before a quote in the last row did
  std::vector<std::string> unquoted_;
  std::string rest_;
  Head head_;
};

}  // namespace errsift
