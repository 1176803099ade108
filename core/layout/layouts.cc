#include "core/layout/layouts.h"

#include "core/base/text.h"

namespace errsift {
namespace {

class BracketReader final : public RecordReader {
 public:
  void Read(std::string_view chunk, const ReadOptions& options, RecordSink sink) override {
    while (!chunk.empty()) {
      const size_t end = std::min(chunk.find('\n'), chunk.size());
      if (end > 0) sink(Parse(chunk.substr(0, end), options));
      chunk.remove_prefix(std::min(end + 1, chunk.size()));
    }
  }

  void ReadOne(std::string_view text, const ReadOptions& options, RecordSink sink) override {
    padded_.assign(text).append(kPadding, '\0');
    sink(Parse({padded_.data(), text.size()}, options));
  }

 private:
  static Record Parse(std::string_view line, const ReadOptions& options) {
    Record record{.message = line, .raw = line};
    std::string_view fields[3];
    for (std::string_view& field : fields) {
      const size_t end = line.find(']');
      if (!line.starts_with('[') || end == std::string_view::npos) return record;
      field = line.substr(1, end - 1);
      line.remove_prefix(end + 1);
    }
    if (line.starts_with(' ')) line.remove_prefix(1);
    absl::Time time;
    if (absl::ParseTime("%Y-%m-%d %H:%M:%E*S", ToAbsl(fields[1]), options.zone, &time, nullptr)) {
      record.time_ms = absl::ToUnixMillis(time);
    }
    record.level = ParseLevel(fields[0]);
    record.service = fields[2];
    record.message = line;
    return record;
  }

  std::string padded_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const Layouts>> Layouts::Create(const ConfigNode&) {
  return std::make_shared<const Layouts>();
}

std::string Layouts::Detect(std::string_view head) const {
  return head.starts_with('[') ? "bracket" : "plain";
}

absl::StatusOr<std::unique_ptr<RecordReader>> Layouts::Open(std::string_view spec) const {
  if (spec == "bracket" || spec == "plain") return std::make_unique<BracketReader>();
  return absl::InvalidArgumentError("unknown layout \"" + std::string(spec) +
                                    "\"; the layouts are bracket, plain");
}

}  // namespace errsift
