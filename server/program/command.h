// The command line and exit codes of errsift's programs. It keeps CLI11, which takes ten seconds to
// compile, to one file.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace CLI {
class App;
}

namespace errsift {

// A program or one of its subcommands. A name with no dash declares a positional argument.
class Command {
 public:
  struct Program;
  Command(CLI::App& app, Program& program) : app_(app), program_(program) {}

  Command Sub(const std::string& name, const std::string& description);

  // A default value that lives until the program ends, for options to fill.
  template <class T>
  T& Keep() {
    const auto value = std::make_shared<T>();
    Hold(value);
    return *value;
  }

  void Flag(const std::string& name, bool& value, const std::string& help);
  void Option(const std::string& name, const std::string& shown_as, std::string& value,
              const std::string& help);
  void Required(const std::string& name, const std::string& shown_as, std::string& value,
                const std::string& help);
  // An option may be repeated, and a positional argument takes all that is left.
  void Option(const std::string& name, const std::string& shown_as,
              std::vector<std::string>& values, const std::string& help);
  void Choice(const std::string& name, const std::vector<std::string>& choices, std::string& value,
              const std::string& help);
  void Number(const std::string& name, int64_t least, int64_t most, int64_t& value,
              const std::string& help);

  // What to do if this is the innermost command given. INVALID_ARGUMENT means bad usage.
  void Run(std::function<absl::Status()> action);

 private:
  void Hold(std::shared_ptr<void> value);

  CLI::App& app_;
  Program& program_;
};

// Returns the exit code: 0, 1 for a failure or 2 for bad usage, the last two after one line on
// standard error.
int RunProgram(const std::string& name, const std::string& description, void (*define)(Command),
               int argc, char** argv);

}  // namespace errsift
