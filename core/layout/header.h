// Decides whether a line starts a record, and reads what it says. It tries, in order: the
// operator's patterns, JSON, the built-in patterns, logfmt and the generic reading. The result
// depends on the line alone, so a file may mix layouts.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/layout/definitions.h"
#include "core/layout/json_fields.h"
#include "core/layout/logfmt.h"

namespace errsift {

// For one thread. A head's views stay valid while the line and the head do.
class HeaderReader {
 public:
  // If `any_json`, every JSON object is a record. Otherwise one that has no message, or neither a
  // time nor a level, is taken for a payload.
  HeaderReader(std::shared_ptr<const LayoutDefinitions> definitions, bool day_first, bool any_json)
      : definitions_(std::move(definitions)),
        own_(definitions_->own_patterns()),
        built_in_(definitions_->built_in_patterns()),
        tools_(definitions_->fields(), day_first),
        any_json_(any_json) {}

  // `line` is followed by a newline and padding. On failure `head` holds rubbish.
  bool Read(std::string_view line, Head& head) {
    if (own_ == nullptr && built_in_.Match(line.data(), tools_, head)) {
      if (head.layout->carrier) ReadCarriedLine(line, head);
      return true;
    }
    return ReadOthers(line, head);
  }

  // Reads one JSON object of any number of lines, which is followed by padding.
  bool ReadJson(std::string_view text, Head& head);

  // Reads the header inside a structured record's message, where a shipper has put a whole line.
  void ReadCarriedField(Head& head);

  // The level of a line such as "Error: disk full", in which the word is part of the message.
  Level LeadingLevel(const char* line);

  HeaderTools& tools() { return tools_; }
  const HeaderTools& tools() const { return tools_; }

 private:
  bool ReadOthers(std::string_view line, Head& head);
  bool ReadStructured(std::string_view line, bool any_json, Head& head);
  bool CollectJson(std::string_view text, Head& head);
  bool ReadLogfmt(std::string_view line, Head& head);
  void ReadCarriedLine(std::string_view line, Head& head);
  bool ReadJsonAfterNames(std::string_view text, Head& head);
  bool ReadInner(std::string_view line);
  void AdoptInner(Head& head);

  const std::shared_ptr<const LayoutDefinitions> definitions_;
  const PatternTree* const own_;
  const PatternTree& built_in_;
  HeaderTools tools_;
  const bool any_json_;
  JsonFields json_;
  LogfmtFields logfmt_;
  Head inner_;  // of the line inside a carrier
};

}  // namespace errsift
