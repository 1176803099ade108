#include "client/input/decode.h"

#include <unicode/ucnv.h>

#include <algorithm>
#include <array>
#include <functional>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "client/input/decompress.h"
#include "core/base/status.h"
#include "core/layout/json_array.h"
#include "core/layout/layouts.h"

namespace errsift {
namespace {

using namespace std::string_view_literals;

icu::LocalUConverterPointer OpenConverter(const std::string& name) {
  UErrorCode error = U_ZERO_ERROR;
  return icu::LocalUConverterPointer(ucnv_open(name.c_str(), &error));
}

class DecodedSource final : public ByteSource {
 public:
  DecodedSource(std::unique_ptr<ByteSource> source, const std::string& encoding)
      : source_(std::move(source)), from_(OpenConverter(encoding)), to_(OpenConverter("UTF-8")) {}

  absl::StatusOr<size_t> Read(std::span<char> buffer) override {
    char* out = buffer.data();
    while (out == buffer.data() && (has_output_ || !ended_)) {
      if (!has_output_) {
        ASSIGN_OR_RETURN(const size_t got, source_->Read(block_));
        next_ = block_.data();
        end_ = next_ + got;
        ended_ = got == 0;
      }
      UErrorCode error = U_ZERO_ERROR;
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &out, buffer.data() + buffer.size(), &next_,
                     end_, pivot_.data(), &pivot_read_, &pivot_write_,
                     pivot_.data() + pivot_.size(), false, ended_, &error);
      has_output_ = error == U_BUFFER_OVERFLOW_ERROR;
      if (U_FAILURE(error) && !has_output_) {
        return absl::DataLossError(absl::StrCat("cannot be decoded: ", u_errorName(error)));
      }
    }
    return out - buffer.data();
  }

  bool Await(absl::Duration patience) override {
    return has_output_ || ended_ || source_->Await(patience);
  }

 private:
  std::unique_ptr<ByteSource> source_;
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::vector<char> block_ = std::vector<char>(64 << 10);
  const char* next_ = nullptr;
  const char* end_ = nullptr;
  std::array<UChar, 4096> pivot_{};
  UChar* pivot_read_ = pivot_.data();
  UChar* pivot_write_ = pivot_.data();
  bool has_output_ = false;
  bool ended_ = false;
};

// Changes bytes in place as they pass.
class RewrittenSource final : public ByteSource {
 public:
  RewrittenSource(std::unique_ptr<ByteSource> source, std::function<void(std::span<char>)> rewrite)
      : source_(std::move(source)), rewrite_(std::move(rewrite)) {}

  absl::StatusOr<size_t> Read(std::span<char> buffer) override {
    ASSIGN_OR_RETURN(const size_t got, source_->Read(buffer));
    rewrite_(buffer.first(got));
    return got;
  }
  bool Await(absl::Duration patience) override { return source_->Await(patience); }

 private:
  std::unique_ptr<ByteSource> source_;
  std::function<void(std::span<char>)> rewrite_;
};

// Progress bars use CR too, but end with a newline. A quoted field may hold newlines.
bool EndsLinesWithCr(std::string_view head) {
  const size_t first = head.find_first_of("\r\n");
  const size_t last = head.find_last_of("\r\n");
  return first != last && head[first] == '\r' && head[first + 1] != '\n' && head[last] == '\r';
}

}  // namespace

absl::Status CheckEncoding(const std::string& name) {
  if (name.empty() || OpenConverter(name).isValid()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("unknown encoding \"", absl::CHexEscape(name),
                                                 "\"; use a name such as GBK, latin1 or UTF-16LE"));
}

std::string ChooseEncoding(std::string_view head, const std::string& chosen) {
  UErrorCode error = U_ZERO_ERROR;
  const char* marked = ucnv_detectUnicodeSignature(head.data(), head.size(), nullptr, &error);
  const std::string name = marked != nullptr ? marked : chosen;
  return ucnv_compareNames(name.c_str(), "UTF-8") == 0 ? "" : name;
}

bool ExtendsAscii(const std::string& encoding) {
  return encoding.empty() || DecodeText("a\n", encoding) == "a\n";
}

std::string DecodeText(std::string_view bytes, const std::string& encoding) {
  std::string text(4 * bytes.size() + 4, '\0');
  UErrorCode error = U_ZERO_ERROR;
  const int32_t size = ucnv_convert("UTF-8", encoding.c_str(), text.data(), text.size(),
                                    bytes.data(), bytes.size(), &error);
  text.resize(std::min<size_t>(size, text.size()));
  return text;
}

