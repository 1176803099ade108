#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/session.h"
#include "errsift/v1/logs.pb.h"

namespace errsift {
namespace {

struct ExplainFlags {
  std::string message;
  SessionFlags session;
  bool json = false;
};

void PrintExplanation(const v1::ExplainMessageResponse& reply) {
  for (const auto& step : reply.steps()) {
    Print(absl::StrCat(Printable(step.name()), step.rule().empty() ? "" : ": ",
                       Printable(step.rule()), "\n    ", PrintableLines(step.text(), "    "),
                       "\n"));
  }
  Print(absl::StrCat("\nTemplate  ", Printable(reply.template_()), "\nId        ",
                     reply.template_id(), "\n"));
  if (!reply.code().empty()) Print(absl::StrCat("Code      ", Printable(reply.code()), "\n"));
  Print("Features ");
  for (const auto& feature : reply.features()) {
    Print(absl::StrFormat(" %s (%g)", Printable(feature.word()), feature.weight()));
  }
  Print("\n");
}

absl::Status RunExplain(const ExplainFlags& flags) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Session> session, Session::Open(flags.session));
  v1::ExplainMessageRequest request;
  request.set_message(flags.message);
  ASSIGN_OR_RETURN(const auto reply,
                   session->Ask<v1::ExplainMessageResponse>("ExplainMessage", request));
  if (flags.json) {
    Print(ToJson(reply) + "\n");
  } else {
    PrintExplanation(reply);
  }
  return absl::OkStatus();
}

}  // namespace

void AddExplainCommand(Command& program) {
  Command command = program.Sub("explain", "Show each step from a message to its template");
  auto& flags = command.Keep<ExplainFlags>();
  command.Required("message", "TEXT", flags.message, "A message, or a whole log line");
  command.Flag("--json", flags.json, "Print one JSON object");
  flags.session.AddRuleOptions(command);
  flags.session.AddServerOptions(command);
  command.Run([&flags] { return RunExplain(flags); });
}

}  // namespace errsift
