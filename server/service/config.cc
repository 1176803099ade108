#include "server/service/config.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "server/api/access.h"

namespace errsift {

absl::StatusOr<std::string> ReadSmallFile(const std::string& path) {
  constexpr size_t kMostBytes = 16 << 20;
  const auto failure = [&path](const char* cause) {
    return absl::FailedPreconditionError(absl::StrCat("cannot read ", path, ": ", cause));
  };
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (file == nullptr) return failure(std::strerror(errno));
  std::string text;
  char buffer[8192];
  while (const size_t size = std::fread(buffer, 1, sizeof buffer, file.get())) {
    if (text.append(buffer, size).size() > kMostBytes) return failure("it is over 16 MiB");
  }
  if (std::ferror(file.get()) != 0) return failure(std::strerror(errno));
  return text;
}

absl::StatusOr<ConfigNode> LoadConfig(const std::string& path) {
  if (path.empty()) return ConfigNode();
  ASSIGN_OR_RETURN(const std::string text, ReadSmallFile(path));
  ASSIGN_OR_RETURN(ConfigNode config, ConfigNode::Parse(text, path));
  RETURN_IF_ERROR(
      config.CheckKeys({"listen", "http_listen", "http", "data_dir", "journal", "tenant_journals",
                        "insecure", "tls", "tokens", "limits", "alerts", "defaults", "tenants"}));
  for (const char* const key : {"tenants", "tenant_journals"}) {
    ASSIGN_OR_RETURN(const auto entries, config[key].Entries());
    for (const auto& entry : entries) {
      const absl::Status valid = CheckTenantName(entry.first);
      if (!valid.ok()) return config[key].Error(ToStd(valid.message()));
    }
  }
  return config;
}

}  // namespace errsift
