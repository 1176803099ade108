#include "client/input/decompress.h"

#include <archive.h>
#include <zlib.h>

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/base/status.h"

namespace errsift {
namespace {

using namespace std::string_view_literals;

constexpr size_t kCompressedBlock = 128 << 10;

struct Compression {
  const char* name;
  std::string_view magic;
  size_t offset;
  int (*enable)(archive*);  // null for gzip, whose checksum libarchive 3.6 does not verify
};

const Compression* FindCompression(std::string_view head) {
  static constexpr Compression kCompressions[] = {
      {"gzip", "\x1F\x8B"sv, 0, nullptr},
      {"zstd", "\x28\xB5\x2F\xFD"sv, 0, archive_read_support_filter_zstd},
      {"zstd", "\x50\x2A\x4D\x18"sv, 0, archive_read_support_filter_zstd},  // pzstd's first frame
      {"xz",
       "\xFD"
       "7zXZ\0"sv,
       0, archive_read_support_filter_xz},
      {"bzip2", "1AY&SY"sv, 4, archive_read_support_filter_bzip2},
      {"bzip2", "\x17\x72\x45\x38\x50\x90"sv, 4, archive_read_support_filter_bzip2},  // no blocks
      {"lz4", "\x04\x22\x4D\x18"sv, 0, archive_read_support_filter_lz4}};
  for (const Compression& compression : kCompressions) {
    if (compression.offset > 0 && !head.starts_with("BZh")) continue;
    if (head.substr(std::min(compression.offset, head.size())).starts_with(compression.magic)) {
      return &compression;
    }
  }
  return nullptr;
}

absl::Status Damaged(const char* format, const char* detail) {
  return absl::DataLossError(
      absl::StrCat("the ", format, " data is truncated or corrupt",
                   detail != nullptr ? absl::StrCat(" (", detail, ")") : ""));
}

class GzipSource final : public ByteSource {
 public:
  explicit GzipSource(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {
    constexpr int kGzipOnly = 16;
    inflateInit2(&stream_, MAX_WBITS + kGzipOnly);  // a failure shows in the first inflate
  }
  ~GzipSource() override { inflateEnd(&stream_); }

  absl::StatusOr<size_t> Read(std::span<char> buffer) override {
    stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_.avail_out = buffer.size();
    while (stream_.avail_out == buffer.size()) {
      if (stream_.avail_in == 0 && !has_output_) {
        ASSIGN_OR_RETURN(stream_.avail_in, source_->Read(block_));
        stream_.next_in = reinterpret_cast<Bytef*>(block_.data());
        if (stream_.avail_in == 0 && in_member_) return Damaged("gzip", "it ends too soon");
        if (stream_.avail_in == 0) return 0;
      }
      if (!in_member_ && *stream_.next_in == 0) {  // padding between members
        ++stream_.next_in;
        --stream_.avail_in;
        continue;
      }
      const int result = inflate(&stream_, Z_NO_FLUSH);
      in_member_ = result != Z_STREAM_END;
      has_output_ = in_member_ && stream_.avail_out == 0;
      if (!in_member_) {
        inflateReset(&stream_);
      } else if (result != Z_OK && result != Z_BUF_ERROR) {
        return Damaged("gzip", stream_.msg);
      }
    }
    return buffer.size() - stream_.avail_out;
  }

  bool Await(absl::Duration patience) override {
    return stream_.avail_in > 0 || has_output_ || source_->Await(patience);
  }

 private:
  std::unique_ptr<ByteSource> source_;
  std::vector<char> block_ = std::vector<char>(kCompressedBlock);
  z_stream stream_{};
  bool in_member_ = false;
  bool has_output_ = false;  // zlib may hold more than the last buffer took
};

class ArchiveSource final : public ByteSource {
 public:
  ArchiveSource(std::unique_ptr<ByteSource> source, const Compression& compression)
      : source_(std::move(source)), compression_(compression) {}

  absl::Status Open() {
    compression_.enable(archive_.get());
    archive_read_support_format_raw(archive_.get());
    archive_read_support_format_empty(archive_.get());
    if (archive_read_open(archive_.get(), this, nullptr, Feed, nullptr) != ARCHIVE_OK)
      return Failure();
    // With too few bytes to recognise the format, libarchive passes them through.
    if (archive_filter_count(archive_.get()) < 2) return Failure();
    archive_entry* entry = nullptr;
    const int result = archive_read_next_header(archive_.get(), &entry);
    empty_ = result == ARCHIVE_EOF;
    return result == ARCHIVE_OK || empty_ ? absl::OkStatus() : Failure();
  }

  absl::StatusOr<size_t> Read(std::span<char> buffer) override {
    const ssize_t got =
        empty_ ? 0 : archive_read_data(archive_.get(), buffer.data(), buffer.size());
    if (got < 0) return Failure();
    // libarchive stops without a word at bytes that follow a stream and start no other.
    if (got == 0 && archive_filter_bytes(archive_.get(), -1) < fed_) {
      return Damaged(compression_.name, "other bytes follow its end");
    }
    return got;
  }

 private:
  static la_ssize_t Feed(archive*, void* context, const void** block) {
    auto& self = *static_cast<ArchiveSource*>(context);
    const absl::StatusOr<size_t> got = self.source_->Read(self.block_);
    self.read_status_ = got.status();
    if (!got.ok()) return ARCHIVE_FATAL;
    *block = self.block_.data();
    self.fed_ += *got;
    return *got;
  }

  absl::Status Failure() {
    if (!read_status_.ok()) return read_status_;
    return Damaged(compression_.name, archive_error_string(archive_.get()));
  }

  std::unique_ptr<ByteSource> source_;
  const Compression& compression_;
  std::vector<char> block_ = std::vector<char>(kCompressedBlock);
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
  absl::Status read_status_;
  int64_t fed_ = 0;
  bool empty_ = false;
};

}  // namespace

bool IsCompressed(std::string_view head) { return FindCompression(head) != nullptr; }

absl::StatusOr<std::unique_ptr<ByteSource>> Decompress(std::unique_ptr<PeekedSource> source) {
  const Compression& compression = *FindCompression(source->head());
  if (compression.enable == nullptr) return std::make_unique<GzipSource>(std::move(source));
  auto archive = std::make_unique<ArchiveSource>(std::move(source), compression);
  RETURN_IF_ERROR(archive->Open());
  return archive;
}

}  // namespace errsift
