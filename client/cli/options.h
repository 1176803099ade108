// The options that several commands share. An empty value means that one was not given.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "errsift/v1/common.pb.h"
#include "server/program/command.h"

namespace errsift {

// Where a command's answers come from, and how it reads files.
struct SessionFlags {
  void AddServerOptions(Command& command);
  void AddRuleOptions(Command& command);   // for work in this process
  void AddInputOptions(Command& command);  // with --timezone
  void AddAllOptions(Command& command);

  std::string server, tenant, token_file, ca_file, certificate_file, key_file;
  bool tls = false;
  bool insecure = false;
  std::string config, levels, profile;
  std::string layout, encoding, timezone;
  int64_t threads = 0;
};

// Which records a query is about.
struct SelectionFlags {
  void AddWindowOptions(Command& command);
  void AddFilterOptions(Command& command);

  absl::StatusOr<v1::Window> Window(absl::TimeZone zone) const;
  v1::Filter Filter() const;

  std::string from, to, last;
  std::vector<std::string> services, releases;
  std::string min_level, text;
};

// Reads RFC 3339, "2026-03-01 10:00[:00]" or a date in `zone`, Unix seconds, or "now".
absl::StatusOr<google::protobuf::Timestamp> ParseTimeOption(const std::string& option,
                                                            const std::string& text,
                                                            absl::TimeZone zone);

// The files as given, or "-" if there are none and standard input is a pipe or a file.
absl::StatusOr<std::vector<std::string>> FilesOrStdin(const std::vector<std::string>& files);

}  // namespace errsift
