#include "server/api/decode.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/gzip_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <google/protobuf/wire_format_lite.h>

#include <deque>
#include <vector>

#include "absl/strings/str_cat.h"

namespace errsift {
namespace {

namespace io = google::protobuf::io;

class PieceStream {
 public:
  explicit PieceStream(Pieces pieces) : joined_(Streams(pieces), pieces.size()) {}
  io::ZeroCopyInputStream* get() { return &joined_; }

 private:
  io::ZeroCopyInputStream* const* Streams(Pieces pieces) {
    for (const std::string_view piece : pieces) {
      pointers_.push_back(&arrays_.emplace_back(piece.data(), piece.size()));
    }
    return pointers_.data();
  }

  std::deque<io::ArrayInputStream> arrays_;
  std::vector<io::ZeroCopyInputStream*> pointers_;
  io::ConcatenatingInputStream joined_;
};

bool HasTooManyEntries(Pieces pieces) {
  PieceStream stream(pieces);
  io::CodedInputStream coded(stream.get());
  // The request's other fields are entries on the wire too.
  for (size_t entries = 0; entries < kMaxRequestEntries + 16; ++entries) {
    const uint32_t tag = coded.ReadTag();
    if (tag == 0 || !google::protobuf::internal::WireFormatLite::SkipField(&coded, tag))
      return false;
  }
  return true;
}

// The parser then fills a chunk in place, and padding it needs no second copy.
void ReserveChunk(Message& request, size_t bytes) {
  const auto* field = request.GetDescriptor()->FindFieldByName("chunk");
  if (field == nullptr) return;
  std::string room;
  room.reserve(bytes + kPadding);
  request.GetReflection()->SetString(&request, field, std::move(room));
}

}  // namespace

absl::StatusOr<std::string> InflateRequest(Pieces compressed) {
  PieceStream stream(compressed);
  io::GzipInputStream inflated(stream.get());
  std::string bytes;
  const void* data = nullptr;
  for (int size = 0; inflated.Next(&data, &size);) {
    if (bytes.size() + size > kMaxRequestBytes) {
      return absl::ResourceExhaustedError(absl::StrCat(
          "decompressed, the request is over the limit of ", kMaxRequestBytes >> 20, " MiB"));
    }
    bytes.append(static_cast<const char*>(data), size);
  }
  if (inflated.ZlibErrorCode() != Z_STREAM_END) {
    return absl::InvalidArgumentError("the request's compressed data is damaged or cut short");
  }
  return bytes;
}

absl::StatusOr<std::shared_ptr<Message>> DecodeRequest(const Method& method, Pieces pieces) {
  size_t bytes = 0;
  for (const std::string_view piece : pieces) bytes += piece.size();
  if (bytes > 2 * kMaxRequestEntries && HasTooManyEntries(pieces)) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "the request is over the limit of ", kMaxRequestEntries, " entries; send smaller batches"));
  }
  google::protobuf::ArenaOptions options;
  options.start_block_size = 1 << 10;
  options.max_block_size = 64 << 10;
  const auto arena = std::make_shared<google::protobuf::Arena>(options);
  const std::shared_ptr<Message> request(arena, method.prototype->New(arena.get()));
  if (bytes > options.max_block_size) ReserveChunk(*request, bytes);
  PieceStream stream(pieces);
  if (!request->ParseFromZeroCopyStream(stream.get())) {
    return absl::InvalidArgumentError(
        absl::StrCat("the request is not a valid ", request->GetTypeName(),
                     ": it is malformed, nested over 100 deep, or has a string that is not UTF-8"
                     " (send such text as a chunk)"));
  }
  return request;
}

}  // namespace errsift
