#include "server/program/command.h"

#include <glog/logging.h>

#include <CLI/CLI.hpp>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

#include "absl/synchronization/mutex.h"
#include "core/base/text.h"
#include "server/program/printable.h"

namespace errsift {

struct Command::Program {
  std::vector<std::shared_ptr<void>> values;
  std::function<absl::Status()> action;
};

Command Command::Sub(const std::string& name, const std::string& description) {
  app_.require_subcommand(0, 1);
  return {*app_.add_subcommand(name, description), program_};
}

void Command::Hold(std::shared_ptr<void> value) { program_.values.push_back(std::move(value)); }

void Command::Flag(const std::string& name, bool& value, const std::string& help) {
  app_.add_flag(name, value, help);
}

void Command::Option(const std::string& name, const std::string& shown_as, std::string& value,
                     const std::string& help) {
  app_.add_option(name, value, help)->type_name(shown_as);
}

void Command::Required(const std::string& name, const std::string& shown_as, std::string& value,
                       const std::string& help) {
  app_.add_option(name, value, help)->type_name(shown_as)->required();
}

void Command::Option(const std::string& name, const std::string& shown_as,
                     std::vector<std::string>& values, const std::string& help) {
  CLI::Option* const option = app_.add_option(name, values, help)->type_name(shown_as);
  if (option->nonpositional()) option->allow_extra_args(false);
}

void Command::Choice(const std::string& name, const std::vector<std::string>& choices,
                     std::string& value, const std::string& help) {
  app_.add_option(name, value, help)->type_name("")->check(CLI::IsMember(choices));
}

void Command::Number(const std::string& name, int64_t least, int64_t most, int64_t& value,
                     const std::string& help) {
  app_.add_option(name, value, help)
      ->type_name("N")
      ->check(CLI::Range(least, most).description(""));
}

void Command::Run(std::function<absl::Status()> action) {
  // CLI11 calls back the innermost command first.
  app_.callback([&program = program_, action = std::move(action)] {
    if (!program.action) program.action = action;
  });
}

int RunProgram(const std::string& name, const std::string& description, void (*define)(Command),
               int argc, char** argv) {
  // Debian builds Abseil with its deadlock detector on, which takes a global lock for every lock.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  FLAGS_logtostderr = true;
  google::InitGoogleLogging(argv[0]);
  Command::Program program;
  CLI::App app(description, name);
  app.set_version_flag("--version", name + " " ERRSIFT_VERSION);
  define({app, program});
  absl::Status status;
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& done) {
    return app.exit(done);
  } catch (const CLI::ParseError& error) {
    status = absl::InvalidArgumentError(error.what() + (" (see " + name + " --help)"));
  }
  if (status.ok() && !program.action) {
    std::fputs(app.help().c_str(), stderr);
    return 2;
  }
  if (status.ok()) status = program.action();
  if ((std::fflush(stdout) != 0 || std::ferror(stdout) != 0) && status.ok()) {
    status = absl::InternalError(std::string("cannot write the output: ") + std::strerror(errno));
  }
  if (status.ok()) return 0;
  std::fprintf(stderr, "%s: %s\n", name.c_str(), Printable(ToStd(status.message())).c_str());
  return absl::IsInvalidArgument(status) ? 2 : 1;
}

}  // namespace errsift
