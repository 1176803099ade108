// The subcommands of errsift. Each function adds some to the program.
#pragma once

#include "server/program/command.h"

namespace errsift {

void AddClusterCommand(Command& program);
void AddShowCommand(Command& program);
void AddMatchCommands(Command& program);  // label and grep
void AddExplainCommand(Command& program);
void AddIngestCommand(Command& program);
void AddDiffCommand(Command& program);
void AddWatchCommand(Command& program);
void AddTriageCommand(Command& program);
void AddDemoCommand(Command& program);
void AddRootCauseCommands(Command& program);  // rootcause and ingest-calls
void AddAdminCommands(Command& program);      // tenants, backup and token

}  // namespace errsift
