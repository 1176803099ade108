// A text as its reader would see it, with the way back to the bytes it came from.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/redact/span.h"

namespace errsift {

// The source must outlive it.
class DecodedText {
 public:
  // Drops ANSI colour codes, whether their ESC is a byte or is written "\u001b", "\033" and so on.
  static DecodedText WithoutColours(std::string_view source);

  // Decodes ASCII punctuation written "%40", "\u0040", "\x40", "\/" or as an HTML entity.
  static DecodedText Unescaped(std::string_view source);

  bool changed() const { return !edits_.empty(); }
  std::string_view text() const { return changed() ? decoded_ : source_; }

  // The source of a span of text(), which must not be empty.
  SecretSpan ToSource(SecretSpan span) const;

 private:
  struct Edit {
    SecretSpan source;
    SecretSpan decoded;
  };
  struct Escape;

  // `read` is tried at each of the `leads` bytes.
  DecodedText(std::string_view source, std::string_view leads, Escape (*read)(std::string_view));
  SecretSpan SourceOfByte(size_t at) const;

  std::string_view source_;
  std::string decoded_;
  std::vector<Edit> edits_;
};

}  // namespace errsift