absl::Status CheckIsText(std::string_view head) {
  struct Format {
    size_t offset;
    std::string_view magic;
    const char* description;
  };
  static constexpr Format kFormats[] = {
      {0, "\177ELF"sv, "a program or a core dump"},
      {0, "\x89PNG"sv, "a PNG image"},
      {0, "\xFF\xD8\xFF"sv, "a JPEG image"},
      {0, "%PDF-"sv, "a PDF document"},
      {0, "PK\3\4"sv, "a zip archive or a workbook; unpack it, or save it as CSV"},
      {0, "7z\xBC\xAF"sv, "a 7z archive; unpack it"},
      {257, "ustar\0"sv, "a tar archive; unpack it"},
      {257, "ustar  \0"sv, "a tar archive; unpack it"},
      {0, "SQLite format 3\0"sv, "an SQLite database"},
      {0, "LPKSHHRH"sv, "a systemd journal; print it with journalctl -o json --file"},
      {0, "ElfFile\0"sv, "a Windows event log; export it as CSV"}};
  const auto refuse = [](const char* description) {
    return absl::FailedPreconditionError(absl::StrCat("is binary, not log text: ", description));
  };
  for (const Format& format : kFormats) {
    if (head.size() > format.offset && head.substr(format.offset).starts_with(format.magic)) {
      return refuse(format.description);
    }
  }

  // Runs of NUL bytes say nothing: crashes and truncation leave them in text logs.
  head = head.substr(0, 8 << 10);
  size_t others = 0;
  size_t controls = 0;
  size_t lone_nuls = 0;
  for (size_t i = 0; i < head.size(); ++i) {
    const auto c = static_cast<uint8_t>(head[i]);
    others += c != 0;
    controls += (c > 0 && c < '\a') || (c > '\r' && c < ' ' && c != 0x1B);
    lone_nuls += c == 0 && i >= 2 && head[i - 1] != 0 && head[i - 2] == 0;
  }
  // Nine in a hundred random bytes are such controls.
  constexpr size_t kEnough = 16;
  if (lone_nuls >= kEnough && lone_nuls * 4 > head.size()) {
    return refuse("it may be UTF-16 with no byte order mark; try --encoding UTF-16LE or UTF-16BE");
  }
  const size_t lines = std::ranges::count(head, '\n');
  if (controls >= kEnough && controls * 20 > others && controls > 5 * lines) {
    return refuse("it is full of control bytes");
  }
  return absl::OkStatus();
}

absl::StatusOr<TextSource> OpenText(std::unique_ptr<ByteSource> bytes,
                                    const std::string& encoding) {
  TextSource text;
  ASSIGN_OR_RETURN(text.source, PeekedSource::Create(std::move(bytes), kDetectBytes + 1));
  const auto stack = [&](std::unique_ptr<ByteSource> source) {
    text.is_verbatim = false;
    ASSIGN_OR_RETURN(text.source, PeekedSource::Create(std::move(source), kDetectBytes + 1));
    return absl::OkStatus();
  };
  const auto rewrite = [&](std::function<void(std::span<char>)> change) {
    return stack(std::make_unique<RewrittenSource>(std::move(text.source), std::move(change)));
  };

  if (IsCompressed(text.source->head())) {
    ASSIGN_OR_RETURN(std::unique_ptr<ByteSource> decompressed, Decompress(std::move(text.source)));
    RETURN_IF_ERROR(stack(std::move(decompressed)));
  }
  if (const std::string name = ChooseEncoding(text.source->head(), encoding); !name.empty()) {
    RETURN_IF_ERROR(stack(std::make_unique<DecodedSource>(std::move(text.source), name)));
  }
  RETURN_IF_ERROR(CheckIsText(text.source->head()));
  if (EndsLinesWithCr(text.source->head())) {
    RETURN_IF_ERROR(rewrite([](std::span<char> part) { std::ranges::replace(part, '\r', '\n'); }));
  }
  if (StartsJsonArray(text.source->head())) {
    RETURN_IF_ERROR(rewrite([flattener = JsonArrayFlattener()](std::span<char> part) mutable {
      flattener.Rewrite(part);
    }));
  }
  return text;
}

}  // namespace errsift
