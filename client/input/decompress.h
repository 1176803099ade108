// gzip, zstd, xz, bzip2 and lz4, told apart by their first bytes. A stream that is cut short or
// fails its checksum is an error.
#pragma once

#include <memory>
#include <string_view>

#include "client/input/byte_source.h"

namespace errsift {

bool IsCompressed(std::string_view head);

// The source's head must be compressed.
absl::StatusOr<std::unique_ptr<ByteSource>> Decompress(std::unique_ptr<PeekedSource> source);

}  // namespace errsift
