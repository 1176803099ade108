#include "core/layout/fields.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "core/layout/failure.h"

namespace errsift {
namespace {

constexpr size_t kLongestFieldName = 64;

std::string FoldFieldName(std::string_view name) {
  std::string folded;
  for (const char c : name) {
    // A leading underscore is part of the name: journald's _PID is not PID.
    if (c == ' ' || c == '-' || (c == '_' && !folded.empty())) continue;
    folded += absl::ascii_tolower(c);
  }
  return folded;
}

// Whether a message template says anything besides its {placeholders}.
bool HasOwnWords(std::string_view text) {
  int depth = 0;
  for (const char c : text) {
    depth += (c == '{') - (c == '}');
    if (depth <= 0 && (scan::IsLetter(c) || static_cast<uint8_t>(c) >= 0x80)) return true;
  }
  return false;
}

}  // namespace

void FieldNames::Add(std::string_view name, FieldRole role) {
  const std::string folded = FoldFieldName(name);
  for (size_t dot = 0; (dot = folded.find('.', dot + 1)) != std::string::npos;) {
    fields_[folded.substr(0, dot)].parent = true;
  }
  Field& field = fields_[folded];
  if (field.role != FieldRole::kOther) return;
  field.role = role;
  field.rank = next_rank_++;
}

Field FieldNames::Find(std::string_view name) const {
  if (name.size() > kLongestFieldName) return {};
  const auto found = fields_.find(FoldFieldName(name));
  return found == fields_.end() ? Field() : found->second;
}

void FieldCollector::Remember(Remembered& slot, std::string_view name) const {
  slot.name = name.substr(0, kLongestFieldName + 1);
  slot.field = names_.Find(slot.name);
}

void FieldCollector::Offer(Field field, std::string_view value) {
  if (field.role == FieldRole::kOther || value.empty()) return;
  if (field.role == FieldRole::kLevelWord) {
    if (!scan::IsLetter(value[0])) return;
    field.role = FieldRole::kLevel;
  }
  const auto role = static_cast<size_t>(field.role);
  if (Has(field.role) && ranks_[role] <= field.rank) return;
  const char* const end = value.data() + value.size();
  if (field.role == FieldRole::kLevel) {
    Level level = Level::kNone;
    if (!scan::LiesWithin(value, source_) || levels_.Read(value.data(), level) != end) {
      level = levels_.ReadValue(value);
    }
    if (level == Level::kNone) return;
    level_ = level;
  } else if (field.role == FieldRole::kTime) {
    Stamp stamp;
    const bool is_epoch = value.size() >= 10 && value[4] != '-';
    if (!scan::LiesWithin(value, source_) || (is_epoch ? TimeReader::ReadEpoch(value.data(), stamp)
                                                       : times_.Read(value.data(), stamp)) != end) {
      stamp = times_.ReadValue(value);
    }
    if (stamp.ms == kNoTime) return;
    stamp_ = stamp;
  } else if (field.role == FieldRole::kMessage) {
    if (std::ranges::all_of(value, scan::IsDigit)) return;  // `line` may be a line number
  } else if (field.role >= FieldRole::kErrorType) {
    if (value == "null" || value == "<nil>" || value == "None") return;
  }
  filled_ |= 1U << role;
  values_[role] = value;
  ranks_[role] = field.rank;
}

void FieldCollector::Finish(std::string_view otherwise, Head& head) {
  Record& record = head.record;
  head.body = nullptr;
  head.continues = false;
  head.stamp = Has(FieldRole::kTime) ? stamp_ : Stamp();
  if (Has(FieldRole::kDate) && !head.stamp.has_date) {
    head.storage.assign(Get(FieldRole::kDate));
    if (Has(FieldRole::kTime)) head.storage.append(" ").append(Get(FieldRole::kTime));
    if (const Stamp whole = times_.ReadValue(head.storage); whole.has_date) head.stamp = whole;
  }
  record.level = Has(FieldRole::kLevel) ? level_ : Level::kNone;
  record.service = Get(FieldRole::kService);
  if (record.service.empty() && Has(FieldRole::kLevel) &&
      scan::IsDigit(Get(FieldRole::kLevel)[0])) {
    record.service = Get(FieldRole::kProgram);
  }
  record.release = Get(FieldRole::kRelease);
  record.trace_id = Get(FieldRole::kTraceId);

  std::string_view message = Get(FieldRole::kMessage);
  if (message.empty() && Has(FieldRole::kTemplate)) {
    message = HasOwnWords(Get(FieldRole::kTemplate)) ? Get(FieldRole::kTemplate) : otherwise;
  }
  if (!HasText()) message = otherwise;
  const bool has_errors = filled_ >> static_cast<int>(FieldRole::kErrorType) != 0 && HasText();
  if (!has_errors && scan::LiesWithin(message, source_)) {
    record.message = message;
    return;
  }
  if (!HasText()) filled_ = 0;
  ComposeMessage(message,
                 {Get(FieldRole::kErrorType), Get(FieldRole::kError), Get(FieldRole::kCause),
                  Get(FieldRole::kStack)},
                 head.storage);
  const size_t size = head.storage.size();
  head.storage.append(kPadding + 1, '\n');
  record.message = {head.storage.data(), size};
}

}  // namespace errsift
