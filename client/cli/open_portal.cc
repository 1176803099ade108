#include "client/cli/open_portal.h"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string_view>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "client/cli/feed.h"
#include "client/cli/output.h"
#include "client/cli/private_server.h"
#include "client/cli/session.h"
#include "core/base/status.h"

namespace errsift {
namespace {

void AppendParameter(const char* name, const std::string& value, std::string& query) {
  if (value.empty()) return;
  absl::StrAppend(&query, query.empty() ? "?" : "&", name, "=");
  for (const unsigned char c : value) {
    const bool plain = absl::ascii_isalnum(c) || c == '-' || c == '.' || c == '_' || c == ':';
    query += plain ? absl::StrFormat("%c", c) : absl::StrFormat("%%%02X", c);
  }
}

// The portal's view of what the command line selects.
absl::StatusOr<std::string> PortalQuery(const Session& session, const SelectionFlags& selection) {
  ASSIGN_OR_RETURN(const v1::Window window, selection.Window(session.zone()));
  const auto time = [](const google::protobuf::Timestamp& when) {
    return FormatTime(when, absl::UTCTimeZone(), "%FT%H:%M:%E*SZ");
  };
  std::string query;
  AppendParameter("tenant", session.tenant(), query);
  if (window.has_start()) AppendParameter("from", time(window.start()), query);
  if (window.has_end()) AppendParameter("to", time(window.end()), query);
  if (window.has_last()) AppendParameter("last", absl::StrCat(window.last().seconds(), "s"), query);
  if (window.ByteSizeLong() == 0) AppendParameter("last", "all", query);
  for (const std::string& service : selection.services) AppendParameter("service", service, query);
  for (const std::string& release : selection.releases) AppendParameter("release", release, query);
  AppendParameter("level", selection.min_level, query);
  AppendParameter("q", selection.text, query);
  return query;
}

// $BROWSER is a list of commands with colons between, in which %s stands for the page.
void LaunchBrowser(const std::string& page) {
  const char* const variable = std::getenv("BROWSER");
  const std::string commands = variable != nullptr && *variable != '\0' ? variable : "xdg-open";
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&streams, stream, "/dev/null", O_RDWR, 0);
  }
  // In a session of its own, the browser outlives our Ctrl-C.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  const absl::Cleanup release = [&] {
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&streams);
  };
  for (const absl::string_view command : absl::StrSplit(commands, ':', absl::SkipWhitespace())) {
    std::vector<std::string> words = absl::StrSplit(command, ' ', absl::SkipEmpty());
    if (command.find("%s") == absl::string_view::npos) words.emplace_back("%s");
    std::vector<char*> arguments;
    for (std::string& word : words) {
      absl::StrReplaceAll({{"%s", page}}, &word);
      arguments.push_back(word.data());
    }
    arguments.push_back(nullptr);
    pid_t browser = 0;
    if (posix_spawnp(&browser, arguments[0], &streams, &attributes, arguments.data(), environ) == 0)
      return;
  }
  Note(absl::StrCat("cannot run ", commands, "; open the address yourself, or set BROWSER"));
}

// Every user can read a browser's arguments, so a URL with a token reaches it inside a page that
// only this user can read. Returns the page's path.
absl::StatusOr<std::string> WriteForwardingPage(const std::string& url) {
  constexpr std::string_view kSuffix = ".html";
  std::error_code ignored;
  std::string path = std::filesystem::temp_directory_path(ignored) / "errsift-XXXXXX.html";
  const std::string html =
      absl::StrCat(R"(<!doctype html><meta http-equiv="refresh" content="0;url=)",
                   absl::StrReplaceAll(url, {{"&", "&amp;"}}), "\">\n");
  const int file = mkostemps(path.data(), kSuffix.size(), O_CLOEXEC);
  const bool written = file >= 0 && write(file, html.data(), html.size()) == std::ssize(html);
  if (file >= 0) close(file);
  if (written) return path;
  return absl::FailedPreconditionError("cannot write " + path + "; open the address yourself");
}

void ForwardStopSignalsTo(pid_t server) {
  static std::atomic<pid_t> target;
  target = server;
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    std::signal(number, [](int) { kill(target, SIGTERM); });
  }
}

absl::Status OpenFiles(const std::vector<std::string>& files, const SessionFlags& flags,
                       const SelectionFlags& selection) {
  ASSIGN_OR_RETURN(const std::vector<std::string> input, FilesOrStdin(files));
  ASSIGN_OR_RETURN(const std::unique_ptr<PrivateServer> server, PrivateServer::Start(flags));
  ASSIGN_OR_RETURN(std::unique_ptr<Session> session, Session::Open(server->session_flags()));
  ASSIGN_OR_RETURN(const std::string query, PortalQuery(*session, selection));
  // A server that has gone will not come back.
  RETURN_IF_ERROR(FeedFiles(*session, input, {.patience = absl::Seconds(2)}));
  session.reset();

  ForwardStopSignalsTo(server->pid());
  const std::string url =
      absl::StrCat("http://", server->http_address(), "/", query, "#token=", server->token());
  Print(url + "\n");
  std::fflush(stdout);
  const absl::StatusOr<std::string> page = WriteForwardingPage(url);
  if (page.ok()) {
    LaunchBrowser("file://" + *page);
  } else {
    Note(std::string(page.status().message()));
  }
  Note("serving the portal; Ctrl-C ends it");
  absl::Status ended = server->Wait();
  if (page.ok()) unlink(page->c_str());
  return ended;
}

// The API does not tell a server's HTTP port, so only the usual pair of ports is known.
absl::Status OpenServer(const std::vector<std::string>& files, const SessionFlags& flags,
                        const SelectionFlags& selection) {
  constexpr std::string_view kUsualPort = ":7733";
  ASSIGN_OR_RETURN(const std::unique_ptr<Session> session, Session::Open(flags));
  RETURN_IF_ERROR(FeedForQuery(*session, files));
  ASSIGN_OR_RETURN(const std::string query, PortalQuery(*session, selection));
  if (!flags.server.ends_with(kUsualPort)) {
    return absl::FailedPreconditionError(absl::StrCat(
        "cannot tell where the portal of ", flags.server,
        " is: open that server's --http-listen address in a browser, followed by /", query));
  }
  const bool tls = flags.tls || !flags.ca_file.empty() || !flags.certificate_file.empty();
  const std::string url = absl::StrCat(
      tls ? "https://" : "http://", flags.server.substr(0, flags.server.size() - kUsualPort.size()),
      ":7734/", query);
  Print(url + "\n");
  LaunchBrowser(url);
  return absl::OkStatus();
}

}  // namespace

absl::Status OpenPortal(const std::vector<std::string>& files, const SessionFlags& flags,
                        const SelectionFlags& selection) {
  return flags.server.empty() ? OpenFiles(files, flags, selection)
                              : OpenServer(files, flags, selection);
}

}  // namespace errsift
