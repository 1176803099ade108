// A file of the portal as a response.
#pragma once

#include <string_view>

#include "server/http/http_message.h"

namespace errsift {

// The page may load and call only its own origin, and may not be framed. A browser checks its copy
// against the ETag on each use, so an upgrade shows at once.
HttpResponse StaticFileResponse(const HttpRequest& request, std::string_view content_type,
                                std::string_view body);

}  // namespace errsift
