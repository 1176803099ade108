// The one pass that every record takes: it drops the values and leaves the message's shape.
//
// A run is a longest stretch of ASCII letters, digits, "_" and "-", and in a message of one line
// also of "+" and "/", so that a UUID or a base64 string is one run. The slashes of "://" are in no
// run. A run that holds a digit is a value, and becomes a single "0". In a message of several
// lines, a run with just one digit that is not its first byte stays, because stack frames have
// names such as "S3Client".
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace errsift {

struct MessageShape {
  std::string_view text;
  uint64_t hash;  // of the text; never stored
};

// For one thread. kPadding readable bytes must follow each message. A shape stays valid until the
// next scan.
class ShapeScanner {
 public:
  // Gives up, with a null text, at a newline, "{", backslash or ESC, which may need work first.
  MessageShape ScanPlain(std::string_view message);

  MessageShape Scan(std::string_view message);

  // The run of the message last scanned that became the shape's value number `ordinal`, from 0.
  std::string_view Value(std::string_view message, size_t ordinal) const;

  // Where the values of the message last scanned end, if their last seven bytes hold no digit.
  std::span<const uint32_t> wordy_ends() const { return {wordy_ends_.data(), notes_.wordy_count}; }

  // What a scan writes beside the shape.
  struct Notes {
    uint64_t* value_bits;
    uint32_t* wordy_ends;
    size_t wordy_count;
  };

 private:
  void MakeRoom(size_t message_bytes);

  std::vector<char> shape_;
  std::vector<uint64_t> value_bits_;  // per 64 bytes of the message, one bit in each value
  std::vector<uint32_t> wordy_ends_;
  Notes notes_{};
  bool several_lines_ = false;
};

// Where the structure of JSON is in a text. The lists are in rising order.
class JsonIndex {
 public:
  // kPadding readable bytes must follow the text, which must be shorter than 4 GiB.
  void Build(std::string_view text);

  // The offsets of the colons that follow a quote, or a quote and a space.
  std::span<const uint32_t> keys() const { return {keys_.data(), counts_.keys}; }

  // Indices into keys() of those that prose follows before the next key: a space after a letter,
  // "\u", or a byte outside ASCII.
  std::span<const uint32_t> keys_with_prose() const { return {prose_.data(), counts_.prose}; }

  // The offsets of "{" and "}".
  std::span<const uint32_t> braces() const { return {braces_.data(), counts_.braces}; }

  struct Counts {
    size_t keys, prose, braces;
  };

 private:
  std::vector<uint32_t> keys_;
  std::vector<uint32_t> prose_;
  std::vector<uint32_t> braces_;
  Counts counts_{};
};

}  // namespace errsift
