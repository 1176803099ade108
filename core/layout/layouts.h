// Cuts log text into records. A layout says how a logger prints them; the built-in ones are in
// config/layouts.yaml, and operators can add their own.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "core/base/config_node.h"
#include "core/base/record.h"

namespace errsift {

struct ReadOptions {
  absl::TimeZone zone;  // of times that name none
  int64_t now_ms = 0;   // a date with no year is the latest that is not well after this
};

using RecordSink = absl::FunctionRef<void(const Record&)>;

// For one thread. It can read many chunks, and none changes how another is read.
class RecordReader {
 public:
  virtual ~RecordReader() = default;

  // `chunk` holds whole records and is followed by kPadding readable bytes.
  virtual void Read(std::string_view chunk, const ReadOptions& options, RecordSink sink) = 0;

  // Gives exactly one record, whatever `text` holds and in whichever layout. Needs no padding.
  virtual void ReadOne(std::string_view text, const ReadOptions& options, RecordSink sink) = 0;
};

// Immutable, and shared between threads.
class Layouts {
 public:
  // `section` is the operator's `layouts:` node, or absent.
  static absl::StatusOr<std::shared_ptr<const Layouts>> Create(const ConfigNode& section);

  // The spec of the text that starts with `head`, such as "log4j" or "cri+json". A spec holds all
  // that is needed to read any chunk of that text. `head` needs no padding.
  std::string Detect(std::string_view head) const;

  // INVALID_ARGUMENT, listing the known names, if the spec is unknown.
  absl::StatusOr<std::unique_ptr<RecordReader>> Open(std::string_view spec) const;
};

}  // namespace errsift
