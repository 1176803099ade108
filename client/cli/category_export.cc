#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/category_printer.h"
#include "client/cli/output.h"

namespace errsift {
namespace {

// Joins the replies into one JSON object. `categories` is the first field, so each reply's JSON is
// kOpening, its categories, and then what follows them.
class JsonPrinter final : public CategoryPrinter {
 public:
  void Begin(const v1::ClusterWindowResponse& /*summary*/) override { Print(kOpening); }

  void Add(const v1::ClusterWindowResponse& page) override {
    const std::string json = ToJson(page);
    Print(std::exchange(separator_, ","));
    Print(std::string_view(json).substr(kOpening.size(), json.size() - empty_page_bytes_));
  }

  void End(const v1::ClusterWindowResponse& summary) override {
    Print(ToJson(summary).substr(kOpening.size()) + "\n");
  }

 private:
  static constexpr std::string_view kOpening = R"({"categories":[)";

  const size_t empty_page_bytes_ = ToJson(v1::ClusterWindowResponse()).size();
  const char* separator_ = "";
};

class CsvPrinter final : public CategoryPrinter {
 public:
  void Begin(const v1::ClusterWindowResponse& /*summary*/) override {
    Print("id,count,level,first_seen,last_seen,template,sample\r\n");
  }

  void Add(const v1::ClusterWindowResponse& page) override {
    const auto time = [](const google::protobuf::Timestamp& when) {
      return FormatTime(when, absl::UTCTimeZone(), "%FT%H:%M:%E3SZ");
    };
    for (const v1::Category& category : page.categories()) {
      const bool has_level = category.level() != v1::LEVEL_UNSPECIFIED;
      Print(absl::StrCat(category.id(), ",", category.count(), ",",
                         has_level ? FormatLevel(category.level()) : "", ",",
                         time(category.first_seen()), ",", time(category.last_seen()), ",",
                         CsvCell(category.template_()), ",", CsvCell(category.sample()), "\r\n"));
    }
  }

  void End(const v1::ClusterWindowResponse& summary) override {
    if (summary.remainder_count() == 0) return;
    Print(absl::StrCat(",", summary.remainder_count(), ",,,,(smaller categories),\r\n"));
  }
};

}  // namespace

std::unique_ptr<CategoryPrinter> NewJsonPrinter() { return std::make_unique<JsonPrinter>(); }
std::unique_ptr<CategoryPrinter> NewCsvPrinter() { return std::make_unique<CsvPrinter>(); }

}  // namespace errsift
