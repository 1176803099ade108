#include "server/http/http_message.h"

#include <curl/curl.h>
#include <glog/logging.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/wrappers.pb.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/cord.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "core/base/text.h"
#include "server/api/api.h"

namespace errsift {
namespace {

constexpr absl::string_view kHttpStatusKey = "errsift/http-status";

// Senders retry 429 and 503, so nothing that would fail again may map to those.
int HttpStatusOf(const absl::Status& status) {
  int chosen = 0;
  if (const auto payload = status.GetPayload(kHttpStatusKey);
      payload && absl::SimpleAtoi(std::string(*payload), &chosen)) {
    return chosen;
  }
  using enum absl::StatusCode;
  switch (status.code()) {
    case kInvalidArgument:
    case kFailedPrecondition:
    case kOutOfRange:
      return 400;
    case kUnauthenticated:
      return 401;
    case kPermissionDenied:
      return 403;
    case kNotFound:
      return 404;
    case kAlreadyExists:
    case kAborted:
      return 409;
    case kResourceExhausted:
      return RetryDelay(status) ? 429 : 413;
    case kUnimplemented:
      return 501;
    case kCancelled:
    case kUnavailable:
      return 503;
    case kDeadlineExceeded:
      return 504;
    default:
      return 500;
  }
}

std::string PercentDecode(absl::string_view text) {
  if (text.empty()) return "";  // curl would take the length 0 for "up to the NUL"
  int size = 0;
  const std::unique_ptr<char, void (*)(void*)> decoded(
      curl_easy_unescape(nullptr, text.data(), static_cast<int>(text.size()), &size), curl_free);
  CHECK(decoded != nullptr);
  return {decoded.get(), static_cast<size_t>(size)};
}

}  // namespace

std::string_view HttpRequest::Header(std::string_view name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? std::string_view() : found->second;
}

std::string HttpRequest::MediaType() const {
  const std::string_view value = Header("content-type");
  return absl::AsciiStrToLower(
      absl::StripAsciiWhitespace(ToAbsl(value.substr(0, value.find(';')))));
}

HttpResponse MakeResponse(int status, std::string_view content_type, std::string body) {
  return {status,
          {{"Content-Type", std::string(content_type)}, {"X-Content-Type-Options", "nosniff"}},
          std::move(body)};
}

std::string StatusJson(const absl::Status& status) {
  google::protobuf::StringValue message;
  message.set_value(RepairUtf8(ToStd(status.message())));
  std::string quoted;
  CHECK(google::protobuf::util::MessageToJsonString(message, &quoted).ok());
  return absl::StrCat(R"({"code":)", status.raw_code(), R"(,"message":)", quoted, "}");
}

HttpResponse ErrorResponse(const absl::Status& status, std::string_view content_type,
                           std::string body) {
  HttpResponse response = MakeResponse(HttpStatusOf(status), content_type, std::move(body));
  if (absl::IsUnauthenticated(status)) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  if (const std::optional<absl::Duration> delay = RetryDelay(status)) {
    const int64_t seconds = absl::ToInt64Seconds(absl::Ceil(*delay, absl::Seconds(1)));
    response.headers.emplace_back("Retry-After", absl::StrCat(std::max<int64_t>(seconds, 1)));
  }
  return response;
}

HttpResponse JsonErrorResponse(const absl::Status& status) {
  return ErrorResponse(status, kJsonType, StatusJson(status) + "\n");
}

absl::Status HttpError(int http_status, const std::string& message) {
  absl::Status status = absl::InvalidArgumentError(message);
  status.SetPayload(kHttpStatusKey, absl::Cord(absl::StrCat(http_status)));
  return status;
}

std::string QuoteForError(std::string_view text) {
  return absl::StrCat("\"", absl::CHexEscape(ToAbsl(text.substr(0, 80))), "\"");
}

std::vector<std::pair<std::string, std::string>> ParseQuery(std::string_view query) {
  std::vector<std::pair<std::string, std::string>> parameters;
  for (const absl::string_view part : absl::StrSplit(ToAbsl(query), '&', absl::SkipEmpty())) {
    const std::pair<absl::string_view, absl::string_view> pair =
        absl::StrSplit(part, absl::MaxSplits('=', 1));
    parameters.emplace_back(PercentDecode(pair.first), PercentDecode(pair.second));
  }
  return parameters;
}

}  // namespace errsift
