#include "client/cli/commands.h"
#include "client/cli/feed.h"

namespace errsift {
namespace {

struct IngestFlags {
  std::vector<std::string> files;
  SessionFlags session;
  FeedOptions feed;
};

absl::Status RunIngest(const IngestFlags& flags) {
  if (flags.session.server.empty()) return absl::InvalidArgumentError("ingest needs --server ADDR");
  ASSIGN_OR_RETURN(const std::vector<std::string> files, FilesOrStdin(flags.files));
  ASSIGN_OR_RETURN(const std::unique_ptr<Session> session, Session::Open(flags.session));
  return FeedFiles(*session, files, flags.feed);
}

}  // namespace

void AddIngestCommand(Command& program) {
  Command command = program.Sub("ingest", "Send log files to a server");
  auto& flags = command.Keep<IngestFlags>();
  command.Option("files", "FILE", flags.files, "Log files or folders; - is standard input");
  command.Option("--service", "NAME", flags.feed.service, "The service of records that name none");
  command.Option("--release", "NAME", flags.feed.release, "The release of records that name none");
  command.Option("--config", "FILE", flags.session.config,
                 "Take layouts from this errsiftd config");
  flags.session.AddInputOptions(command);
  flags.session.AddServerOptions(command);
  command.Run([&flags] { return RunIngest(flags); });
}

}  // namespace errsift
