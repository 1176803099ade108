// All that errsiftd is told, from its flags and its config file. A flag outranks the file.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "core/base/config_node.h"
#include "server/alerts/alert_config.h"
#include "server/api/dispatcher.h"
#include "server/api/tls.h"
#include "server/daemon/address.h"
#include "server/journal/open.h"
#include "server/tenant/settings.h"

namespace errsift {

// Empty means not given.
struct DaemonFlags {
  std::string config;
  std::string listen;
  std::string http_listen;
  std::string data_dir;
  std::string journal;
  bool in_memory = false;
  bool insecure = false;
};

struct DaemonConfig {
  // Fails if the server would be open beyond loopback with no tokens, unless told `insecure`.
  static absl::StatusOr<DaemonConfig> Load(const DaemonFlags& flags);

  ConfigNode file;  // for the sections that features read themselves
  ListenAddress listen;
  ListenAddress http_listen;
  bool insecure = false;
  bool in_memory = false;
  JournalOptions journal;
  TlsIdentity tls;
  TrafficLimits traffic;
  int64_t max_tenants = 1000;
  // A reload applies these three.
  Access access;
  AlertConfig alerts;
  SettingsBook book;
};

// Refuses `access` on the ports of `config` if that would leave them open to the network.
absl::Status CheckExposure(const DaemonConfig& config, const Access& access);

}  // namespace errsift
