// Reads text in tests, and spells each record as "time|level|service|message".
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/time/time.h"
#include "core/layout/cutter.h"
#include "core/layout/layouts.h"

namespace errsift {

using Spelled = std::vector<std::string>;

inline constexpr int64_t kTestNowMs = 1'773'532'800'000;  // 2026-03-15T00:00:00Z
inline const ReadOptions kInUtc{absl::UTCTimeZone(), kTestNowMs};

inline const Layouts& BuiltInLayouts() {
  static const std::shared_ptr<const Layouts> layouts = Layouts::Create({}).value();
  return *layouts;
}

// A time on 2026-03-01 is spelled without its date.
inline std::string Spell(const Record& record) {
  std::string time =
      record.time_ms == kNoTime
          ? ""
          : absl::FormatTime("%Y-%m-%d %H:%M:%E*S", absl::FromUnixMillis(record.time_ms),
                             absl::UTCTimeZone());
  if (time.starts_with("2026-03-01 ")) time.erase(0, 11);
  return time.append("|")
      .append(LevelName(record.level))
      .append("|")
      .append(record.service)
      .append("|")
      .append(record.message);
}

// The padding is hostile, since its content must not matter.
class PaddedText {
 public:
  explicit PaddedText(std::string_view text) : bytes_(text.size() + kPadding, '7') {
    text.copy(bytes_.data(), text.size());
  }
  std::string_view view() const { return {bytes_.data(), bytes_.size() - kPadding}; }

 private:
  std::vector<char> bytes_;
};

inline void ReadInto(RecordReader& reader, std::string_view text, Spelled& records,
                     const ReadOptions& options = kInUtc) {
  reader.Read(PaddedText(text).view(), options,
              [&](const Record& record) { records.push_back(Spell(record)); });
}

inline Spelled ReadAll(std::string_view text, std::string_view chosen = {},
                       const Layouts& layouts = BuiltInLayouts(),
                       const ReadOptions& options = kInUtc) {
  Spelled records;
  ReadInto(*layouts.Open(layouts.Detect(text, chosen)).value(), text, records, options);
  return records;
}

inline Spelled ReadInChunks(RecordReader& reader, std::string_view text, size_t chunk_bytes) {
  Spelled records;
  const PaddedText padded(text);
  text = padded.view();
  for (ChunkCutter cutter(reader); !text.empty();) {
    const ChunkCutter::Cut cut = cutter.Next(text, chunk_bytes, true);
    ReadInto(reader, text.substr(cut.skip, cut.take), records);
    text.remove_prefix(cut.skip + cut.take);
  }
  return records;
}

}  // namespace errsift
