#include "server/daemon/daemon_config.h"

#include <cstdlib>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "server/service/config.h"

namespace errsift {
namespace {

// systemd's choice, or else the XDG state folder.
absl::StatusOr<std::string> DefaultDataDir() {
  const std::pair<const char*, const char*> places[] = {
      {"STATE_DIRECTORY", ""}, {"XDG_STATE_HOME", "/errsift"}, {"HOME", "/.local/state/errsift"}};
  for (const auto& [variable, below] : places) {
    const char* const value = std::getenv(variable);
    if (value != nullptr && value[0] == '/') return absl::StrCat(value, below);
  }
  return absl::InvalidArgumentError("HOME is not set, so say --data-dir DIR or --in-memory");
}

absl::StatusOr<ListenAddress> ReadAddress(const std::string& flag, const ConfigNode& node,
                                          std::string text) {
  RETURN_IF_ERROR(node.Read(text));
  if (!flag.empty()) return ParseListenAddress(flag);
  absl::StatusOr<ListenAddress> address = ParseListenAddress(text);
  if (!address.ok()) return node.Error(ToStd(address.status().message()));
  return address;
}

absl::Status ReadStore(const DaemonFlags& flags, const ConfigNode& file, JournalOptions& store) {
  if (int{flags.in_memory} + int{!flags.data_dir.empty()} + int{!flags.journal.empty()} > 1) {
    return absl::InvalidArgumentError("give only one of --data-dir, --journal and --in-memory");
  }
  RETURN_IF_ERROR(file["data_dir"].Read(store.data_dir));
  RETURN_IF_ERROR(file["journal"].Read(store.url));
  ASSIGN_OR_RETURN(const auto tenant_urls, file["tenant_journals"].Entries());
  for (const auto& [name, url] : tenant_urls) RETURN_IF_ERROR(url.Read(store.tenant_urls[name]));
  if (!flags.journal.empty()) store.url = flags.journal;
  if (!flags.data_dir.empty()) store = {.data_dir = flags.data_dir};
  if (flags.in_memory || !store.url.empty()) return absl::OkStatus();
  if (!store.tenant_urls.empty()) return file["tenant_journals"].Error("needs a journal too");
  if (store.data_dir.empty()) {
    ASSIGN_OR_RETURN(store.data_dir, DefaultDataDir());
  }
  return absl::OkStatus();
}

absl::Status ReadTls(const ConfigNode& node, TlsIdentity& tls) {
  RETURN_IF_ERROR(node.CheckKeys({"certificate", "key", "client_ca"}));
  if (node.present() && !(node["certificate"].present() && node["key"].present())) {
    return node.Error("needs both a certificate and a key");
  }
  const std::pair<const char*, std::string*> files[] = {
      {"certificate", &tls.certificate}, {"key", &tls.key}, {"client_ca", &tls.client_ca}};
  for (const auto& [key, pem] : files) {
    if (!node[key].present()) continue;
    std::string path;
    RETURN_IF_ERROR(node[key].Read(path));
    absl::StatusOr<std::string> text = ReadSmallFile(path);
    if (!text.ok()) return node[key].Error(ToStd(text.status().message()));
    if (!text->contains("-----BEGIN ")) return node[key].Error(path + " is not PEM");
    *pem = *std::move(text);
  }
  return absl::OkStatus();
}

absl::Status ReadLimits(const ConfigNode& node, DaemonConfig& config) {
  RETURN_IF_ERROR(
      node.CheckKeys({"streams", "bytes_in_flight", "tenant_bytes_per_second", "tenants"}));
  RETURN_IF_ERROR(node["streams"].Read(config.traffic.streams, 1, 1'000'000));
  RETURN_IF_ERROR(node["bytes_in_flight"].ReadBytes(config.traffic.bytes_in_flight));
  RETURN_IF_ERROR(
      node["tenant_bytes_per_second"].ReadBytes(config.traffic.tenant_bytes_per_second));
  return node["tenants"].Read(config.max_tenants, 1, 1'000'000);
}

}  // namespace

absl::Status CheckExposure(const DaemonConfig& config, const Access& access) {
  for (const ListenAddress* address : {&config.listen, &config.http_listen}) {
    if (address->loopback || access.has_tokens() || config.insecure) continue;
    return absl::FailedPreconditionError(absl::StrCat(
        "refusing to listen on ", address->ToString(),
        " with no tokens, where anyone could read the logs: add tokens to the config, or say "
        "--insecure"));
  }
  return absl::OkStatus();
}

absl::StatusOr<DaemonConfig> DaemonConfig::Load(const DaemonFlags& flags) {
  DaemonConfig config{.in_memory = flags.in_memory};
  ASSIGN_OR_RETURN(config.file, LoadConfig(flags.config));
  const ConfigNode& file = config.file;
  ASSIGN_OR_RETURN(config.listen, ReadAddress(flags.listen, file["listen"], "127.0.0.1:7733"));
  ASSIGN_OR_RETURN(config.http_listen,
                   ReadAddress(flags.http_listen, file["http_listen"], "127.0.0.1:7734"));
  RETURN_IF_ERROR(file["insecure"].Read(config.insecure));
  config.insecure |= flags.insecure;
  RETURN_IF_ERROR(ReadStore(flags, file, config.journal));
  RETURN_IF_ERROR(ReadTls(file["tls"], config.tls));
  RETURN_IF_ERROR(ReadLimits(file["limits"], config));
  ASSIGN_OR_RETURN(config.access, Access::Create(file["tokens"]));
  ASSIGN_OR_RETURN(config.alerts, AlertConfig::Read(file["alerts"]));
  ASSIGN_OR_RETURN(config.book, SettingsBook::Read(file, {}));
  RETURN_IF_ERROR(CheckExposure(config, config.access));
  return config;
}

}  // namespace errsift
