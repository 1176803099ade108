// Feeds records into a table and reads it back in a form that does not depend on its places.
#pragma once

#include <gmock/gmock.h>

#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/catalog/catalog.h"
#include "core/catalog/tally.h"
#include "core/table/collector.h"
#include "errsift/store/v1/table.pb.h"

namespace errsift {

inline constexpr int64_t kMarchFirstMs = 1'772'323'200'000;  // 2026-03-01T00:00:00Z

struct TestRecord {
  std::string message;
  int64_t time_ms = kMarchFirstMs;
  std::string service = "shop";
  Level level = Level::kError;
};

inline std::shared_ptr<const Rules> PlainRules(Profile profile = Profile::kDefault) {
  return *Rules::Create(profile, {}, [](std::string_view text) { return std::string(text); });
}

// A word of letters only, different for each number, which extraction keeps.
inline std::string Word(size_t number) {
  std::string word = "t";
  for (; number > 0 || word.size() < 5; number /= 25) {
    word.append({"aeiou"[number % 5], "lmnrs"[number / 5 % 5]});
  }
  return word;
}

class TableFixture {
 public:
  explicit TableFixture(const TableLimits& limits = {}) { table.set_limits(limits); }

  store::v1::Delta Collect(std::span<const TestRecord> records, int64_t now_ms) {
    Collector collector(*rules,
                        {.now_ms = now_ms, .know = [this](uint64_t id) { return table.Know(id); }});
    collector.AllowSamples(1 << 20);
    collector.Begin(extractor_, {.time_ms = now_ms, .order = ++batches_});
    for (const TestRecord& record : records) {
      const std::string padded = record.message + std::string(kPadding, ' ');
      collector.Add({.time_ms = record.time_ms,
                     .level = record.level,
                     .service = record.service,
                     .message = {padded.data(), record.message.size()}});
    }
    store::v1::Delta delta;
    collector.Finish(delta);
    return delta;
  }

  void Add(const std::vector<TestRecord>& records, int64_t now_ms = kMarchFirstMs) {
    store::v1::Delta delta = Collect(records, now_ms);
    const absl::StatusOr<bool> complete = table.Add(delta, now_ms);
    ASSERT_TRUE(complete.ok() && *complete) << complete.status();
  }

  // "template|service" to its count, first time and last time.
  using Contents = std::map<std::string, std::tuple<uint64_t, int64_t, int64_t>>;
  static Contents Read(const TableSnapshot& snapshot, MinuteSpan span = kAllTime) {
    std::map<std::string, Tally> sums;
    const std::vector<Tally> tallies = TallySeries(snapshot, WidenSpan(snapshot, span));
    for (size_t i = 0; i < tallies.size(); ++i) {
      const Series& series = snapshot.series[i];
      if (tallies[i].count == 0) continue;
      sums[absl::StrCat(snapshot.templates[series.templ]->text, "|",
                        snapshot.services[series.service])]
          .Add(tallies[i]);
    }
    Contents contents;
    for (const auto& [key, sum] : sums) contents[key] = {sum.count, sum.first_ms, sum.last_ms};
    return contents;
  }
  Contents Read(MinuteSpan span = kAllTime) { return Read(*table.Snapshot(), span); }

  // The counts of the keys that hold `part`.
  uint64_t CountOf(std::string_view part) {
    uint64_t count = 0;
    for (const auto& [key, value] : Read()) {
      if (key.contains(part)) count += std::get<0>(value);
    }
    return count;
  }

  const std::shared_ptr<const Rules> rules = PlainRules();
  Table table;

 private:
  Extractor extractor_{rules};
  uint64_t batches_ = 0;
};

}  // namespace errsift
