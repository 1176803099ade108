#include "client/cli/private_server.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <yaml-cpp/yaml.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "core/base/status.h"
#include "re2/re2.h"
#include "server/api/access.h"
#include "server/service/config.h"
#include "server/tenant/settings.h"

namespace errsift {
namespace {

constexpr absl::Duration kStartPatience = absl::Seconds(60);
constexpr int kCannotRun = 127;  // as in a shell

std::string PathOfDescriptor(int descriptor) { return absl::StrCat("/proc/self/fd/", descriptor); }

absl::Status FailedCall(const char* what) {
  return absl::FailedPreconditionError(absl::StrCat("cannot ", what, ": ", std::strerror(errno)));
}

absl::StatusOr<std::string> PrivateConfig(const SessionFlags& flags, const std::string& token) {
  const std::string tenant = flags.tenant.empty() ? "default" : flags.tenant;
  RETURN_IF_ERROR(CheckTenantName(tenant));
  ASSIGN_OR_RETURN(const ConfigNode given, LoadConfig(flags.config));
  // Checked here, so that an error names the user's own file and line.
  RETURN_IF_ERROR(SettingsBook::Read(given, {}).status());
  YAML::Node own = YAML::Load(given["tenants"][tenant].Dump());
  if (!flags.levels.empty()) own["levels"] = flags.levels;
  if (!flags.profile.empty()) own["profile"] = flags.profile;
  YAML::Node grant = YAML::Load("{name: portal, scopes: [admin], tenants: ['*']}");
  grant["sha256"] = HashToken(token);
  YAML::Node config;
  config["tokens"].push_back(grant);
  config["defaults"] = YAML::Load(given["defaults"].Dump());
  if (!own.IsNull()) config["tenants"][tenant] = own;
  return YAML::Dump(config);
}

// The one beside this program, or else a name to find on PATH.
std::string DaemonProgram() {
  std::error_code ignored;
  const std::filesystem::path beside =
      std::filesystem::read_symlink("/proc/self/exe", ignored).replace_filename("errsiftd");
  return access(beside.c_str(), X_OK) == 0 ? beside.string() : "errsiftd";
}

}  // namespace

PrivateServer::PrivateServer(SessionFlags flags) : flags_(std::move(flags)), token_(NewToken()) {}

PrivateServer::~PrivateServer() {
  if (pid_ > 0) {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  for (const int file : files_) close(file);
}

absl::StatusOr<std::unique_ptr<PrivateServer>> PrivateServer::Start(const SessionFlags& flags) {
  std::unique_ptr<PrivateServer> server(new PrivateServer({.tenant = flags.tenant,
                                                           .layout = flags.layout,
                                                           .encoding = flags.encoding,
                                                           .timezone = flags.timezone,
                                                           .threads = flags.threads}));
  ASSIGN_OR_RETURN(const std::string yaml, PrivateConfig(flags, server->token_));
  ASSIGN_OR_RETURN(const int config, server->NewHiddenFile(yaml));
  ASSIGN_OR_RETURN(const int token, server->NewHiddenFile(server->token_));
  ASSIGN_OR_RETURN(server->log_, server->NewHiddenFile(""));
  server->flags_.config = PathOfDescriptor(config);
  server->flags_.token_file = PathOfDescriptor(token);
  RETURN_IF_ERROR(server->Spawn(config));
  RETURN_IF_ERROR(server->AwaitPorts());
  return server;
}

absl::StatusOr<int> PrivateServer::NewHiddenFile(std::string_view text) {
  const int file = memfd_create("errsift", MFD_CLOEXEC);
  if (file < 0) return FailedCall("make a file in memory");
  files_.push_back(file);
  if (write(file, text.data(), text.size()) != std::ssize(text)) {
    return FailedCall("write a file in memory");
  }
  return file;
}

absl::Status PrivateServer::Spawn(int config) {
  const std::string program = DaemonProgram();
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ < 0) return FailedCall("start errsiftd");
  if (pid_ > 0) return absl::OkStatus();
  // The parent may have died before the request took effect.
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
      fcntl(config, F_SETFD, 0) == 0 && dup2(log_, STDOUT_FILENO) >= 0 &&
      dup2(log_, STDERR_FILENO) >= 0) {
    execlp(program.c_str(), "errsiftd", "--in-memory", "--config", flags_.config.c_str(),
           "--listen", "127.0.0.1:0", "--http-listen", "127.0.0.1:0", nullptr);
  }
  _exit(kCannotRun);
}

absl::Status PrivateServer::AwaitPorts() {
  for (const absl::Time deadline = absl::Now() + kStartPatience; absl::Now() < deadline;
       absl::SleepFor(absl::Milliseconds(5))) {
    if (int status = 0; waitpid(pid_, &status, WNOHANG) == pid_) {
      RETURN_IF_ERROR(Ended(status));
      return absl::CancelledError("errsiftd was stopped as it started");
    }
    ASSIGN_OR_RETURN(const std::string log, ReadSmallFile(PathOfDescriptor(log_)));
    if (!log.contains("] ready\n")) continue;
    const bool listed = RE2::PartialMatch(log, R"(listening for gRPC on (\S+))", &flags_.server) &&
                        RE2::PartialMatch(log, R"(listening for HTTP on (\S+))", &http_address_);
    return listed ? absl::OkStatus()
                  : absl::FailedPreconditionError("errsiftd named no HTTP port; is it older?");
  }
  return absl::DeadlineExceededError("errsiftd did not start within a minute");
}

absl::Status PrivateServer::Wait() {
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0) {
    if (errno != EINTR) return FailedCall("wait for errsiftd");
  }
  return Ended(status);
}

absl::Status PrivateServer::Ended(int wait_status) {
  pid_ = -1;
  if (WIFSIGNALED(wait_status)) {
    return absl::UnavailableError(
        absl::StrCat("errsiftd was ended by signal ", WTERMSIG(wait_status)));
  }
  if (WEXITSTATUS(wait_status) == 0) return absl::OkStatus();
  if (WEXITSTATUS(wait_status) == kCannotRun) {
    return absl::FailedPreconditionError("--open needs errsiftd, beside errsift or on PATH");
  }
  ASSIGN_OR_RETURN(std::string log, ReadSmallFile(PathOfDescriptor(log_)));
  absl::StripTrailingAsciiWhitespace(&log);
  return absl::UnavailableError("errsiftd failed: " + log.substr(log.rfind('\n') + 1));
}

}  // namespace errsift
