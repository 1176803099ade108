#include "client/cli/output.h"

#include <glog/logging.h>
#include <google/protobuf/util/json_util.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "server/api/convert.h"

namespace errsift {

void Print(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

void Note(std::string_view text) { std::fprintf(stderr, "%s\n", Printable(text).c_str()); }

size_t TerminalColumns() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0) return 0;
  return size.ws_col > 0 ? size.ws_col : 80;
}

std::string ToJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  std::string json;
  const auto status = google::protobuf::util::MessageToJsonString(message, &json, options);
  CHECK(status.ok()) << status.ToString();
  return json;
}

std::string CsvCell(std::string_view text) {
  const std::string printable = PrintableLines(text, "");
  const size_t first = printable.find_first_not_of(" \t\n");
  const bool formula =
      first != std::string::npos && std::string_view("=+-@").contains(printable[first]);
  return absl::StrCat("\"", formula ? "'" : "", absl::StrReplaceAll(printable, {{"\"", "\"\""}}),
                      "\"");
}

std::string FormatCount(uint64_t count) {
  if (count < 1000) return absl::StrCat(count);
  return absl::StrFormat("%s,%03d", FormatCount(count / 1000), count % 1000);
}

std::string FormatCountOf(uint64_t count, const std::string& noun) {
  const std::string plural =
      noun.ends_with('y') ? noun.substr(0, noun.size() - 1) + "ies" : noun + "s";
  return absl::StrCat(FormatCount(count), " ", count == 1 ? noun : plural);
}

std::string FormatShare(uint64_t part, uint64_t whole) {
  const double percent = whole == 0 ? 0 : 100.0 * part / whole;
  return part > 0 && percent < 0.05 ? "<0.1%" : absl::StrFormat("%.1f%%", percent);
}

std::string FormatBytes(double bytes) {
  constexpr std::array kUnits = {"B", "kB", "MB", "GB", "TB"};
  size_t unit = 0;
  for (; bytes >= 1000 && unit + 1 < kUnits.size(); ++unit) bytes /= 1000;
  return absl::StrFormat("%.*f %s", unit == 0 ? 0 : 1, bytes, kUnits[unit]);
}

std::string FormatTime(const google::protobuf::Timestamp& time, absl::TimeZone zone,
                       const char* format) {
  return absl::FormatTime(
      format, absl::FromUnixSeconds(time.seconds()) + absl::Nanoseconds(time.nanos()), zone);
}

std::string FormatWindow(const v1::Window& window, absl::TimeZone zone) {
  const bool one_day =
      FormatTime(window.start(), zone, "%F") == FormatTime(window.end(), zone, "%F");
  return absl::StrCat(FormatTime(window.start(), zone, "%F %H:%M"), " to ",
                      FormatTime(window.end(), zone, one_day ? "%H:%M %Z" : "%F %H:%M %Z"));
}

std::string FormatLevel(v1::Level level) {
  return std::string(level == v1::LEVEL_WARNING ? "WARN" : LevelName(FromApiLevel(level)));
}

std::string Sparkline(std::span<const uint64_t> counts) {
  constexpr std::array kBlocks = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const double most = counts.empty() ? 0 : *std::max_element(counts.begin(), counts.end());
  std::string line;
  for (const uint64_t count : counts) {
    line += count == 0 ? " " : kBlocks[std::lround(count / most * (kBlocks.size() - 1))];
  }
  return line;
}

}  // namespace errsift
