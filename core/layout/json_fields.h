// Reads the fields of a JSON object.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "core/layout/fields.h"

namespace errsift {

// For one thread. Each text is followed by kPadding readable bytes, and what is read from it stays
// valid until the next call.
class JsonFields {
 public:
  JsonFields();
  ~JsonFields();

  // False unless `text` is one object, in valid UTF-8.
  bool Collect(std::string_view text, FieldCollector& collector);

  // Whether the last object was in Serilog's compact format, which leaves out the level
  // Information.
  bool implies_info() const;

  struct DockerLine {
    std::string_view log;
    std::string_view stream;  // within the line, as the time is
    std::string_view time;
  };
  std::optional<DockerLine> ReadDockerLine(std::string_view line);

 private:
  class Parser;
  std::unique_ptr<Parser> parser_;  // made on first use
};

// Copies a faulty object to `out` with the faults mended that logs often have: invalid UTF-8, raw
// control characters in strings, and a cut for length. Padding follows the result. Returns nothing
// if it has none of them.
std::optional<std::string_view> MendJson(std::string_view text, std::string& out);

}  // namespace errsift
