#include "server/http/static_file.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "core/base/text.h"

namespace errsift {

HttpResponse StaticFileResponse(const HttpRequest& request, std::string_view content_type,
                                std::string_view body) {
  const std::string tag = absl::StrCat("\"", absl::Hex(StableHash(body), absl::kZeroPad16), "\"");
  const bool cached = request.Header("if-none-match").contains(tag);
  HttpResponse response =
      MakeResponse(cached ? 304 : 200, content_type, std::string(cached ? "" : body));
  response.headers.insert(response.headers.end(),
                          {{"ETag", tag},
                           {"Cache-Control", "no-cache"},
                           {"Content-Security-Policy",
                            "default-src 'self'; object-src 'none'; base-uri 'none'; "
                            "form-action 'self'; frame-ancestors 'none'"},
                           {"Cross-Origin-Opener-Policy", "same-origin"},
                           {"Cross-Origin-Resource-Policy", "same-origin"},
                           {"Referrer-Policy", "same-origin"}});
  return response;
}

}  // namespace errsift
