// Whatever decodes as a block encodes to the same bytes.
#include <cstdint>
#include <cstdlib>

#include "server/journal/encoding.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  errsift::DecodeBlock("context", input);
  // With a good checksum, so that the fuzzer gets past it.
  const std::string sealed = errsift::SealBytes("context", input);
  const auto content = errsift::DecodeBlock("context", sealed);
  if (content && errsift::EncodeBlock("context", *content) != sealed) std::abort();
  return 0;
}
