// Reads files, folders and standard input as chunks of whole records, on many threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "core/layout/layouts.h"

namespace errsift {

struct InputOptions {
  std::string layout;    // empty: detected for each file
  std::string encoding;  // an ICU name; empty: UTF-8. A byte order mark overrides it.
  int threads = 1;
  size_t chunk_bytes = size_t{1} << 20;  // the usual size of a chunk
  // Whether a slow pipe's records are delivered without waiting for a full chunk. A stack trace
  // that stalls for a second then becomes two records, so turn it off if results wait for the end.
  bool flush_on_pause = true;
  // Told of each binary file in a folder, which is then skipped. If unset, such a file is an error.
  std::function<void(std::string_view note)> note;
  // Called from any worker, one call at a time. The total is 0 when it is unknown.
  std::function<void(uint64_t done_bytes, uint64_t total_bytes)> progress;
};

// The views stay valid until the callback that received the chunk returns.
struct InputChunk {
  std::string_view text;    // decoded whole records, padded, at most kMaxBatchBytes
  std::string_view layout;  // a spec for Layouts::Open
  std::string_view path;
  uint64_t index = 0;  // rises in input order over all files, with gaps
  int64_t now_ms = 0;  // for ReadOptions
};

using ChunkSink = absl::FunctionRef<absl::Status(int worker, const InputChunk&)>;

// `paths` names files, folders or "-". The sink runs on `options.threads` workers at once, each
// of which sees rising indexes. A missing or unreadable path fails before any chunk. The first
// error, the sink's included, stops the run and is returned. If there is an `in_order`, the worker
// then gives it the chunk too, one call at a time and in input order.
absl::Status ForEachChunk(std::span<const std::string> paths, const Layouts& layouts,
                          const InputOptions& options, ChunkSink sink,
                          std::optional<ChunkSink> in_order = std::nullopt);

}  // namespace errsift
