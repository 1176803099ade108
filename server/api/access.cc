#include "server/api/access.h"

#include <glog/logging.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "core/base/text.h"

namespace errsift {
namespace {

constexpr std::array<std::string_view, 3> kScopeNames = {"ingest", "read", "admin"};

using Digest = std::array<unsigned char, SHA256_DIGEST_LENGTH>;

std::string HexOf(const Digest& bytes) {
  return absl::BytesToHexString({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

absl::StatusOr<Grant> ReadGrant(const ConfigNode& token) {
  std::vector<std::string> scopes;
  std::vector<std::string> tenants;
  RETURN_IF_ERROR(token["scopes"].Read(scopes));
  RETURN_IF_ERROR(token["tenants"].Read(tenants));
  if (scopes.empty() || tenants.empty()) {
    return token.Error("a token needs scopes and tenants; [\"*\"] means all tenants");
  }
  Grant grant;
  for (const std::string& name : scopes) {
    const auto* found = std::find(kScopeNames.begin(), kScopeNames.end(), name);
    if (found == kScopeNames.end()) return token["scopes"].Error("expected ingest, read or admin");
    grant.scopes.insert(static_cast<Scope>(found - kScopeNames.begin()));
  }
  for (const std::string& name : tenants) {
    if (const absl::Status valid = CheckTenantName(name); name != "*" && !valid.ok()) {
      return token["tenants"].Error(ToStd(valid.message()));
    }
    grant.tenants.insert(name);
  }
  return grant;
}

}  // namespace

std::string_view ScopeName(Scope scope) { return kScopeNames[static_cast<size_t>(scope)]; }

absl::StatusOr<Access> Access::Create(const ConfigNode& tokens) {
  Access access;
  ASSIGN_OR_RETURN(const std::vector<ConfigNode> items, tokens.Items());
  for (const ConfigNode& token : items) {
    RETURN_IF_ERROR(token.CheckKeys({"name", "sha256", "scopes", "tenants"}));
    std::string hash;
    RETURN_IF_ERROR(token["sha256"].Read(hash));
    absl::AsciiStrToLower(&hash);
    if (hash.size() != 2 * Digest().size() ||
        !std::all_of(hash.begin(), hash.end(), absl::ascii_isxdigit)) {
      return token.Error(
          "sha256 must be 64 hex digits; `errsift token` makes a token and its hash");
    }
    if (hash == HashToken("")) return token.Error("sha256 is that of an empty token");
    ASSIGN_OR_RETURN(Grant grant, ReadGrant(token));
    if (!access.grants_.emplace(hash, std::make_shared<const Grant>(std::move(grant))).second) {
      return token.Error("the same token is listed twice");
    }
  }
  return access;
}

absl::StatusOr<std::shared_ptr<const Grant>> Access::Authenticate(
    std::string_view authorization) const {
  if (!has_tokens()) {
    static const auto* const everything =
        new auto(std::make_shared<const Grant>(Grant{{Scope::kAdmin}, {"*"}}));
    return *everything;
  }
  constexpr absl::string_view kScheme = "Bearer ";
  if (!absl::StartsWithIgnoreCase(ToAbsl(authorization), kScheme)) {
    return absl::UnauthenticatedError("this server needs a token: Authorization: Bearer TOKEN");
  }
  // Comparing hashes takes a time that tells nothing about any token.
  const auto found = grants_.find(
      HashToken(ToStd(absl::StripAsciiWhitespace(ToAbsl(authorization.substr(kScheme.size()))))));
  if (found == grants_.end()) return absl::UnauthenticatedError("the token is not known here");
  return found->second;
}

std::string HashToken(std::string_view token) {
  Digest digest{};
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data());
  return HexOf(digest);
}

std::string NewToken() {
  Digest bytes{};
  CHECK_EQ(RAND_bytes(bytes.data(), bytes.size()), 1);
  return "errsift_" + HexOf(bytes);
}

absl::Status CheckTenantName(std::string_view name) {
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
  };
  if (!name.empty() && name.size() <= 128 && name.front() != '.' &&
      std::all_of(name.begin(), name.end(), allowed)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrCat("the tenant name \"", absl::CHexEscape(ToAbsl(name.substr(0, 40))),
                   "\" is not 1 to 128 letters, digits and -_. that start with no dot"));
}

}  // namespace errsift
