#include <glog/logging.h>

#include "core/base/status.h"
#include "server/daemon/daemon.h"
#include "server/daemon/http_port.h"
#include "server/program/command.h"

namespace errsift {
namespace {

absl::Status Import(const DaemonFlags& flags, const std::string& data_dir) {
  ASSIGN_OR_RETURN(const DaemonConfig config, DaemonConfig::Load(flags));
  if (config.journal.url.empty()) return absl::InvalidArgumentError("--import needs --journal URL");
  RETURN_IF_ERROR(ImportStore(data_dir, config.journal));
  LOG(INFO) << "copied the store in " << data_dir << " into PostgreSQL";
  return absl::OkStatus();
}

absl::Status CheckConfig(const DaemonFlags& flags) {
  ASSIGN_OR_RETURN(const DaemonConfig config, DaemonConfig::Load(flags));
  return HttpPort::Check(config);
}

void DefineDaemon(Command command) {
  auto& flags = command.Keep<DaemonFlags>();
  auto& import_dir = command.Keep<std::string>();
  auto& check = command.Keep<bool>();
  command.Option("--config", "FILE", flags.config, "YAML config; SIGHUP reloads it");
  command.Option("--listen", "ADDR", flags.listen, "gRPC address (default 127.0.0.1:7733)");
  command.Option("--http-listen", "ADDR", flags.http_listen,
                 "HTTP address (default 127.0.0.1:7734)");
  command.Option("--data-dir", "DIR", flags.data_dir,
                 "Folder of the embedded store (default ~/.local/state/errsift)");
  command.Option("--journal", "URL", flags.journal, "Share a store on postgresql://... instead");
  command.Flag("--in-memory", flags.in_memory, "Store nothing: a stop loses all counts");
  command.Flag("--insecure", flags.insecure, "Allow listening beyond loopback with no tokens");
  command.Flag("--check", check, "Check the config and exit");
  command.Option("--import", "DIR", import_dir, "Copy an embedded store into --journal and exit");
  command.Run([&] {
    if (check) return CheckConfig(flags);
    return import_dir.empty() ? RunDaemon(flags) : Import(flags, import_dir);
  });
}

}  // namespace
}  // namespace errsift

int main(int argc, char** argv) {
  return errsift::RunProgram("errsiftd",
                             "The errsift server: takes logs, and says what is failing.",
                             errsift::DefineDaemon, argc, argv);
}
