// HTTP requests and responses as plain values, and the one mapping of a status to HTTP.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace errsift {

inline constexpr std::string_view kJsonType = "application/json";

// A request's line and headers.
struct HttpRequest {
  std::string verb;
  std::string path;
  std::string query;  // after the "?", still percent-encoded
  // By lower-case name. A repeated header's values are joined by ", ".
  std::map<std::string, std::string, std::less<>> headers;

  // Empty if it is absent.
  std::string_view Header(std::string_view name) const;

  // The Content-Type in lower case, without its parameters.
  std::string MediaType() const;
};

struct HttpResponse {
  int status = 200;
  std::vector<std::pair<std::string, std::string>> headers;  // never a client's text
  std::string body;
};

HttpResponse MakeResponse(int status, std::string_view content_type, std::string body);

// {"code":5,"message":"..."}
std::string StatusJson(const absl::Status& status);

// A failure's HTTP status and headers, around a body that describes it.
HttpResponse ErrorResponse(const absl::Status& status, std::string_view content_type,
                           std::string body);
HttpResponse JsonErrorResponse(const absl::Status& status);

// INVALID_ARGUMENT that HTTP reports as `http_status` instead of 400.
absl::Status HttpError(int http_status, const std::string& message);

// A client's text, short and escaped, to show in a message.
std::string QuoteForError(std::string_view text);

// The names and values of a query, in order. A "+" stays one, as in timezone=+08:00.
std::vector<std::pair<std::string, std::string>> ParseQuery(std::string_view query);

}  // namespace errsift
