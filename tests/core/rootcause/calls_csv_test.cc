#include "core/rootcause/calls_csv.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"

namespace errsift {
namespace {

// The rows as "TIME CALLER>CALLEE REQUESTS ERRORS LATENCY BUSINESS;", or the error's message.
std::string RowsOf(const std::string& text) {
  std::string rows;
  const absl::Status status =
      ReadCallsCsv(text, "f.csv", absl::UTCTimeZone(), [&](const CallRow& row) {
        rows += absl::StrFormat("%d %s>%s %g %g %g %g;", row.time_s, std::string(row.caller),
                                std::string(row.callee), row.requests, row.errors,
                                row.latency_ms.value_or(-1), row.business.value_or(-1));
        return absl::OkStatus();
      });
  return status.ok() ? rows : std::string(status.message());
}

std::string WithHeader(const char* rows) {
  return std::string("time,caller,callee,requests,errors,latency_ms\n") + rows;
}

TEST(CallsCsv, ReadsTheSameRowHoweverItWasSaved) {
  for (const std::string& text : std::vector<std::string>{
           WithHeader("2026-03-01T10:00:00Z,web,db,1200,3,12.5\n"),
           WithHeader("\n,,,,,\n2026-03-01 10:00, web ,\"db\",1.2e3,3.0,12.5,,"),
           WithHeader("2026-03-01T18:00:00.000+08:00,web,db,1200,3,12.5\r\n"),
           WithHeader("2026/03/01 05:00:00 -0500,web,db,1200,3,12.5\r"),
           WithHeader("2026-03-01 10:00:00 UTC,web,db,1200,3,\"12,5\""),
           WithHeader("1772359200,web,db,1200,3,12.5\n") + WithHeader(""),
           WithHeader("1772359200000,web,db,1200,3,12.5"),
           std::string("Calls, by minute\n\nTime;Caller;Callee;Requests;Errors;Latency (ms)\n"
                       "1772359200;web;db;1200;3;12,5\n"),
           std::string("callee\tnote\tlatency_ms\terrors\trequests\tcaller\ttimestamp\n"
                       "db\t\t12.5\t3\t1200\tweb\t1772359200\n"),
       }) {
    EXPECT_EQ(RowsOf(text), "1772359200 web>db 1200 3 12.5 -1;") << text;
  }
}

TEST(CallsCsv, LeavesOutWhatWasNotMeasured) {
  EXPECT_EQ(RowsOf(WithHeader("1772359200,,web,7,,")), "1772359200 >web 7 0 -1 -1;");
  EXPECT_EQ(RowsOf("time,caller,callee,requests,business\n1772359200,,web,7,2"),
            "1772359200 >web 7 0 -1 2;");
}

TEST(CallsCsv, NamesTheLineAndTheFault) {
  const std::pair<std::string, const char*> cases[] = {
      {"", "f.csv:1: expected the header time,caller,callee"},
      {"time,callee,requests\n", "f.csv:1: no column is named caller"},
      {"time,caller,callee,requests,Time\n", "f.csv:1: two columns are named time"},
      {"time,caller,callee,requests,latency_s\n", "rename the column latencys to latency_ms"},
      {WithHeader("01/03/2026 10:00,a,b,1,0,1"), "f.csv:2: time is \"01/03/2026 10:00\""},
      {WithHeader("46082.41,a,b,1,0,1"), "time is \"46082.41\""},
      {WithHeader("\r\n1772359200,a,b,1,0"), "f.csv:3: the row has 5 cells, but the header has 6"},
      {WithHeader("1772359200,a,b,1,0,12,5"), "the row has 7 cells"},
      {WithHeader("1772359200,a,,1,0,1"), "callee is empty"},
      {WithHeader("1772359200,a,b\x1b[2J,1,0,1"), "callee holds a control character"},
      {WithHeader("1772359200,a,b,,0,1"), "requests is \"\", but must be a number"},
      {WithHeader("1772359200,a,b,\"1,200\",0,1"), "no thousands separator"},
      {WithHeader("1772359200,a,b,1.200,0,\"1,5\""), "no thousands separator"},
      {WithHeader("1772359200,a,b,-1,0,1"), "requests is -1, but must be from 0 to 1e+12"},
      {WithHeader("1772359200,a,b,5,6,1"), "errors is 6, but must be from 0 to 5"},
      {WithHeader("1772359200,a,b,5,0,NaN"), "latency_ms is nan"},
      {WithHeader("1772359200,a,b,5,0,12ms"), "latency_ms is \"12ms\", but must be a number"},
  };
  for (const auto& [text, message] : cases) EXPECT_THAT(RowsOf(text), testing::HasSubstr(message));
}

}  // namespace
}  // namespace errsift
