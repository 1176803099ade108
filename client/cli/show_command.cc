#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/cli/category_badges.h"
#include "client/cli/commands.h"
#include "client/cli/feed.h"
#include "client/cli/output.h"
#include "errsift/v1/categories.pb.h"

namespace errsift {
namespace {

using ShareList = google::protobuf::RepeatedPtrField<v1::Share>;

struct ShowFlags {
  std::string id;
  std::vector<std::string> files;
  SessionFlags session;
  SelectionFlags selection;
  bool json = false;
};

void PrintShares(const std::string& title, const ShareList& shares, uint64_t total) {
  if (shares.empty() || (shares.size() == 1 && shares[0].value().empty())) return;
  Print("\n" + title + "\n");
  for (const v1::Share& share : shares) {
    Print(absl::StrFormat("  %11s %6s  %s\n", FormatCount(share.count()),
                          FormatShare(share.count(), total),
                          share.value().empty() ? "(none)" : Printable(share.value())));
  }
}

void PrintOverview(const v1::ShowCategoryResponse& reply, absl::TimeZone zone) {
  const v1::Category& category = reply.category();
  Print(absl::StrCat(Printable(category.template_()), "\n\n", "Id      ", category.id(), "\n",
                     "Count   ", FormatCount(category.count()), " from ",
                     FormatWindow(reply.window(), zone), "\n", FormatStanding(category, zone)));
  if (category.count() == 0) return;
  const auto& histogram = category.histogram();
  Print(absl::StrCat("First   ", FormatTime(category.first_seen(), zone), "\n", "Last    ",
                     FormatTime(category.last_seen(), zone), "\n", "Trend   ",
                     Sparkline({histogram.data(), static_cast<size_t>(histogram.size())}), "  (",
                     absl::FormatDuration(absl::Seconds(reply.bins().step().seconds())),
                     " each, at most ",
                     FormatCount(*std::max_element(histogram.begin(), histogram.end())), ")\n"));
}

void PrintCategory(const v1::ShowCategoryResponse& reply, absl::TimeZone zone) {
  PrintOverview(reply, zone);
  const uint64_t total = reply.category().count();
  PrintShares("Services", reply.category().services(), total);
  PrintShares("Releases", reply.releases(), total);
  PrintShares("Levels", reply.levels(), total);
  PrintShares("Codes", reply.category().codes(), total);
  for (const auto& slot : reply.slots()) {
    PrintShares(absl::StrCat("Slot ", slot.index() + 1, ", estimated from ",
                             FormatCountOf(slot.sampled_count(), "sample"), " with ",
                             FormatCountOf(slot.distinct_count(), "value")),
                slot.estimated_values(), slot.sampled_count());
  }
  Print(absl::StrCat("\nTemplates (", FormatCount(reply.member_count()), ")\n"));
  for (const auto& member : reply.members()) {
    Print(absl::StrFormat("  %11s  %s  %s\n", FormatCount(member.count()), member.id(),
                          Printable(member.template_())));
  }
  Print("\nSamples\n");
  for (const v1::Sample& sample : reply.samples()) {
    std::string head =
        absl::StrCat(FormatTime(sample.time(), zone), " ", FormatLevel(sample.level()));
    for (const std::string* name : {&sample.service(), &sample.release()}) {
      if (!name->empty()) absl::StrAppend(&head, " ", *name);
    }
    if (!sample.trace_id().empty()) absl::StrAppend(&head, " trace ", sample.trace_id());
    Print(absl::StrCat("  ", Printable(head), "\n    ", PrintableLines(sample.message(), "    "),
                       sample.cut() ? " [cut]\n" : "\n"));
  }
}

absl::Status RunShow(const ShowFlags& flags) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Session> session, Session::Open(flags.session));
  v1::ShowCategoryRequest request;
  request.set_id(Printable(flags.id));
  request.set_max_bins(60);
  ASSIGN_OR_RETURN(*request.mutable_window(), flags.selection.Window(session->zone()));
  *request.mutable_filter() = flags.selection.Filter();
  RETURN_IF_ERROR(FeedForQuery(*session, flags.files, {.all_samples = true, .quiet = true}));
  ASSIGN_OR_RETURN(const auto reply,
                   session->Ask<v1::ShowCategoryResponse>("ShowCategory", request));
  if (flags.json) {
    Print(ToJson(reply) + "\n");
  } else {
    PrintCategory(reply, session->zone());
  }
  return absl::OkStatus();
}

}  // namespace

void AddShowCommand(Command& program) {
  Command command = program.Sub("show", "Show one category's samples, members and breakdowns");
  auto& flags = command.Keep<ShowFlags>();
  command.Required("id", "ID", flags.id, "The category's id, or its first digits");
  command.Option("files", "FILE", flags.files, "Log files or folders; - is standard input");
  flags.selection.AddWindowOptions(command);
  flags.selection.AddFilterOptions(command);
  command.Flag("--json", flags.json, "Print one JSON object");
  flags.session.AddAllOptions(command);
  command.Run([&flags] { return RunShow(flags); });
}

}  // namespace errsift
