#include "core/layout/logfmt.h"

#include <optional>

#include "absl/strings/escaping.h"
#include "core/base/text.h"
#include "core/layout/quoted.h"

namespace errsift {
namespace {

struct LogfmtPair {
  std::string_view key;
  std::string_view value;
  bool escaped = false;
  const char* end = nullptr;
};

std::optional<LogfmtPair> LogfmtPairAt(const char* p, const char* line_end) {
  const char* equals = scan::FindAny(p, '=', ' ', '"');
  if (*equals != '=' || equals == p) return std::nullopt;
  LogfmtPair pair{.key = {p, equals}};
  const char* value = equals + 1;
  if (*value == '\'') {  // as Python's structlog quotes
    if (const char* close = scan::FindAny(value + 1, '\''); *close != '\n') {
      pair.value = {value + 1, close};
      pair.end = scan::FindAny(close, ' ');
      return pair;
    }
  }
  if (*value != '"') {
    pair.end = scan::FindAny(value, ' ');
    pair.value = {value, pair.end};
    return pair;
  }
  const std::string_view rest(value + 1, line_end);
  pair.value = rest.substr(0, FindClosingQuote(rest, '\\'));
  pair.escaped = pair.value.contains('\\');
  pair.end = rest.data() + std::min(pair.value.size() + 1, rest.size());
  return pair;
}

}  // namespace

bool LogfmtFields::Collect(std::string_view line, FieldCollector& collector) {
  collector.Start(line);
  unescaped_.clear();
  const char* p = line.data();
  while (const std::optional<LogfmtPair> pair = LogfmtPairAt(p, line.data() + line.size())) {
    const Field field = collector.Find(pair->key);
    std::string_view value = pair->value;
    if (pair->escaped && field.role >= FieldRole::kMessage && field.role != FieldRole::kOther) {
      std::string& text = unescaped_.emplace_back(value.size() + 2 * kPadding, '\0');
      if (const char* end = UnescapeSimply(value, '\\', text.data())) {
        value = {text.data(), end};
      } else if (absl::CUnescape(ToAbsl(value), &text)) {
        value = text;
      }
    }
    collector.Offer(field, value);
    p = scan::SkipSpaces(pair->end);
  }
  prose_ = {p, line.data() + line.size()};
  return p != line.data();
}

std::string_view LogfmtFields::Rest(std::string_view line, FieldCollector& collector) {
  rest_.clear();
  const char* p = line.data();
  while (const std::optional<LogfmtPair> pair = LogfmtPairAt(p, line.data() + line.size())) {
    const char* next = scan::SkipSpaces(pair->end);
    if (collector.Find(pair->key).role > FieldRole::kLevel) rest_.append(p, next);
    p = next;
  }
  return scan::TrimRight(rest_.append(prose_));
}

}  // namespace errsift
