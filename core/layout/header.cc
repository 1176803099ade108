#include "core/layout/header.h"

#include <utility>

#include "core/layout/generic.h"
#include "core/layout/trace.h"

namespace errsift {
namespace {

const LayoutTraits kJsonTraits{.name = "json"};
const LayoutTraits kLogfmtTraits{.name = "logfmt"};
const LayoutTraits kGenericTraits{.name = "generic"};

bool StartsLikePair(const char* p) { return *scan::FindAny(p, '=', ' ') == '='; }

}  // namespace

bool HeaderReader::ReadOthers(std::string_view line, Head& head) {
  head.line_end = line.data() + line.size();
  const bool padded = line.starts_with(' ');  // as a right-aligned level is
  if (padded) line.remove_prefix(1);
  if (line.empty() || scan::IsBlank(line[0])) return false;
  const char* p = line.data();
  if ((own_ != nullptr && own_->Match(p, tools_, head)) ||
      ((own_ != nullptr || padded) && built_in_.Match(p, tools_, head))) {
    if (head.layout->carrier) ReadCarriedLine(line, head);
    return true;
  }
  if (*p == '{') {
    if (!ReadStructured(line, any_json_, head)) return false;
    ReadCarriedField(head);
    return true;
  }
  if (StartsLikePair(p) && ReadLogfmt(line, head)) return true;
  if (!ReadGenericHeader(line, built_in_, tools_, head)) {
    return ReadJsonAfterNames(line, head) && head.stamp.ms != kNoTime;
  }
  if (head.layout == nullptr) head.layout = &kGenericTraits;
  if (head.layout->carrier || head.record.level == Level::kNone) ReadCarriedLine(line, head);
  return true;
}

bool HeaderReader::ReadJsonAfterNames(std::string_view text, Head& head) {
  const char* json = text.ends_with('}') ? SkipSourceNames(text.data()) : nullptr;
  return json != nullptr && CollectJson(text.substr(json - text.data()), head) &&
         head.record.level != Level::kNone && tools_.fields.HasText();
}

bool HeaderReader::ReadJson(std::string_view text, Head& head) {
  if (!CollectJson(text, head)) return false;
  ReadCarriedField(head);
  return true;
}

bool HeaderReader::ReadStructured(std::string_view line, bool any_json, Head& head) {
  if (!line.starts_with('{')) return StartsLikePair(line.data()) && ReadLogfmt(line, head);
  if (!CollectJson(line, head)) return false;
  const bool has_level = head.record.level != Level::kNone;
  const bool has_time = head.stamp.ms != kNoTime;
  return any_json || (has_level && has_time) ||
         (tools_.fields.HasText() && (has_level || has_time));
}

bool HeaderReader::CollectJson(std::string_view text, Head& head) {
  text = scan::TrimRight(text);
  if (text.size() < 2) return false;
  if (!json_.Collect(text, tools_.fields)) {
    const std::optional<std::string_view> mended = MendJson(text, head.mended);
    if (!mended || !json_.Collect(*mended, tools_.fields)) return false;
    text = *mended;
  }
  tools_.fields.Finish(text, head);
  if (head.record.level == Level::kNone && json_.implies_info()) head.record.level = Level::kInfo;
  head.layout = &kJsonTraits;
  return true;
}

bool HeaderReader::ReadLogfmt(std::string_view line, Head& head) {
  FieldCollector& fields = tools_.fields;
  if (!logfmt_.Collect(line, fields)) return false;
  const bool has_level = fields.Has(FieldRole::kLevel);
  const bool has_time = fields.Has(FieldRole::kTime);
  // "level=3 reached" is a message.
  if (has_level ? !has_time && fields.HasSyslogLevel() && !fields.HasText() : !has_time)
    return false;
  if (!fields.Has(FieldRole::kMessage)) {
    fields.Offer({FieldRole::kMessage}, logfmt_.Rest(line, fields));
  }
  fields.Finish(line, head);
  head.layout = &kLogfmtTraits;
  return true;
}

Level HeaderReader::LeadingLevel(const char* line) {
  const int letters = scan::CountLeading(scan::Letters(scan::Load8(line)));
  Level level = Level::kNone;
  if (line[letters] == ':') tools_.levels.Read(line, level);
  return level;
}

// Reads into inner_ the header of a line that syslog or a shipper carries.
bool HeaderReader::ReadInner(std::string_view line) {
  if (line.empty()) return false;
  const char* p = line.data();
  if ((own_ != nullptr && own_->Match(p, tools_, inner_)) || built_in_.Match(p, tools_, inner_) ||
      ((*p == '{' || StartsLikePair(p)) && ReadStructured(line, false, inner_))) {
    return true;
  }
  const bool may_start_header = scan::IsDigit(*p) || *p == '[' || *p == '<' || scan::IsUpper(p[1]);
  return (may_start_header && ReadGenericHeader(line, built_in_, tools_, inner_) &&
          inner_.record.level != Level::kNone) ||
         ReadJsonAfterNames(line, inner_);
}

void HeaderReader::AdoptInner(Head& head) {
  const Record& inner = inner_.record;
  if (inner.level != Level::kNone) head.record.level = inner.level;
  if (!inner.service.empty()) head.record.service = inner.service;
  if (!inner.release.empty()) head.record.release = inner.release;
  if (!inner.trace_id.empty()) head.record.trace_id = inner.trace_id;
  if (inner_.stamp.exact || head.stamp.ms == kNoTime) head.stamp = inner_.stamp;
  head.record.message = inner.message;
  // The head takes over the text that the inner views point into.
  std::swap(head.carried_storage, inner_.storage);
  std::swap(head.carried_mended, inner_.mended);
}

void HeaderReader::ReadCarriedLine(std::string_view line, Head& head) {
  const char* const end = line.data() + line.size();
  head.carried = head.body > end ? nullptr : head.body;
  if (head.carried == nullptr) return;
  head.line_end = end;
  const char* start = scan::SkipSpaces(head.body);
  const bool had_level = head.record.level != Level::kNone;
  const char* const limit = std::exchange(tools_.limit, end);
  // Against a stated level, a message that merely starts with "ERROR" does not count.
  if (ReadInner({start, end}) &&
      (!had_level || inner_.stamp.ms != kNoTime || inner_.structured())) {
    AdoptInner(head);
    // A level alone may be the message's first word.
    if (inner_.stamp.ms != kNoTime || !scan::IsLetter(*start) || inner_.structured())
      head.body = inner_.body;
  } else if (!had_level) {
    head.record.level = LeadingLevel(start);
  }
  tools_.limit = limit;
}

void HeaderReader::ReadCarriedField(Head& head) {
  const FieldCollector& fields = tools_.fields;
  const bool had_level = head.record.level != Level::kNone;
  if ((had_level && !fields.HasSyslogLevel()) || !fields.HasText()) return;
  // journald gives one priority to all that a service prints.
  const bool captured =
      fields.Get(FieldRole::kTransport) == "stdout" && head.record.level == Level::kInfo;
  const bool trusts_level = head.stamp.ms != kNoTime && (!had_level || captured);
  const std::string_view message = head.record.message;
  head.carried_line.assign(message).append(kPadding + 1, '\n');
  const std::string_view copy(head.carried_line.data(), message.size());
  const char* const limit = std::exchange(tools_.limit, copy.data());
  if (ReadInner(copy.substr(0, copy.find('\n'))) &&
      (trusts_level || inner_.structured() ||
       (inner_.stamp.ms != kNoTime && inner_.record.level != Level::kNone))) {
    AdoptInner(head);
    if (!inner_.structured())
      head.record.message = scan::Trim(copy.substr(inner_.body - copy.data()));
  } else if (captured && (StartsCrash(copy) || StartsWithException(copy))) {
    head.record.level = Level::kNone;
  }
  tools_.limit = limit;
}

}  // namespace errsift
