// What the first line of a record says about it.
#pragma once

#include <string>
#include <string_view>

#include "core/base/record.h"
#include "core/layout/timestamp.h"

namespace errsift {

// The traits of a layout that outlast the matching of its header.
struct LayoutTraits {
  std::string name;
  bool carrier = false;  // the message may have a header of its own
  bool escapes = false;  // control characters are written as rsyslog does: #012
  std::string ends_at;   // the message stops before this text
};

struct Head {
  void Reset() {
    record.level = Level::kNone;
    record.service = {};
    record.release = {};
    record.trace_id = {};
    stamp = {};
    body = nullptr;
    continues = false;
  }

  bool structured() const { return body == nullptr; }

  Record record;  // the level, service, release and trace id, and a structured record's message
  Stamp stamp;
  const LayoutTraits* layout = nullptr;
  const char* body = nullptr;      // where a text record's message starts
  const char* line_end = nullptr;  // of a structured record's line
  const char* carried = nullptr;   // under a carrier's header, where the carried line starts
  bool continues = false;  // the line belongs to the record before it, as a DETAIL line does

  // Text that the record's views may point into, when it is not a part of the line. Each is padded,
  // so it is on the heap and keeps its address when swapped.
  std::string storage;       // a composed message
  std::string mended;        // a faulty JSON line, made readable
  std::string carried_line;  // a message that is read again as a line
  std::string carried_storage;
  std::string carried_mended;
};

}  // namespace errsift
