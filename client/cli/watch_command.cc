#include <cmath>
#include <cstdio>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "client/cli/category_badges.h"
#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/session.h"
#include "server/api/convert.h"
#include "server/changes/holding.h"

namespace errsift {
namespace {

struct WatchFlags {
  SessionFlags session;
  SelectionFlags selection;
  bool json = false;
};

std::string FormatEvent(const v1::ChangeEvent& event, absl::TimeZone zone) {
  const v1::Change& change = event.change();
  const std::string figures =
      absl::StrCat(" (", FormatCount(change.count()), " for ",
                   FormatCount(std::llround(change.expected_count())), " expected)");
  std::string line = absl::StrCat(
      FormatTime(event.ended() ? ToTimestamp(SystemClockMs()) : event.start_time(), zone,
                 "%F %H:%M"),
      event.ended() ? "  no longer " : "  ", FormatChange(change), event.ended() ? "" : figures);
  if (event.has_category()) {
    absl::StrAppend(&line, "  ", event.category().id(), "  ", FormatTitle(event.category()));
  }
  const size_t columns = TerminalColumns();
  return columns == 0 ? line : FitToColumns(line, columns);
}

// `held` lasts across calls, so that a new call's first reply does not repeat what was printed.
absl::Status WatchOnce(Session& session, const WatchFlags& flags, HeldChanges& held,
                       bool& answered) {
  v1::WatchChangesRequest request;
  *request.mutable_filter() = flags.selection.Filter();
  v1::WatchChangesResponse reply;
  return session.Call("WatchChanges", request, reply, [&] {
    HeldChanges fresh = std::exchange(answered, true) ? held : HeldChanges();
    for (const v1::ChangeEvent& event : reply.events()) {
      fresh[event.key()] = event;
      if (event.ended()) fresh.erase(event.key());
    }
    for (const v1::ChangeEvent& event : AdvanceChanges(held, std::move(fresh))) {
      Print((flags.json ? ToJson(event) : FormatEvent(event, session.zone())) + "\n");
    }
    return std::fflush(stdout) == 0 ? absl::OkStatus()
                                    : absl::InternalError("cannot write the output");
  });
}

absl::Status RunWatch(const WatchFlags& flags) {
  if (flags.session.server.empty()) {
    return absl::InvalidArgumentError("name the server to watch with --server");
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<Session> session, Session::Open(flags.session));
  Note("watching the tenant " + session->tenant() + "; Ctrl-C ends it");
  HeldChanges held;
  while (true) {
    bool answered = false;
    absl::Status status = WatchOnce(*session, flags, held, answered);
    const bool lost =
        absl::IsUnavailable(status) || absl::IsCancelled(status) || absl::IsUnknown(status);
    if (!lost || !session->connection()->reached()) return status;
    if (answered) Note(absl::StrCat("reconnecting: ", status.message()));
    absl::SleepFor(absl::Seconds(1));
  }
}

}  // namespace

void AddWatchCommand(Command& program) {
  Command command = program.Sub("watch", "Print a server's changes as they start and end");
  auto& flags = command.Keep<WatchFlags>();
  flags.selection.AddFilterOptions(command);
  command.Flag("--json", flags.json, "Print one JSON object per line");
  flags.session.AddServerOptions(command);
  command.Run([&flags] { return RunWatch(flags); });
}

}  // namespace errsift
