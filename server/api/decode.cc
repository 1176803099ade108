#include "server/api/decode.h"

#include <glog/logging.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <google/protobuf/wire_format_lite.h>
#include <zlib.h>

#include <deque>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "core/base/status.h"

namespace errsift {
namespace {

namespace io = google::protobuf::io;

constexpr int kDecodeBlockBytes = 64 << 10;

class PieceStream {
 public:
  explicit PieceStream(Pieces pieces) : joined_(Streams(pieces), pieces.size()) {}
  io::ZeroCopyInputStream* get() { return &joined_; }

 private:
  io::ZeroCopyInputStream* const* Streams(Pieces pieces) {
    for (const std::string_view piece : pieces) {
      pointers_.push_back(&arrays_.emplace_back(piece.data(), piece.size(), kDecodeBlockBytes));
    }
    return pointers_.data();
  }

  std::deque<io::ArrayInputStream> arrays_;
  std::vector<io::ZeroCopyInputStream*> pointers_;
  io::ConcatenatingInputStream joined_;
};

// Ends early once the request that is being parsed from it takes too much memory.
class MeteredStream final : public io::ZeroCopyInputStream {
 public:
  MeteredStream(Pieces pieces, const Message& request) : pieces_(pieces), request_(request) {}

  bool Next(const void** data, int* size) override {
    return CheckRequestMemory(request_).ok() && inner_->Next(data, size);
  }
  void BackUp(int count) override { inner_->BackUp(count); }
  bool Skip(int count) override { return inner_->Skip(count); }
  int64_t ByteCount() const override { return inner_->ByteCount(); }

 private:
  PieceStream pieces_;
  io::ZeroCopyInputStream* const inner_ = pieces_.get();
  const Message& request_;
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

std::shared_ptr<Message> NewRequest(const Message& prototype) {
  google::protobuf::ArenaOptions options;
  options.start_block_size = 1 << 10;
  options.max_block_size = kDecodeBlockBytes;
  const auto arena = std::make_shared<google::protobuf::Arena>(options);
  return {arena, prototype.New(arena.get())};
}

absl::Status CheckRequestMemory(const Message& part) {
  if (part.GetArena()->SpaceAllocated() <= kMaxDecodedBytes) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat("decoded, the request is over the limit of ",
                                                   kMaxDecodedBytes >> 20,
                                                   " MiB; send smaller batches"));
}

// Protobuf's GzipInputStream would take data that is cut short for whole.
absl::StatusOr<std::string> InflateRequest(Pieces compressed) {
  constexpr int kGzipOrZlib = MAX_WBITS + 32;
  z_stream stream{};
  CHECK_EQ(inflateInit2(&stream, kGzipOrZlib), Z_OK);
  const absl::Cleanup end = [&stream] { inflateEnd(&stream); };
  std::string bytes;
  size_t size = 0;
  int result = Z_OK;
  for (const std::string_view piece : compressed) {
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(piece.data()));
    stream.avail_in = piece.size();
    // A checksum comes last, so no output is still due once the input is used up.
    while (stream.avail_in > 0 && (result == Z_OK || result == Z_STREAM_END)) {
      if (result == Z_STREAM_END) inflateReset(&stream);  // gzip files may be joined
      bytes.resize(size + kDecodeBlockBytes);
      stream.next_out = reinterpret_cast<Bytef*>(&bytes[size]);
      stream.avail_out = kDecodeBlockBytes;
      result = inflate(&stream, Z_NO_FLUSH);
      size = bytes.size() - stream.avail_out;
      if (size > kMaxRequestBytes) {
        return absl::ResourceExhaustedError(absl::StrCat(
            "decompressed, the request is over the limit of ", kMaxRequestBytes >> 20, " MiB"));
      }
    }
  }
  if (result != Z_STREAM_END) {
    return absl::InvalidArgumentError("the request's compressed data is damaged or cut short");
  }
  bytes.resize(size);
  return bytes;
}

absl::StatusOr<std::shared_ptr<Message>> DecodeRequest(const Method& method, Pieces pieces) {
  size_t bytes = 0;
  for (const std::string_view piece : pieces) bytes += piece.size();
  if (bytes > 2 * kMaxRequestEntries && HasTooManyEntries(pieces)) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "the request is over the limit of ", kMaxRequestEntries, " entries; send smaller batches"));
  }
  std::shared_ptr<Message> request = NewRequest(*method.prototype);
  if (bytes > kDecodeBlockBytes) ReserveChunk(*request, bytes);
  MeteredStream stream(pieces, *request);
  const bool parsed = request->ParseFromZeroCopyStream(&stream);
  RETURN_IF_ERROR(CheckRequestMemory(*request));
  if (!parsed) {
    return absl::InvalidArgumentError(
        absl::StrCat("the request is not a valid ", request->GetTypeName(),
                     ": it is malformed, nested over 100 deep, or has a string that is not UTF-8"
                     " (send such text as a chunk)"));
  }
  return request;
}

}  // namespace errsift
