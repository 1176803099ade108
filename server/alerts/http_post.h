// Posts JSON over HTTP or HTTPS. A URL may hold a secret, so no error quotes one. Thread-safe.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"

namespace errsift {

struct PostTarget {
  std::string url;
  std::vector<std::string> headers;  // each "Name: value"
  std::string ca_file;               // empty for the system's authorities
};

// Succeeds on a 2xx answer within five seconds. It follows no redirect.
absl::Status PostJson(const PostTarget& target, const std::string& json);

bool IsHttpUrl(const std::string& url);

// For a value in a URL's query.
std::string PercentEncode(const std::string& text);

}  // namespace errsift
