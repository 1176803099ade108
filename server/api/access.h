// Who may do what: bearer tokens, kept only as hashes. Immutable and safe on any thread.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/base/config_node.h"

namespace errsift {

enum class Scope : uint8_t { kIngest, kRead, kAdmin };

std::string_view ScopeName(Scope scope);

// What one token allows.
struct Grant {
  std::set<Scope> scopes;
  std::set<std::string, std::less<>> tenants;  // "*" stands for all

  // Admin includes the other scopes.
  bool Allows(Scope scope) const {
    return scopes.contains(scope) || scopes.contains(Scope::kAdmin);
  }
  bool Covers(std::string_view tenant) const {
    return tenants.contains("*") || tenants.contains(tenant);
  }
};

class Access {
 public:
  // With no tokens, anyone may do anything.
  Access() = default;

  // `tokens` is the config's list of {name, sha256, scopes, tenants}.
  static absl::StatusOr<Access> Create(const ConfigNode& tokens);

  bool has_tokens() const { return !grants_.empty(); }

  // `authorization` is the header's value. UNAUTHENTICATED unless it holds a known bearer token.
  absl::StatusOr<std::shared_ptr<const Grant>> Authenticate(std::string_view authorization) const;

 private:
  std::map<std::string, std::shared_ptr<const Grant>> grants_;  // by HashToken
};

// SHA-256, in lower-case hex.
std::string HashToken(std::string_view token);

// 256 random bits, as text.
std::string NewToken();

// INVALID_ARGUMENT unless it is 1 to 128 letters, digits and "-_." that start with no dot.
absl::Status CheckTenantName(std::string_view name);

}  // namespace errsift
