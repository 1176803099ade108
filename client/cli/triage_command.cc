#include "absl/strings/str_cat.h"
#include "client/cli/category_badges.h"
#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/session.h"
#include "core/base/config_node.h"
#include "core/base/text.h"
#include "errsift/v1/changes.pb.h"
#include "server/api/convert.h"

namespace errsift {
namespace {

// No argument can hold it, so an empty one is told from none.
constexpr std::string_view kNotGiven("\0", 1);

struct TriageFlags {
  std::string id;
  SessionFlags session;
  bool resolve = false;
  bool reopen = false;
  bool mute = false;
  std::string mute_for, mute_until;
  int64_t mute_rate = 0;
  std::string name{kNotGiven}, owner{kNotGiven}, note{kNotGiven};
  std::vector<std::string> merge;
  bool unmerge = false;
  bool json = false;
};

absl::StatusOr<v1::Mute> MuteOf(const TriageFlags& flags, absl::TimeZone zone) {
  v1::Mute mute;
  mute.set_records_per_minute(flags.mute_rate);
  if (!flags.mute_until.empty()) {
    ASSIGN_OR_RETURN(*mute.mutable_end_time(),
                     ParseTimeOption("--mute-until", flags.mute_until, zone));
  }
  if (flags.mute_for.empty()) return mute;
  if (mute.has_end_time())
    return absl::InvalidArgumentError("give --mute-for or --mute-until, not both");
  const absl::StatusOr<absl::Duration> length = ParsePositiveDuration(flags.mute_for);
  if (!length.ok()) {
    return absl::InvalidArgumentError(absl::StrCat("--mute-for: ", length.status().message()));
  }
  *mute.mutable_end_time() =
      ToTimestamp(absl::ToUnixMillis(absl::FromUnixMillis(SystemClockMs()) + *length));
  return mute;
}

absl::StatusOr<v1::TriageCategoryRequest> TriageRequest(const TriageFlags& flags,
                                                        absl::TimeZone zone) {
  v1::TriageCategoryRequest request;
  request.set_id(Printable(flags.id));
  ASSIGN_OR_RETURN(const v1::Mute mute, MuteOf(flags, zone));
  const bool mutes = flags.mute || mute.ByteSizeLong() > 0;
  if (mutes ? flags.resolve || flags.reopen : flags.resolve && flags.reopen) {
    return absl::InvalidArgumentError("give only one of --resolve, --mute and --reopen");
  }
  if (mutes) *request.mutable_mute() = mute;
  if (flags.resolve) request.set_resolve(true);
  if (flags.reopen) request.set_reopen(true);
  if (flags.name != kNotGiven) request.set_name(RepairUtf8(flags.name));
  if (flags.owner != kNotGiven) request.set_owner(RepairUtf8(flags.owner));
  if (flags.note != kNotGiven) request.set_note(RepairUtf8(flags.note));
  for (const std::string& id : flags.merge) request.add_merge_ids(Printable(id));
  request.set_unmerge(flags.unmerge);
  return request;
}

absl::Status RunTriage(const TriageFlags& flags) {
  if (flags.session.server.empty()) {
    return absl::InvalidArgumentError("triage is kept on a server: name one with --server");
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<Session> session, Session::Open(flags.session));
  ASSIGN_OR_RETURN(v1::TriageCategoryRequest request, TriageRequest(flags, session->zone()));
  ASSIGN_OR_RETURN(auto reply, session->Ask<v1::TriageCategoryResponse>("TriageCategory", request));
  if (flags.json) {
    Print(ToJson(reply) + "\n");
    return absl::OkStatus();
  }
  v1::Category& category = *reply.mutable_category();
  category.mutable_triage();  // so that "open" is shown too
  Print(absl::StrCat(Printable(category.template_()), "\n\nId      ", category.id(), "\n",
                     FormatStanding(category, session->zone())));
  return absl::OkStatus();
}

}  // namespace

void AddTriageCommand(Command& program) {
  Command command =
      program.Sub("triage", "Resolve, mute, describe or merge a category on a server");
  auto& flags = command.Keep<TriageFlags>();
  command.Required("id", "ID", flags.id, "The category's id, or its first digits");
  command.Flag("--resolve", flags.resolve, "Mark it fixed; if it comes back it is regressed");
  command.Flag("--mute", flags.mute, "Stop its alerts");
  command.Option("--mute-for", "LENGTH", flags.mute_for, "Mute it for a time, such as 2h");
  command.Option("--mute-until", "TIME", flags.mute_until, "Mute it until then");
  command.Number("--mute-below", 1, INT64_MAX, flags.mute_rate,
                 "Mute it until a minute has this many records");
  command.Flag("--reopen", flags.reopen, "Undo --resolve and --mute");
  command.Option("--name", "TEXT", flags.name, "Show this in place of the template; '' removes it");
  command.Option("--owner", "TEXT", flags.owner, "Who looks after it; '' removes it");
  command.Option("--note", "TEXT", flags.note, "Anything worth knowing; '' removes it");
  command.Option("--merge", "ID", flags.merge, "Merge that category into it; may be repeated");
  command.Flag("--unmerge", flags.unmerge, "Undo its merges");
  command.Flag("--json", flags.json, "Print one JSON object");
  flags.session.AddServerOptions(command);
  command.Run([&flags] { return RunTriage(flags); });
}

}  // namespace errsift
