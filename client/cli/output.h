// The pieces that commands print. Log text must pass through Printable on its way to a terminal.
#pragma once

#include <google/protobuf/message.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/time/time.h"
#include "errsift/v1/common.pb.h"
#include "server/program/printable.h"

namespace errsift {

// To standard output, as it is.
void Print(std::string_view text);
// One line to standard error, made printable.
void Note(std::string_view text);

// The width of standard output, or 0 if it is no terminal.
size_t TerminalColumns();

// proto3 JSON on one line, with every field that is at its default too.
std::string ToJson(const google::protobuf::Message& message);

// One CSV cell, which a spreadsheet will not run as a formula.
std::string CsvCell(std::string_view text);

std::string FormatCount(uint64_t count);                             // 1,234
std::string FormatCountOf(uint64_t count, const std::string& noun);  // 1 record, 2 categories
std::string FormatShare(uint64_t part, uint64_t whole);              // 12.3%
std::string FormatBytes(double bytes);                               // 1.5 GB
std::string FormatTime(const google::protobuf::Timestamp& time, absl::TimeZone zone,
                       const char* format = "%Y-%m-%d %H:%M:%S");
std::string FormatWindow(const v1::Window& window, absl::TimeZone zone);
std::string FormatLevel(v1::Level level);

// One column per count: blank for 0, and a full block for the largest.
std::string Sparkline(std::span<const uint64_t> counts);

}  // namespace errsift
