// Turns a message into its template, a pure function of the message and the rules.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "core/extract/rules.h"

namespace errsift {

// The views stay valid until the next Extract, and `code` no longer than the message.
struct Extraction {
  uint64_t id;            // StableHash(text)
  std::string_view text;  // valid UTF-8, redacted, about 4 KiB at most
  std::string_view code;  // the record's status or error code, at most 16 bytes, or empty
};

// For one thread. Cheap to construct. Its cache stays bounded on any input.
class Extractor {
 public:
  explicit Extractor(std::shared_ptr<const Rules> rules);
  Extractor(Extractor&&) noexcept;
  Extractor& operator=(Extractor&&) noexcept;
  ~Extractor();

  // kPadding readable bytes must follow the message.
  Extraction Extract(std::string_view padded_message);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace errsift
