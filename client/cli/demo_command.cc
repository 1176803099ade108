#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/cli/commands.h"
#include "client/cli/demo_shop.h"
#include "client/cli/output.h"
#include "client/cli/session.h"
#include "errsift/v1/categories.pb.h"

namespace errsift {
namespace {

void PrintNextSteps(const std::string& where) {
  const std::pair<const char*, std::string> steps[] = {
      {"Every kind of error", "cluster --last 1h"},
      {"What changed", "diff --last 15m"},
      {"Which service caused it", absl::StrCat("rootcause --entry ", kShopEntry)},
      {"Changes as they happen", "watch"}};
  for (const auto& [purpose, command] : steps) {
    Print(absl::StrFormat("\n%s:\n  errsift %s %s\n", purpose, command, where));
  }
}

absl::Status RunDemo(SessionFlags flags) {
  if (flags.server.empty()) flags.server = ConnectOptions().address;
  if (flags.tenant.empty()) flags.tenant = "demo";
  ASSIGN_OR_RETURN(const std::unique_ptr<Session> session, Session::Open(flags));
  const std::string where = absl::StrCat("--server ", flags.server, " --tenant ", flags.tenant);

  // Simulated records could never be told from real ones again.
  v1::ClusterWindowRequest probe;
  probe.set_top(1);
  ASSIGN_OR_RETURN(const auto held,
                   session->Ask<v1::ClusterWindowResponse>("ClusterWindow", probe));
  if (held.totals().received() > 0) {
    return absl::FailedPreconditionError(
        absl::StrCat("the tenant ", flags.tenant,
                     " already holds logs: name another with --tenant, or remove it with `errsift "
                     "tenants delete ",
                     flags.tenant, " --server ", flags.server, "`"));
  }

  const int64_t now_ms = SystemClockMs();
  v1::IngestCallsRequest calls = ShopCalls(now_ms);
  RETURN_IF_ERROR(session->Ask<v1::IngestCallsResponse>("IngestCalls", calls).status());
  v1::IngestLogsRequest logs = ShopLogs(now_ms);
  RETURN_IF_ERROR(session->Ask<v1::IngestLogsResponse>("IngestLogs", logs).status());
  Print(absl::StrCat(
      "Sent the last hour of a simulated shop: ", FormatCountOf(logs.records_size(), "record"),
      " and its calls.\n", "Something went wrong ", kShopIncidentMinutes, " minutes ago.\n"));
  PrintNextSteps(Printable(where));
  Print(absl::StrCat(
      "\nOr open the portal, by default at http://127.0.0.1:7734/?tenant=", flags.tenant, "\n"));
  return absl::OkStatus();
}

}  // namespace

void AddDemoCommand(Command& program) {
  Command command = program.Sub(
      "demo", "Fill the tenant demo, by default on 127.0.0.1:7733, with a shop's bad hour");
  auto& flags = command.Keep<SessionFlags>();
  flags.AddServerOptions(command);
  command.Run([&flags] { return RunDemo(flags); });
}

}  // namespace errsift
