#include "server/portal/assets.h"

namespace errsift {

// Defined by errsift_embed.
std::string_view PortalPage();
std::string_view PortalScript();
std::string_view PortalStyles();
std::string_view PortalIcon();

std::optional<PortalAsset> FindPortalAsset(std::string_view path) {
  if (path == "/") return PortalAsset{"text/html; charset=utf-8", PortalPage()};
  if (path == "/app.js") return PortalAsset{"text/javascript; charset=utf-8", PortalScript()};
  if (path == "/app.css") return PortalAsset{"text/css; charset=utf-8", PortalStyles()};
  if (path == "/icon.svg") return PortalAsset{"image/svg+xml", PortalIcon()};
  return std::nullopt;
}

}  // namespace errsift
