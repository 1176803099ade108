// Turns the bytes of a file into UTF-8 lines.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "client/input/byte_source.h"

namespace errsift {

// INVALID_ARGUMENT unless the name is empty or ICU knows it.
absl::Status CheckEncoding(const std::string& name);

// The encoding that a byte order mark names, or else `chosen`. Empty for UTF-8.
std::string ChooseEncoding(std::string_view head, const std::string& chosen);

// Whether the encoding writes ASCII, and so newlines, as ASCII does.
bool ExtendsAscii(const std::string& encoding);

// The encoding has passed CheckEncoding.
std::string DecodeText(std::string_view bytes, const std::string& encoding);

// FAILED_PRECONDITION, naming what the bytes are, if they are not text.
absl::Status CheckIsText(std::string_view head);

struct TextSource {
  std::unique_ptr<PeekedSource> source;
  bool is_verbatim = true;  // it gives the file's own bytes
};

// Decompresses and decodes, and makes lines of a JSON array and of text that ends lines with CR.
absl::StatusOr<TextSource> OpenText(std::unique_ptr<ByteSource> bytes, const std::string& encoding);

}  // namespace errsift
