#include "client/cli/options.h"

#include <sys/stat.h>
#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "core/base/config_node.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "server/api/convert.h"
#include "server/categories/window.h"

namespace errsift {

void SessionFlags::AddServerOptions(Command& command) {
  command.Option("--server", "ADDR", server, "The HOST:PORT of an errsiftd");
  command.Option("--tenant", "NAME", tenant, "The tenant (default: default)");
  command.Option("--token-file", "FILE", token_file,
                 "Holds the bearer token (default: $ERRSIFT_TOKEN)");
  command.Flag("--tls", tls, "Connect with TLS");
  command.Option("--tls-ca", "FILE", ca_file, "Trust this authority, not the system's");
  command.Option("--tls-cert", "FILE", certificate_file, "The client certificate, for mutual TLS");
  command.Option("--tls-key", "FILE", key_file, "The client certificate's key");
  command.Flag("--insecure", insecure, "Allow a token to leave this machine without TLS");
}

void SessionFlags::AddRuleOptions(Command& command) {
  command.Option("--config", "FILE", config, "Take rules and layouts from this errsiftd config");
  command.Choice("--levels", {"all", "debug", "info", "warning", "error", "fatal"}, levels,
                 "Count this level and worse (default: warning)");
  command.Choice("--profile", {"default", "paper"}, profile, "paper runs the published method");
}

void SessionFlags::AddInputOptions(Command& command) {
  command.Option("--layout", "NAME", layout, "The files' layout (default: recognised)");
  command.Option("--encoding", "NAME", encoding, "Such as GBK (default: UTF-8, or as a BOM says)");
  command.Option("--timezone", "ZONE", timezone,
                 "Of times that name none (default: this machine's)");
  command.Number("--threads", 1, 1024, threads, "How many read at once (default: one per core)");
}

void SessionFlags::AddAllOptions(Command& command) {
  AddRuleOptions(command);
  AddInputOptions(command);
  AddServerOptions(command);
}

void SelectionFlags::AddWindowOptions(Command& command) {
  command.Option("--from", "TIME", from, "The window's start, such as 2026-03-01T10:00:00Z");
  command.Option("--to", "TIME", to, "The window's end, which is outside it");
  command.Option("--last", "LENGTH", last, "Such as 30m, 6h or 7d, up to now or --to");
}

void SelectionFlags::AddFilterOptions(Command& command) {
  command.Option("--service", "NAME", services, "Only this service; may be repeated");
  command.Option("--release", "NAME", releases, "Only this release; may be repeated");
  command.Choice("--min-level", {"debug", "info", "warning", "error", "fatal"}, min_level,
                 "Only records of this level and worse");
  command.Option("--text", "TEXT", text, "Only categories whose template holds this");
}

absl::StatusOr<v1::Window> SelectionFlags::Window(absl::TimeZone zone) const {
  v1::Window window;
  if (!from.empty()) {
    ASSIGN_OR_RETURN(*window.mutable_start(), ParseTimeOption("--from", from, zone));
  }
  if (!to.empty()) {
    ASSIGN_OR_RETURN(*window.mutable_end(), ParseTimeOption("--to", to, zone));
  }
  if (!last.empty()) {
    const absl::StatusOr<absl::Duration> length = ParsePositiveDuration(last);
    if (!length.ok()) {
      return absl::InvalidArgumentError(absl::StrCat("--last: ", length.status().message()));
    }
    window.mutable_last()->set_seconds(absl::ToInt64Seconds(absl::Ceil(*length, absl::Seconds(1))));
  }
  // The server would refuse it too, but only after every file has been read.
  RETURN_IF_ERROR(ReadWindow(window, absl::ToUnixMillis(absl::Now())).status());
  return window;
}

v1::Filter SelectionFlags::Filter() const {
  v1::Filter filter;
  for (const std::string& service : services) filter.add_services(RepairUtf8(service));
  for (const std::string& release : releases) filter.add_releases(RepairUtf8(release));
  filter.set_min_level(ToApiLevel(ParseLevel(min_level)));
  filter.set_text(RepairUtf8(text));
  return filter;
}

absl::StatusOr<google::protobuf::Timestamp> ParseTimeOption(const std::string& option,
                                                            const std::string& text,
                                                            absl::TimeZone zone) {
  if (text == "now") return ToTimestamp(absl::ToUnixMillis(absl::Now()));
  std::vector<std::string> formats = {"%Y-%m-%d"};
  for (const char* const clock : {"%ET%H:%M:%E*S", "%ET%H:%M", " %H:%M:%E*S", " %H:%M"}) {
    for (const char* const offset : {"%Ez", " %Ez", ""}) {
      formats.push_back(absl::StrCat("%Y-%m-%d", clock, offset));
    }
  }
  // Shorter numbers are more likely a mistake than a time in 1970.
  if (text.size() >= 9) formats.emplace_back("%s");
  for (const std::string& format : formats) {
    absl::Time time;
    if (absl::ParseTime(format, text, zone, &time, nullptr) &&
        IsValidTime(absl::ToUnixMillis(time))) {
      return ToTimestamp(absl::ToUnixMillis(time));
    }
  }
  return absl::InvalidArgumentError(
      absl::StrCat(option, ": \"", text,
                   "\" is not a time such as 2026-03-01T10:00:00Z or \"2026-03-01 10:00\""));
}

absl::StatusOr<std::vector<std::string>> FilesOrStdin(const std::vector<std::string>& files) {
  if (!files.empty()) return files;
  struct stat input{};
  if (fstat(STDIN_FILENO, &input) == 0 && !S_ISCHR(input.st_mode)) {
    return std::vector<std::string>{"-"};
  }
  return absl::InvalidArgumentError("name the log files to read, or - for standard input");
}

}  // namespace errsift
