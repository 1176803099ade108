// Streams of bytes, which can be stacked: a file, its decompression, its decoding. Each is for one
// thread at a time.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace errsift {

class ByteSource {
 public:
  virtual ~ByteSource() = default;

  // Waits for at least one byte. Returns 0 at the end.
  virtual absl::StatusOr<size_t> Read(std::span<char> buffer) = 0;

  // Waits at most so long, and returns whether Read has something to go on.
  virtual bool Await(absl::Duration /*patience*/) { return true; }
};

// Reads a descriptor that it does not own, from its current offset.
class DescriptorSource final : public ByteSource {
 public:
  explicit DescriptorSource(int descriptor) : descriptor_(descriptor) {}
  absl::StatusOr<size_t> Read(std::span<char> buffer) override;
  bool Await(absl::Duration patience) override;

 private:
  int descriptor_;
};

// A source whose start can be looked at before it is read.
class PeekedSource final : public ByteSource {
 public:
  // The head has `size` bytes, unless the source ends, or pauses after a whole line.
  static absl::StatusOr<std::unique_ptr<PeekedSource>> Create(std::unique_ptr<ByteSource> source,
                                                              size_t size);
  explicit PeekedSource(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}

  std::string_view head() const { return head_; }
  absl::StatusOr<size_t> Read(std::span<char> buffer) override;
  bool Await(absl::Duration patience) override;

 private:
  std::unique_ptr<ByteSource> source_;
  std::string head_;
  size_t taken_ = 0;
  bool ended_ = false;
};

// How long a source must be silent to count as pausing.
inline constexpr absl::Duration kShortPause = absl::Milliseconds(100);

}  // namespace errsift
