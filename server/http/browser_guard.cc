#include "server/http/browser_guard.h"

#include <arpa/inet.h>

#include <algorithm>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "core/base/text.h"

namespace errsift {
namespace {

// From HOST[:PORT] or [IPV6][:PORT].
std::string HostOfAuthority(std::string_view authority) {
  const bool ipv6 = authority.starts_with('[');
  if (ipv6) authority.remove_prefix(1);
  return absl::AsciiStrToLower(ToAbsl(authority.substr(0, authority.find(ipv6 ? ']' : ':'))));
}

// No DNS server decides where these lead.
bool IsFixedHost(const std::string& host) {
  in6_addr address{};
  return host == "localhost" || host.ends_with(".localhost") ||
         inet_pton(AF_INET, host.c_str(), &address) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &address) == 1;
}

}  // namespace

absl::Status BrowserGuard::CheckHost(const HttpRequest& request) const {
  // Under TLS the browser itself checks the name. On a network, programs reach the server by any
  // name, and a browser gives itself away: it sends Origin with every POST.
  if (tls || (!loopback && !request.headers.contains("origin"))) return absl::OkStatus();
  const std::string host = HostOfAuthority(request.Header("host"));
  const auto is_host = [&](const std::string& name) { return absl::EqualsIgnoreCase(name, host); };
  if (host.empty() || IsFixedHost(host) || std::ranges::any_of(allowed_hosts, is_host)) {
    return absl::OkStatus();
  }
  return absl::PermissionDeniedError(
      absl::StrCat("this server has no tokens and does not answer to the name ",
                   QuoteForError(host), ": use its IP address, or list the name in http.hosts"));
}

absl::Status BrowserGuard::CheckOrigin(const HttpRequest& request) {
  const std::string_view site = request.Header("sec-fetch-site");
  const std::string_view origin = request.Header("origin");
  // Browsers send Sec-Fetch-Site to loopback and over TLS. It also holds behind a proxy that
  // rewrites Host.
  bool own = site == "same-origin" || site == "none";
  if (site.empty()) {
    own = origin.empty() ||
          absl::EndsWithIgnoreCase(ToAbsl(origin), "://" + std::string(request.Header("host")));
  }
  if (own) return absl::OkStatus();
  return absl::PermissionDeniedError("pages of other sites may not call this server");
}

}  // namespace errsift
