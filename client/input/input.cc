#include "client/input/input.h"

#include <fstream>
#include <iostream>

#include "absl/time/clock.h"
#include "core/base/status.h"

namespace errsift {

absl::Status ForEachChunk(std::span<const std::string> paths, const Layouts& layouts,
                          const InputOptions& options, ChunkSink sink) {
  for (const std::string& path : paths) {
    if (path != "-" && !std::ifstream(path)) return absl::NotFoundError("cannot open " + path);
  }
  uint64_t index = 0;
  for (const std::string& path : paths) {
    std::ifstream file(path);
    std::istream& in = path == "-" ? std::cin : file;
    std::string layout = options.layout;
    for (std::string text, line; in; text.clear()) {
      while (text.size() < options.chunk_bytes && std::getline(in, line)) text += line + '\n';
      if (text.empty()) break;
      if (layout.empty()) layout = layouts.Detect(text);
      const size_t size = text.size();
      text.append(kPadding, '\0');
      RETURN_IF_ERROR(
          sink(0, {{text.data(), size}, layout, path, index++, absl::ToUnixMillis(absl::Now())}));
    }
  }
  return absl::OkStatus();
}

}  // namespace errsift
