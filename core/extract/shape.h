// The one pass that every record takes: it drops the values and leaves the message's shape.
//
// A run is a longest stretch of ASCII letters, digits, "_" and "-", and in a message of one line
// also of "+" and "/", so that a UUID or a base64 string is one run. A run that holds a digit is a
// value, and becomes a single "0". In a message of several lines, a run with just one digit that is
// not its first byte stays, because stack frames have names such as "S3Client".
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace errsift {

// For one thread. kPadding readable bytes must follow each message. A shape stays valid until the
// next scan.
class ShapeScanner {
 public:
  // Gives up at a newline, "{", backslash or ESC, which may need work before the scan.
  std::optional<std::string_view> ScanPlain(std::string_view message);

  std::string_view Scan(std::string_view message);

  // The run of the message last scanned that became the shape's value number `ordinal`, from 0.
  std::string_view Value(std::string_view message, size_t ordinal) const;

 private:
  void MakeRoom(size_t message_bytes);

  std::vector<char> shape_;
  std::vector<uint64_t> value_bits_;  // per 64 bytes of the message, one bit in each value
  bool several_lines_ = false;
};

// Where the structure of JSON is, in 64 bytes of text. Bit i stands for byte i.
struct JsonMarks {
  uint64_t keys;    // a colon after a quote, or after a quote and a space
  uint64_t prose;   // a space after a letter, the "u" of "\u", or a byte outside ASCII
  uint64_t opens;   // "{"
  uint64_t closes;  // "}"

  bool operator==(const JsonMarks&) const = default;
};

// Fills (text.size() + 63) / 64 marks. kPadding readable bytes must follow the text.
void MarkJson(std::string_view text, JsonMarks* marks);

}  // namespace errsift
