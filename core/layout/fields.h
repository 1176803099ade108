// Makes a record from named fields, whether JSON, logfmt or CSV holds them.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/layout/head.h"
#include "core/layout/level_words.h"

namespace errsift {

enum class FieldRole : uint8_t {
  kTime,
  kDate,
  kLevel,
  kLevelWord,  // a level unless it is a number: `status` may be "error" or 200
  kService,
  kProgram,  // a service only beside a numeric level, as pino and bunyan write `name`
  kRelease,
  kTraceId,
  kTransport,  // "stdout" if journald captured the line, and so made up its level
  kEnvelope,   // an object whose fields count as the record's, where it has none of its own
  kMessage,
  kTemplate,
  kErrorType,
  kError,
  kCause,
  kStack,
  kOther,
};

// The config keys of the roles, in their order.
inline constexpr std::array<std::string_view, 16> kFieldRoleNames = {
    "time",       "date",     "level",     "level_word", "service", "program",
    "release",    "trace_id", "transport", "envelope",   "message", "template",
    "error_type", "error",    "cause",     "stack"};

struct Field {
  FieldRole role = FieldRole::kOther;
  bool parent = false;  // known names continue this one after a dot
  uint16_t rank = 0;    // of two fields in one role, the lower wins
};

// Names match in any case, and whatever spaces, hyphens and underscores they hold.
class FieldNames {
 public:
  // The name ranks after all that were added before it, and keeps a role that it already has.
  void Add(std::string_view name, FieldRole role);
  Field Find(std::string_view name) const;

 private:
  absl::flat_hash_map<std::string, Field> fields_;
  uint16_t next_rank_ = 0;
};

// For one thread. Values must stay valid until Finish.
class FieldCollector {
 public:
  FieldCollector(const FieldNames& names, TimeReader& times, LevelReader& levels)
      : names_(names), times_(times), levels_(levels) {}

  // `source` is followed by a newline and padding. Values within it are not copied.
  void Start(std::string_view source) {
    source_ = source;
    filled_ = 0;
    position_ = 0;
  }

  // Looks up the record's next key. It is quick when records repeat their order of keys.
  Field Find(std::string_view name) {
    Remembered& slot = remembered_[position_++ % remembered_.size()];
    if (slot.name != name) Remember(slot, name);
    return slot.field;
  }

  void Offer(Field field, std::string_view value);
  bool Has(FieldRole role) const { return (filled_ >> static_cast<int>(role) & 1) != 0; }
  bool HasText() const {
    return Has(FieldRole::kMessage) || Has(FieldRole::kError) || Has(FieldRole::kStack) ||
           Has(FieldRole::kErrorType) || Has(FieldRole::kTemplate);
  }
  bool HasSyslogLevel() const { return Get(FieldRole::kLevel).size() == 1; }
  std::string_view Get(FieldRole role) const {
    return Has(role) ? values_[static_cast<int>(role)] : std::string_view();
  }

  // Fills `head`. Its message is the message and error fields, or `otherwise` if there are none.
  // Unless it lies within the source, the message is copied to the head.
  void Finish(std::string_view otherwise, Head& head);

 private:
  struct Remembered {
    std::string name;
    Field field;
  };

  void Remember(Remembered& slot, std::string_view name) const;

  const FieldNames& names_;
  TimeReader& times_;
  LevelReader& levels_;
  std::array<Remembered, 32> remembered_;
  size_t position_ = 0;

  std::string_view source_;
  uint32_t filled_ = 0;
  std::array<std::string_view, kFieldRoleNames.size()> values_;
  std::array<uint16_t, kFieldRoleNames.size()> ranks_{};
  Level level_ = Level::kNone;
  Stamp stamp_;
};

}  // namespace errsift
