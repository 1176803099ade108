#include "client/cli/commands.h"

namespace errsift {
namespace {

void DefineCommands(Command program) {
  AddClusterCommand(program);
  AddShowCommand(program);
  AddDiffCommand(program);
  AddWatchCommand(program);
  AddTriageCommand(program);
  AddMatchCommands(program);
  AddExplainCommand(program);
  AddIngestCommand(program);
  AddRootCauseCommands(program);
  AddAdminCommands(program);
  AddDemoCommand(program);
}

}  // namespace
}  // namespace errsift

int main(int argc, char** argv) {
  return errsift::RunProgram("errsift",
                             "Turns a flood of error logs into the kinds of error behind it.",
                             errsift::DefineCommands, argc, argv);
}
