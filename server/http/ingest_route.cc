#include "server/http/ingest_route.h"

#include <algorithm>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "errsift/v1/logs.pb.h"

namespace errsift {
namespace {

using namespace std::string_view_literals;

absl::Status ReadIngestQuery(std::string_view query, v1::IngestLogsRequest& batch) {
  const std::pair<std::string_view, std::string*> texts[] = {
      {"tenant", batch.mutable_tenant()},     {"service", batch.mutable_service()},
      {"release", batch.mutable_release()},   {"layout", batch.mutable_layout()},
      {"timezone", batch.mutable_timezone()}, {"producer_id", batch.mutable_producer_id()}};
  std::set<std::string> seen;
  for (const auto& [name, value] : ParseQuery(query)) {
    const auto fault = [&name = name](const char* problem) {
      return absl::InvalidArgumentError(
          absl::StrCat("the query parameter ", QuoteForError(name), " ", problem));
    };
    const auto* const text =
        std::ranges::find(texts, name, &std::pair<std::string_view, std::string*>::first);
    uint64_t sequence = 0;
    if (!seen.insert(name).second) return fault("is given twice");
    if (RepairUtf8(value) != value) return fault("is not UTF-8");
    if (text != std::end(texts)) {
      *text->second = value;
    } else if (name != "sequence") {
      return fault("is not tenant, service, release, layout, timezone, producer_id or sequence");
    } else if (absl::SimpleAtoi(value, &sequence)) {
      batch.set_sequence(sequence);
    } else {
      return fault("is not a whole number from 0 up");
    }
  }
  return absl::OkStatus();
}

absl::Status CheckIngestType(const std::string& type) {
  // Any other type is taken for text, as curl calls a file a form unless told otherwise.
  const std::pair<const char*, const char*> kAdvice[] = {
      {"msgpack", "set Fluent Bit's format to json_lines"},
      {"multipart/", "send the file itself, as curl --data-binary @FILE does"},
      {"protobuf", "OTLP logs go to /v1/logs"}};
  for (const auto& [word, advice] : kAdvice) {
    if (!absl::StrContains(type, word)) continue;
    return HttpError(415, absl::StrCat(QuoteForError(type), " is not log text: ", advice));
  }
  return absl::OkStatus();
}

// Of random bytes, one in ten is such a character. Runs of NUL say nothing, since a crash leaves
// them in text logs, but UTF-16 has single ones.
bool IsMostlyText(std::string_view head) {
  size_t controls = 0;
  for (size_t i = 0; i < head.size(); ++i) {
    const char c = head[i];
    if (static_cast<uint8_t>(c) >= ' ' && c != '\x7f') continue;
    const bool in_run = c == '\0' && (i == 0 || head[i - 1] == '\0');
    controls += !absl::ascii_isspace(c) && c != '\x1b' && !in_run;
  }
  return controls < std::max<size_t>(8, head.size() / 20);
}

absl::Status CheckIngestText(std::string_view body) {
  constexpr std::pair<std::string_view, const char*> kSignatures[] = {
      {"\xff\xfe"sv, "UTF-16"},  {"\xfe\xff"sv, "UTF-16"},       {"\x28\xb5\x2f\xfd"sv, "zstd"},
      {"\xfd\x37zXZ\0"sv, "xz"}, {"\x1f\x8b"sv, "gzip in gzip"}, {"PK\x03\x04"sv, "a zip archive"}};
  const char* found = IsMostlyText(body.substr(0, 4096)) ? nullptr : "binary data or UTF-16";
  for (const auto& [signature, name] : kSignatures) {
    if (body.starts_with(signature)) found = name;
  }
  if (found == nullptr) return absl::OkStatus();
  return HttpError(415, absl::StrCat("the body is ", found,
                                     ", not UTF-8 text; `errsift ingest` reads other encodings "
                                     "and compressed files"));
}

}  // namespace

Codec ChooseIngestCodec(const Method& /*method*/, const HttpRequest& request) {
  const auto batch = std::make_shared<v1::IngestLogsRequest>();
  Codec codec{[batch](std::string& body) -> absl::StatusOr<std::shared_ptr<Message>> {
    RETURN_IF_ERROR(CheckIngestText(body));
    if (!body.empty()) batch->mutable_chunk()->swap(body);
    return batch;
  }};
  codec.refusal = CheckIngestType(request.MediaType());
  codec.refusal.Update(ReadIngestQuery(request.query, *batch));
  return codec;
}

}  // namespace errsift
