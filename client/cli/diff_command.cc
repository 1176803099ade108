#include <algorithm>
#include <cmath>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/cli/category_badges.h"
#include "client/cli/commands.h"
#include "client/cli/feed.h"
#include "client/cli/output.h"
#include "core/base/text.h"
#include "server/categories/marks.h"
#include "server/changes/compare_windows.h"

namespace errsift {
namespace {

struct DiffFlags {
  std::vector<std::string> files;
  SessionFlags session;
  SelectionFlags selection;
  SelectionFlags baseline;  // its start, end and releases
  std::string baseline_tenant, basis;
  std::vector<std::string> fail_on;
  int64_t top = 0;
  bool json = false;
};

absl::StatusOr<std::set<int>> ParseKinds(const std::vector<std::string>& lists) {
  std::set<int> kinds;
  for (const std::string& list : lists) {
    for (const absl::string_view word : absl::StrSplit(list, ',')) {
      v1::ChangeKind kind = v1::CHANGE_KIND_UNSPECIFIED;
      v1::ChangeKind_Parse("CHANGE_KIND_" + absl::AsciiStrToUpper(word), &kind);
      if (kind == v1::CHANGE_KIND_UNSPECIFIED) {
        return absl::InvalidArgumentError(absl::StrCat(
            "--fail-on: \"", word, "\" is not new, regressed, spiking, silent, gone or falling"));
      }
      kinds.insert(kind);
    }
  }
  return kinds;
}

absl::StatusOr<v1::CompareWindowsRequest> DiffRequest(const DiffFlags& flags, absl::TimeZone zone) {
  v1::CompareWindowsRequest request;
  ASSIGN_OR_RETURN(*request.mutable_window(), flags.selection.Window(zone));
  *request.mutable_filter() = flags.selection.Filter();
  if (!flags.baseline.from.empty()) {
    ASSIGN_OR_RETURN(*request.mutable_baseline()->mutable_start(),
                     ParseTimeOption("--baseline-from", flags.baseline.from, zone));
  }
  if (!flags.baseline.to.empty()) {
    ASSIGN_OR_RETURN(*request.mutable_baseline()->mutable_end(),
                     ParseTimeOption("--baseline-to", flags.baseline.to, zone));
  }
  *request.mutable_baseline_releases() = flags.baseline.Filter().releases();
  request.set_baseline_tenant(RepairUtf8(flags.baseline_tenant));
  if (!flags.basis.empty()) {
    request.set_basis(flags.basis == "time" ? v1::BASIS_TIME : v1::BASIS_VOLUME);
  }
  request.set_top(flags.top);
  return request;
}

// Of two files, the first goes to a tenant of its own, with the same settings.
absl::Status FeedSides(Session& session, const std::vector<std::string>& files,
                       v1::CompareWindowsRequest& request) {
  if (files.size() < 2 || session.service() == nullptr) return FeedForQuery(session, files);
  if (files.size() > 2 || (files[0] == "-" && files[1] == "-")) {
    return absl::InvalidArgumentError(
        "give two files or folders, before and after; only one can be standard input");
  }
  Tenants& tenants = session.service()->tenants();
  ASSIGN_OR_RETURN(const std::shared_ptr<Tenant> own, tenants.ForWrite(session.tenant()));
  tenants.Reload({own->settings(), {}});
  request.set_baseline_tenant(session.tenant() == "before" ? "baseline" : "before");
  RETURN_IF_ERROR(FeedFiles(session, {files[0]}, {.tenant = request.baseline_tenant()}));
  return FeedFiles(session, {files[1]}, {});
}

std::string FormatKinds(const v1::CompareWindowsResponse& reply, const std::set<int>* only) {
  std::vector<std::string> parts;
  for (const auto& kind : reply.kinds()) {
    if (only != nullptr && !only->contains(kind.kind())) continue;
    parts.push_back(FormatCount(kind.category_count()) + " " + ChangeKindName(kind.kind()));
  }
  return absl::StrJoin(parts, ", ");
}

void PrintChangeRows(const v1::CompareWindowsResponse& reply, absl::TimeZone zone) {
  constexpr size_t kMostChangeColumns = 28;
  const size_t columns = TerminalColumns();
  size_t change_width = 6;
  for (const v1::Category& category : reply.categories()) {
    change_width =
        std::clamp(FormatChange(category.change()).size(), change_width, kMostChangeColumns);
  }
  const int id_width = columns == 0 ? 16 : 8;
  const auto row = [&](const std::string& change, const std::string& id, const std::string& count,
                       const std::string& expected, const std::string& from,
                       const std::string& title) {
    const std::string line =
        absl::StrFormat("%-*s  %-*s %9s %9s  %-5s  %s", static_cast<int>(change_width), change,
                        id_width, id.substr(0, id_width), count, expected, from, title);
    Print((columns == 0 ? line : FitToColumns(line, columns)) + "\n");
  };
  row("CHANGE", "ID", "COUNT", "EXPECTED", "FROM", "TEMPLATE");
  for (const v1::Category& category : reply.categories()) {
    const v1::Change& change = category.change();
    row(FormatChange(change), category.id(), FormatCount(change.count()),
        FormatCount(std::llround(change.expected_count())),
        FormatTime(change.window().start(), zone, "%H:%M"), FormatTitle(category));
  }
}

void PrintComparison(const v1::CompareWindowsResponse& reply, absl::TimeZone zone) {
  const auto side = [zone](uint64_t count, const v1::Window& window) {
    return FormatCountOf(count, "record") +
           (window.has_start() ? ", " + FormatWindow(window, zone) : "");
  };
  Print(absl::StrCat("Baseline  ", side(reply.baseline_count(), reply.baseline()), "\nWindow    ",
                     side(reply.total_count(), reply.window()),
                     reply.basis() == v1::BASIS_VOLUME ? ", compared by volume\n\n" : "\n\n"));
  if (reply.categories_size() > 0) {
    PrintChangeRows(reply, zone);
    Print("\n");
  }
  Print(absl::StrCat(reply.kinds().empty() ? "No changes" : FormatKinds(reply, nullptr), "; ",
                     FormatCountOf(reply.unchanged_count(), "category"), " unchanged.\n"));
  if (reply.silent_services_size() > 0) {
    Print("Silent services: " + Printable(absl::StrJoin(reply.silent_services(), ", ")) + "\n");
  }
}

absl::Status RunDiff(const DiffFlags& flags) {
  ASSIGN_OR_RETURN(const std::set<int> failing, ParseKinds(flags.fail_on));
  if (!flags.baseline_tenant.empty() && flags.session.server.empty()) {
    return absl::InvalidArgumentError("--baseline-tenant needs --server");
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<Session> session, Session::Open(flags.session));
  ASSIGN_OR_RETURN(v1::CompareWindowsRequest request, DiffRequest(flags, session->zone()));
  RETURN_IF_ERROR(FeedSides(*session, flags.files, request));
  ASSIGN_OR_RETURN(const auto reply,
                   session->Ask<v1::CompareWindowsResponse>("CompareWindows", request));
  // To say "no changes" here would let a gate pass that has looked at nothing.
  if (!NamesBaseline(request) && !reply.has_baseline() && reply.kinds().empty()) {
    return absl::FailedPreconditionError(
        "under ten minutes of history to compare with: give two files, or --baseline-to");
  }
  if (flags.json) {
    Print(ToJson(reply) + "\n");
  } else {
    PrintComparison(reply, session->zone());
  }
  std::string found = FormatKinds(reply, &failing);
  if (found.empty() && failing.contains(v1::CHANGE_KIND_SILENT) &&
      reply.silent_services_size() > 0) {
    found = FormatCountOf(reply.silent_services_size(), "silent service");
  }
  return found.empty() ? absl::OkStatus() : absl::FailedPreconditionError("--fail-on: " + found);
}

}  // namespace

void AddDiffCommand(Command& program) {
  Command command =
      program.Sub("diff", "Tell what changed: between two files, or in a window against its past");
  auto& flags = command.Keep<DiffFlags>();
  command.Option("files", "FILE", flags.files,
                 "Before and after, or one that holds both; each a file, a folder or -");
  flags.selection.AddWindowOptions(command);
  command.Option("--baseline-from", "TIME", flags.baseline.from,
                 "The baseline's start (default: all history)");
  command.Option("--baseline-to", "TIME", flags.baseline.to, "The baseline's end");
  command.Option("--baseline-release", "NAME", flags.baseline.releases,
                 "Take the baseline from this release; may be repeated");
  command.Option("--baseline-tenant", "NAME", flags.baseline_tenant,
                 "Take the baseline from this tenant");
  command.Choice(
      "--basis", {"time", "volume"}, flags.basis,
      "Compare rates, or shares of all records (default: time, if both sides have times)");
  flags.selection.AddFilterOptions(command);
  command.Option("--fail-on", "KINDS", flags.fail_on,
                 "Exit with 1 on any of: new,regressed,spiking,silent,gone,falling");
  command.Number("--top", 0, UINT32_MAX, flags.top, "Only this many of the most urgent; 0 is all");
  command.Flag("--json", flags.json, "Print one JSON object");
  flags.session.AddAllOptions(command);
  command.Run([&flags] { return RunDiff(flags); });
}

}  // namespace errsift
