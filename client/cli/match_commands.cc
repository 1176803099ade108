// label and grep. Categories are only known once all records are, so without a server both count
// their input first and then read it again.
#include <optional>

#include "client/cli/commands.h"
#include "client/cli/feed.h"
#include "client/cli/output.h"
#include "client/cli/spool.h"
#include "errsift/v1/categories.pb.h"

namespace errsift {
namespace {

struct MatchFlags {
  std::string id;
  std::vector<std::string> files;
  SessionFlags session;
};

// A session whose categories are ready, with the files to look up in it.
struct MatchRun {
  static absl::StatusOr<MatchRun> Prepare(const MatchFlags& flags) {
    MatchRun run;
    ASSIGN_OR_RETURN(run.session, Session::Open(flags.session));
    ASSIGN_OR_RETURN(run.files, FilesOrStdin(flags.files));
    if (run.session->connection() != nullptr) return run;
    ASSIGN_OR_RETURN(run.spool, Spool::Of(run.files));
    run.files = run.spool.paths();
    RETURN_IF_ERROR(FeedFiles(*run.session, run.files, {.quiet = true}));
    return run;
  }

  // Prints what `render` makes of each chunk and its records' category ids, in input order.
  // Several threads call it at once.
  using Ids = google::protobuf::RepeatedPtrField<std::string>;
  absl::Status PrintMatches(
      absl::FunctionRef<absl::StatusOr<std::string>(const InputChunk&, const Ids&)> render) const {
    const InputOptions input = InputOptionsOf(*session);
    std::vector<v1::MatchLogsRequest> requests(input.threads);
    std::vector<std::string> texts(input.threads);
    const auto match = [&](int worker, const InputChunk& chunk) -> absl::Status {
      v1::MatchLogsRequest& request = requests[worker];
      request.set_chunk(chunk.text.data(), chunk.text.size());
      request.set_layout(chunk.layout.data(), chunk.layout.size());
      ASSIGN_OR_RETURN(const auto reply, session->Ask<v1::MatchLogsResponse>("MatchLogs", request));
      ASSIGN_OR_RETURN(texts[worker], render(chunk, reply.category_ids()));
      return absl::OkStatus();
    };
    const auto print = [&](int worker, const InputChunk&) {
      Print(texts[worker]);
      return absl::OkStatus();
    };
    return ForEachChunk(files, session->layouts(), input, match, print);
  }

  std::unique_ptr<Session> session;
  std::vector<std::string> files;
  Spool spool;
};

absl::Status RunLabel(const MatchFlags& flags) {
  ASSIGN_OR_RETURN(const MatchRun run, MatchRun::Prepare(flags));
  return run.PrintMatches([](const InputChunk&, const MatchRun::Ids& ids) {
    std::string lines;
    for (const std::string& id : ids) lines.append(id).push_back('\n');
    return lines;
  });
}

absl::Status RunGrep(const MatchFlags& flags) {
  ASSIGN_OR_RETURN(const MatchRun run, MatchRun::Prepare(flags));
  Session& session = *run.session;
  v1::ShowCategoryRequest request;
  request.set_id(Printable(flags.id));
  ASSIGN_OR_RETURN(const auto shown,
                   session.Ask<v1::ShowCategoryResponse>("ShowCategory", request));
  const bool terminal = TerminalColumns() > 0;
  return run.PrintMatches([&](const InputChunk& chunk,
                              const MatchRun::Ids& ids) -> absl::StatusOr<std::string> {
    std::string records;
    const std::string& wanted = shown.category().id();
    if (!std::ranges::contains(ids, wanted)) return records;
    ASSIGN_OR_RETURN(const std::unique_ptr<RecordReader> reader,
                     session.layouts().Open(chunk.layout));
    int place = 0;
    reader->Read(chunk.text, {session.zone(), chunk.now_ms}, [&](const Record& record) {
      if (place < ids.size() && ids[place] == wanted) records.append(record.raw).push_back('\n');
      ++place;
    });
    if (place != ids.size()) {
      return absl::FailedPreconditionError(
          "the server cuts this file into other records; give --config with the server's layouts");
    }
    return terminal ? PrintableLines(records, "") : records;
  });
}

}  // namespace

void AddMatchCommands(Command& program) {
  Command grep = program.Sub("grep", "Print the raw records of one category");
  auto& grep_flags = grep.Keep<MatchFlags>();
  grep.Required("id", "ID", grep_flags.id, "The category's id, or its first digits");
  grep.Option("files", "FILE", grep_flags.files, "Log files or folders; - is standard input");
  grep_flags.session.AddAllOptions(grep);
  grep.Run([&grep_flags] { return RunGrep(grep_flags); });

  Command label = program.Sub(
      "label", "Print each record's category id: - if it is skipped, ? if the server has none");
  auto& label_flags = label.Keep<MatchFlags>();
  label.Option("files", "FILE", label_flags.files, "Log files or folders; - is standard input");
  label_flags.session.AddAllOptions(label);
  label.Run([&label_flags] { return RunLabel(label_flags); });
}

}  // namespace errsift
