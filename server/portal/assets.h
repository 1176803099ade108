// The portal's files, built into the program. Safe on any thread.
#pragma once

#include <optional>
#include <string_view>

namespace errsift {

// Both views are valid for the life of the program.
struct PortalAsset {
  std::string_view content_type, body;
};

// `path` has no query: "/" is the page, which names the other files by relative URLs.
std::optional<PortalAsset> FindPortalAsset(std::string_view path);

}  // namespace errsift
