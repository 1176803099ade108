#include <atomic>
#include <csignal>

#include "client/cli/commands.h"
#include "client/cli/feed.h"
#include "client/cli/output.h"
#include "client/follow/follow.h"

namespace errsift {
namespace {

struct IngestFlags {
  std::vector<std::string> files;
  SessionFlags session;
  FeedOptions feed;
  bool follow = false;
  std::string state_dir;
};

std::atomic<bool> stop_following = false;

absl::Status FollowFiles(Session& session, const IngestFlags& flags) {
  for (const int number : {SIGINT, SIGTERM}) {
    std::signal(number, [](int /*number*/) { stop_following = true; });
  }
  const FollowOptions options{.layout = flags.session.layout,
                              .encoding = flags.session.encoding,
                              .state_folder = flags.state_dir,
                              .destination = flags.session.server + "/" + session.tenant(),
                              .note = Note};
  const auto send = [&](const InputChunk& chunk, std::string_view producer, uint64_t sequence) {
    // The batch that comes after a stop gets one short try. The next run repeats it if need be.
    const bool last = stop_following;
    FeedOptions feed = flags.feed;
    feed.patience = last ? absl::ZeroDuration() : absl::InfiniteDuration();
    return SendChunk(session, feed, chunk, {std::string(producer), sequence}, SystemClockMs(),
                     last ? nullptr : &stop_following)
        .status();
  };
  return Follow(flags.files, session.layouts(), options, stop_following, send);
}

absl::Status RunIngest(const IngestFlags& flags) {
  if (flags.session.server.empty()) return absl::InvalidArgumentError("ingest needs --server ADDR");
  ASSIGN_OR_RETURN(const std::vector<std::string> files, FilesOrStdin(flags.files));
  ASSIGN_OR_RETURN(const std::unique_ptr<Session> session, Session::Open(flags.session));
  // A pipe is followed anyway.
  const bool follow = flags.follow && files != std::vector<std::string>{"-"};
  return follow ? FollowFiles(*session, flags) : FeedFiles(*session, files, flags.feed);
}

}  // namespace

void AddIngestCommand(Command& program) {
  Command command = program.Sub("ingest", "Send log files to a server");
  auto& flags = command.Keep<IngestFlags>();
  command.Option("files", "FILE", flags.files, "Log files or folders; - is standard input");
  command.Flag("--follow", flags.follow, "Keep sending as the files grow and rotate");
  command.Option("--state-dir", "DIR", flags.state_dir,
                 "Where --follow keeps its positions (default ~/.local/state/errsift/follow)");
  command.Option("--service", "NAME", flags.feed.service, "The service of records that name none");
  command.Option("--release", "NAME", flags.feed.release, "The release of records that name none");
  command.Option("--config", "FILE", flags.session.config,
                 "Take layouts from this errsiftd config");
  flags.session.AddInputOptions(command);
  flags.session.AddServerOptions(command);
  command.Run([&flags] { return RunIngest(flags); });
}

}  // namespace errsift
