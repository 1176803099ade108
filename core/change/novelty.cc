// What is new: a category, or one of its services or codes.
#include <algorithm>

#include "core/change/count_model.h"
#include "core/change/inquiry.h"

namespace errsift {
namespace {

constexpr int64_t kSettledMinutes = 6 * 60;
// While more than this many turned up in the later half of a history, the next one is no news.
constexpr size_t kMostLateComers = 2;
constexpr double kLeastNoveltyScore = 4;
// A rare old error may come several at a time, as from retries.
constexpr double kRecordsPerClump = 6;

class NoveltyFinder {
 public:
  NoveltyFinder(const Inquiry& inquiry, std::vector<Finding>& found)
      : inquiry_(inquiry), found_(found), births_(inquiry.catalog.size()) {
    for (uint32_t category = 0; category < births_.size(); ++category) {
      births_[category] = inquiry.time.PositionOfMs(FirstMs(category));
    }
    std::ranges::sort(births_);
  }

  void Check(uint32_t category) {
    const SeriesList series = inquiry_.series[category];
    if (series.empty() || CheckWhole(category, series)) return;
    const auto is_fresh = [&](uint32_t one) {
      return IsFresh(inquiry_.so_far[one].first_ms, {&one, 1});
    };
    if (std::ranges::any_of(series, is_fresh)) CheckParts(category, series);
  }

 private:
  bool IsFresh(int64_t first_ms, SeriesList series) const {
    return MinuteOf(first_ms) >=
               std::min(inquiry_.focus.from, inquiry_.question.new_since_minute) &&
           SumOf(inquiry_.focused, series).count > 0;
  }

  int64_t FirstMs(uint32_t category) const {
    return inquiry_.catalog.Oldest(inquiry_.table, category).first_ms;
  }

  int64_t ArrivedMs(uint32_t category) const {
    int64_t arrived_ms = std::numeric_limits<int64_t>::max();
    for (const uint32_t templ : inquiry_.catalog.Members(category)) {
      arrived_ms = std::min(arrived_ms, inquiry_.table.templates[templ]->arrived_ms);
    }
    return arrived_ms;
  }

  static bool IsSettled(std::span<const int64_t> births, int64_t since, int64_t birth) {
    const auto from = std::ranges::lower_bound(births, (since + birth + 1) / 2);
    return static_cast<size_t>(std::ranges::lower_bound(births, birth) - from) <= kMostLateComers;
  }

  bool CheckWhole(uint32_t category, SeriesList series) {
    const WindowQuestion& question = inquiry_.question;
    const int64_t first_ms = FirstMs(category);
    const int64_t arrived_ms = ArrivedMs(category);
    const int64_t first = MinuteOf(first_ms);
    const bool in_focus = IsFresh(first_ms, series);
    const bool just_came =
        arrived_ms >= question.arrived_since_ms && std::abs(first_ms - question.now_ms) < kDayMs;
    if (!in_focus && !just_came) return false;

    // A quiet tenant has few observed minutes, however long it has been watched.
    const int64_t birth = inquiry_.time.PositionOf(first);
    const int64_t age = (arrived_ms - inquiry_.table.began_ms) / kMinuteMs;
    const int64_t history = in_focus ? std::max(birth, age) : age;
    if (history < kWarmUpMinutes) return false;
    const Tally sum = SumOf(inquiry_.so_far, series);
    const MinuteSpan span{first, std::max(first, MinuteOf(std::max(sum.last_ms, first_ms))) + 1};
    const uint64_t count = std::max<uint64_t>(sum.count, 1);
    const int64_t minutes = std::max<int64_t>(1, inquiry_.end - birth);
    // Its first clump of records is no evidence: every category has one.
    const double clumps = count / kRecordsPerClump - 1;
    const bool surprising = NoveltyScore(clumps, minutes, history) >= kLeastNoveltyScore;
    if (history < kSettledMinutes && !IsSettled(births_, 0, birth) && !surprising) return false;
    found_.push_back(
        {{category}, FindingKind::kNew, span, count, 0, NoveltyScore(count, minutes, history)});
    return true;
  }

  void CheckParts(uint32_t category, SeriesList series) {
    const int64_t since = inquiry_.time.PositionOfMs(FirstMs(category));
    std::vector<int64_t> births;
    std::vector<Finding> fresh;
    ForEachPart(inquiry_.table, category, series, [&](const Subject& part, SeriesList some) {
      const Tally sum = SumOf(inquiry_.so_far, some);
      if (sum.count == 0) return;
      const int64_t birth = births.emplace_back(inquiry_.time.PositionOfMs(sum.first_ms));
      if (!IsFresh(sum.first_ms, some) || birth - since < kWarmUpMinutes) return;
      const double score = NoveltyScore(sum.count, inquiry_.end - birth, birth - since);
      if (score < kLeastNoveltyScore) return;
      const MinuteSpan span{MinuteOf(sum.first_ms), MinuteOf(sum.last_ms) + 1};
      fresh.push_back({part, FindingKind::kNew, span, sum.count, 0, score});
    });
    std::ranges::sort(births);
    for (const Finding& finding : fresh) {
      const int64_t birth = inquiry_.time.PositionOf(finding.span.from);
      if (IsSettled(births, since, birth)) found_.push_back(finding);
    }
  }

  const Inquiry& inquiry_;
  std::vector<Finding>& found_;
  std::vector<int64_t> births_;  // the position of each category's first record, sorted
};

}  // namespace

void FindNew(const Inquiry& inquiry, std::vector<Finding>& found) {
  NoveltyFinder finder(inquiry, found);
  for (uint32_t category = 0; category < inquiry.catalog.size(); ++category) finder.Check(category);
}

}  // namespace errsift
