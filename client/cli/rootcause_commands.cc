#include "client/cli/calls_feed.h"
#include "client/cli/cause_tree.h"
#include "client/cli/commands.h"
#include "client/cli/feed.h"
#include "client/cli/output.h"
#include "core/base/text.h"

namespace errsift {
namespace {

struct RootCauseFlags {
  std::vector<std::string> calls, logs;
  std::string entry, at, profile;
  int64_t top = 0;
  bool json = false;
  SessionFlags session;
};

struct IngestCallsFlags {
  std::vector<std::string> files;
  SessionFlags session;
};

absl::Status RunRootCause(const RootCauseFlags& flags) {
  if (flags.session.server.empty() && flags.calls.empty()) {
    return absl::InvalidArgumentError("rootcause needs --calls FILE or --server ADDR");
  }
  if (!flags.session.server.empty() && !(flags.calls.empty() && flags.logs.empty())) {
    return absl::InvalidArgumentError(
        "give files or --server, not both; `errsift ingest-calls` sends calls to a server");
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<Session> session, Session::Open(flags.session));
  v1::LocateRootCauseRequest request;
  request.set_entry(RepairUtf8(flags.entry));
  request.set_profile(flags.profile);
  request.set_limit(static_cast<int32_t>(flags.top));
  if (!flags.at.empty()) {
    ASSIGN_OR_RETURN(*request.mutable_at(), ParseTimeOption("--at", flags.at, session->zone()));
  }
  if (!flags.calls.empty()) RETURN_IF_ERROR(FeedCallsFiles(*session, flags.calls).status());
  if (!flags.logs.empty()) RETURN_IF_ERROR(FeedFiles(*session, flags.logs, {.quiet = true}));
  ASSIGN_OR_RETURN(const auto reply,
                   session->Ask<v1::LocateRootCauseResponse>("LocateRootCause", request));
  if (!flags.logs.empty() && reply.logged_count() == 0) {
    Note(
        "the logs were not used: none of their records has both a time among the steps read "
        "and the name of a service");
  }
  Print(flags.json ? ToJson(reply) + "\n" : FormatRootCauses(reply, session->zone()));
  return absl::OkStatus();
}

absl::Status RunIngestCalls(const IngestCallsFlags& flags) {
  if (flags.session.server.empty()) {
    return absl::InvalidArgumentError("ingest-calls needs --server ADDR");
  }
  if (flags.files.empty()) {
    return absl::InvalidArgumentError("name the calls files to send, or - for standard input");
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<Session> session, Session::Open(flags.session));
  ASSIGN_OR_RETURN(const uint64_t rows, FeedCallsFiles(*session, flags.files));
  Note("sent " + FormatCountOf(rows, "row"));
  return absl::OkStatus();
}

void AddRootCause(Command& program) {
  Command command = program.Sub("rootcause", "Name the service that caused an incident");
  auto& flags = command.Keep<RootCauseFlags>();
  command.Option("--calls", "FILE", flags.calls,
                 "A CSV of time,caller,callee,requests,errors,latency_ms; may be repeated");
  command.Option("--logs", "FILE", flags.logs, "Those services' logs; may be repeated");
  command.Option("--entry", "SERVICE", flags.entry,
                 "Where the problem was noticed (default: where most calls come from outside)");
  command.Option("--at", "TIME", flags.at, "When it was live (default: the end of the calls)");
  command.Choice("--profile", {"default", "paper"}, flags.profile,
                 "paper runs MicroHECL as published");
  command.Number("--top", 1, 100, flags.top, "The most candidates to show (default: 10)");
  command.Flag("--json", flags.json, "Print one JSON object");
  command.Option("--config", "FILE", flags.session.config,
                 "Take rules and layouts from this errsiftd config");
  flags.session.AddInputOptions(command);
  flags.session.AddServerOptions(command);
  command.Run([&flags] { return RunRootCause(flags); });
}

void AddIngestCallsFiles(Command& program) {
  Command command = program.Sub("ingest-calls", "Send CSV files of calls to a server");
  auto& flags = command.Keep<IngestCallsFlags>();
  command.Option("files", "FILE", flags.files,
                 "CSVs of time,caller,callee,requests,errors,latency_ms; - is standard input");
  command.Option("--encoding", "NAME", flags.session.encoding, "Such as GBK (default: UTF-8)");
  command.Option("--timezone", "ZONE", flags.session.timezone,
                 "Of times that name none (default: this machine's)");
  flags.session.AddServerOptions(command);
  command.Run([&flags] { return RunIngestCalls(flags); });
}

}  // namespace

void AddRootCauseCommands(Command& program) {
  AddRootCause(program);
  AddIngestCallsFiles(program);
}

}  // namespace errsift
