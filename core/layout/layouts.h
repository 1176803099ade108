// Cuts log text into records. A layout says how a logger prints them; the built-in ones are in
// config/layouts.yaml, and operators can add their own.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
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

// A border is the start of a line at which text can be cut in two.
enum class Border : uint8_t {
  kSure,    // the two parts give the records that the whole gives
  kLikely,  // the line is not plainly a continuation
};

// FindBorder looks at most this far.
inline constexpr size_t kBorderReach = 4 * kMaxRecordBytes;

// Detect looks at most this far.
inline constexpr size_t kDetectBytes = size_t{64} << 10;

// For one thread. It can read many chunks, and none changes how another is read.
class RecordReader {
 public:
  virtual ~RecordReader() = default;

  // `chunk` holds whole records and is followed by kPadding readable bytes.
  virtual void Read(std::string_view chunk, const ReadOptions& options, RecordSink sink) = 0;

  // Gives exactly one record, whatever `text` holds and in whichever layout. Needs no padding.
  virtual void ReadOne(std::string_view text, const ReadOptions& options, RecordSink sink) = 0;

  // A border soon after `from`. `text` is padded, and `is_whole` says that nothing follows it.
  virtual std::optional<size_t> FindBorder(std::string_view text, size_t from, Border kind,
                                           bool is_whole) = 0;

  // How much of `text` is records that no later line can continue. It starts at a record, and is
  // padded.
  virtual size_t SettledSize(std::string_view text) = 0;

  // Whether FindBorder can find a sure border in text that starts inside a record.
  virtual bool seekable() const = 0;
};

class LayoutDefinitions;

// Immutable, and shared between threads.
class Layouts {
 public:
  // `section` is the operator's `layouts:` node, or absent.
  static absl::StatusOr<std::shared_ptr<const Layouts>> Create(const ConfigNode& section);

  explicit Layouts(std::shared_ptr<const LayoutDefinitions> definitions)
      : definitions_(std::move(definitions)) {}

  // The spec of the text that starts with `head`, such as "log4j" or "cri+json". A spec holds all
  // that is needed to read any chunk of that text. `head` needs no padding.
  //
  // `chosen` is the user's spec, if any. Only what it leaves open is detected: the columns of
  // "csv", or what is inside "cri". An unknown one is returned as it is, for Open to refuse.
  std::string Detect(std::string_view head, std::string_view chosen = {}) const;

  // INVALID_ARGUMENT, listing the known names, if the spec is unknown.
  absl::StatusOr<std::unique_ptr<RecordReader>> Open(std::string_view spec) const;

 private:
  std::shared_ptr<const LayoutDefinitions> definitions_;
};

// The spec of text in which Detect found no headers.
inline constexpr std::string_view kHeadlessLayout = "text";

}  // namespace errsift
