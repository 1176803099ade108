#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/cli/category_badges.h"
#include "client/cli/category_printer.h"
#include "client/cli/output.h"

namespace errsift {
namespace {

// With less room than this beside the figures, a template gets a line of its own.
constexpr size_t kLeastTemplateColumns = 40;

class TablePrinter final : public CategoryPrinter {
 public:
  TablePrinter(absl::TimeZone zone, size_t columns) : zone_(zone), columns_(columns) {}

  void Begin(const v1::ClusterWindowResponse& summary) override {
    total_ = summary.total_count();
    if (total_ == 0) return;
    count_width_ = std::max<int>(5, FormatCount(total_).size());
    trend_width_ = std::max<size_t>(5, summary.bins().count());
    google::protobuf::Timestamp last = summary.window().end();
    last.set_seconds(last.seconds() - 1);
    const auto same = [&](const char* format) {
      return FormatTime(summary.window().start(), zone_, format) == FormatTime(last, zone_, format);
    };
    time_format_ = same("%F") ? "%H:%M:%S" : same("%Y") ? "%m-%d %H:%M" : "%F";
    time_width_ = FormatTime(last, zone_, time_format_).size();
    Print(absl::StrCat(FormatCountOf(total_, "record"), " in ",
                       FormatCountOf(summary.category_count(), "category"), ", ",
                       FormatWindow(summary.window(), zone_), "\n\n"));
    const std::string heads = Figures("ID", "COUNT", "SHARE", "TREND", 5, "LEVEL", "FIRST", "LAST");
    figures_width_ = heads.size();
    Print(heads + (OwnLine() ? "\n" : "TEMPLATE\n"));
  }

  void Add(const v1::ClusterWindowResponse& page) override {
    for (const v1::Category& category : page.categories()) {
      const auto& histogram = category.histogram();
      Print(Figures(category.id().substr(0, IdWidth()), FormatCount(category.count()),
                    FormatShare(category.count(), total_),
                    Sparkline({histogram.data(), static_cast<size_t>(histogram.size())}),
                    histogram.size(), FormatLevel(category.level()),
                    FormatTime(category.first_seen(), zone_, time_format_),
                    FormatTime(category.last_seen(), zone_, time_format_)));
      std::string text = FormatTitle(category);
      if (category.has_change()) text.insert(0, "[" + FormatChange(category.change()) + "] ");
      if (columns_ > 0) {
        text = FitToColumns(text, columns_ - std::min(columns_, OwnLine() ? 2 : figures_width_));
      }
      Print(absl::StrCat(OwnLine() ? "\n  " : "", text, "\n"));
      ++shown_;
    }
  }

  void End(const v1::ClusterWindowResponse& summary) override {
    if (shown_ < summary.category_count()) {
      Print(absl::StrCat("and ", FormatCountOf(summary.remainder_count(), "record"), " in ",
                         FormatCountOf(summary.category_count() - shown_, "smaller category"),
                         " (--top 0 shows all)\n"));
    }
    if (total_ > 0) return;
    Print("No errors found.\n");
    if (summary.skipped_count() > 0) {
      Note(FormatCountOf(summary.skipped_count(), "record") +
           " had a milder level; for files, --levels all counts those too");
    } else if (summary.totals().counted() > 0) {
      Note("there are records from " + FormatWindow(summary.retained(), zone_));
    }
  }

 private:
  int IdWidth() const { return columns_ == 0 ? 16 : 8; }
  bool OwnLine() const { return columns_ > 0 && columns_ < figures_width_ + kLeastTemplateColumns; }

  std::string Figures(const std::string& id, const std::string& count, const std::string& share,
                      const std::string& trend, size_t trend_columns, const std::string& level,
                      const std::string& first, const std::string& last) const {
    return absl::StrFormat("%-*s  %*s %6s  %s%s  %-5s  %-*s  %-*s  ", IdWidth(), id, count_width_,
                           count, share, trend, std::string(trend_width_ - trend_columns, ' '),
                           level, time_width_, first, time_width_, last);
  }

  const absl::TimeZone zone_;
  const size_t columns_;
  uint64_t total_ = 0;
  uint64_t shown_ = 0;
  const char* time_format_ = "";
  int count_width_ = 0;
  int time_width_ = 0;
  size_t trend_width_ = 0;
  size_t figures_width_ = 0;
};

}  // namespace

std::unique_ptr<CategoryPrinter> NewTablePrinter(absl::TimeZone zone, size_t columns) {
  return std::make_unique<TablePrinter>(zone, columns);
}

}  // namespace errsift
