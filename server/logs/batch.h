// Reads the records of a request that holds `lines`, `records` and a `chunk`.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "errsift/v1/logs.pb.h"
#include "server/tenant/workbench.h"

namespace errsift {

// Refers to the request, which must outlive it.
class Batch {
 public:
  // Checks the size, and makes room for padding after the request's chunk.
  template <class Request>
  static absl::StatusOr<Batch> Of(Request& request) {
    return Create(request.lines(), request.records(), *request.mutable_chunk(), request.layout());
  }

  size_t bytes() const { return bytes_; }

  // In the order lines, records, chunk. For an unknown layout it fails, and reads none.
  absl::Status Read(Workbench& bench, const ReadOptions& options, RecordSink sink) const;

 private:
  using Lines = google::protobuf::RepeatedPtrField<std::string>;
  using Records = google::protobuf::RepeatedPtrField<v1::LogRecord>;

  static absl::StatusOr<Batch> Create(const Lines& lines, const Records& records,
                                      std::string& chunk, std::string_view layout);

  const Lines* lines_ = nullptr;
  const Records* records_ = nullptr;
  std::string_view chunk_;
  std::string_view layout_;
  size_t bytes_ = 0;
};

}  // namespace errsift
