#include <optional>

#include "client/cli/category_printer.h"
#include "client/cli/commands.h"
#include "client/cli/feed.h"
#include "client/cli/open_portal.h"
#include "client/cli/output.h"

namespace errsift {
namespace {

// A terminal shows this many unless told, so that the largest do not scroll away.
constexpr int64_t kTopOnTerminal = 30;

struct ClusterFlags {
  std::vector<std::string> files;
  SessionFlags session;
  SelectionFlags selection;
  int64_t top = -1;
  bool json = false;
  bool csv = false;
  bool open = false;
};

absl::Status RunCluster(const ClusterFlags& flags) {
  if (flags.json && flags.csv) return absl::InvalidArgumentError("give --json or --csv, not both");
  if (flags.open) {
    if (flags.json || flags.csv || flags.top >= 0) {
      return absl::InvalidArgumentError("--open does not go with --json, --csv or --top");
    }
    return OpenPortal(flags.files, flags.session, flags.selection);
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<Session> session, Session::Open(flags.session));
  v1::ClusterWindowRequest request;
  ASSIGN_OR_RETURN(*request.mutable_window(), flags.selection.Window(session->zone()));
  *request.mutable_filter() = flags.selection.Filter();
  const bool table = !flags.json && !flags.csv;
  const size_t columns = TerminalColumns();
  request.set_top(flags.top >= 0 ? flags.top : table && columns > 0 ? kTopOnTerminal : 0);
  if (table) request.set_max_bins(kTrendColumns);
  // A window or a filter should show a sample from inside it.
  const bool selective = request.window().ByteSizeLong() + request.filter().ByteSizeLong() > 0;
  RETURN_IF_ERROR(FeedForQuery(*session, flags.files, {.all_samples = selective && !table}));

  const std::unique_ptr<CategoryPrinter> printer = table ? NewTablePrinter(session->zone(), columns)
                                                   : flags.json ? NewJsonPrinter()
                                                                : NewCsvPrinter();
  std::optional<v1::ClusterWindowResponse> summary;
  v1::ClusterWindowResponse reply;
  RETURN_IF_ERROR(session->Call("ClusterWindow", request, reply, [&] {
    v1::ClusterWindowResponse page;
    page.mutable_categories()->Swap(reply.mutable_categories());
    if (!summary) printer->Begin(summary.emplace(reply));
    if (page.categories_size() > 0) printer->Add(page);
    return absl::OkStatus();
  }));
  if (summary) printer->End(*summary);
  return absl::OkStatus();
}

}  // namespace

void AddClusterCommand(Command& program) {
  Command command = program.Sub("cluster", "List the kinds of error in files or on a server");
  auto& flags = command.Keep<ClusterFlags>();
  command.Option("files", "FILE", flags.files, "Log files or folders; - is standard input");
  flags.selection.AddWindowOptions(command);
  flags.selection.AddFilterOptions(command);
  command.Number("--top", 0, UINT32_MAX, flags.top,
                 "Only this many of the largest; 0 is all (default: 30 on a terminal, else all)");
  command.Flag("--json", flags.json, "Print one JSON object");
  command.Flag("--csv", flags.csv, "Print CSV");
  command.Flag("--open", flags.open, "Show them in a browser, until Ctrl-C");
  flags.session.AddAllOptions(command);
  command.Run([&flags] { return RunCluster(flags); });
}

}  // namespace errsift
