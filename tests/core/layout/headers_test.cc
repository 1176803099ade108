#include <random>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/core/layout/reading.h"

namespace errsift {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct HeaderCase {
  const char* layout;
  const char* line;
  const char* record;
};

// clang-format off
constexpr HeaderCase kHeaderCases[] = {
  {"bracket", "[ERROR][2026-03-01 10:00:00][pay] card declined", "10:00:00|ERROR|pay|card declined"},
  {"bracket", "[WARNING][2026-03-01T18:00:00.250+0800][line=Pay.php:12 service=pay] slow", "10:00:00.25|WARNING|pay|slow"},
  {"bracket", "[FATAL][1772359200][req-48151623] [db] gone", "10:00:00|FATAL||[db] gone"},
  {"log4j", "2026-03-01 10:00:00,120 [pool-2 thread-1] ERROR c.e.Cart - no stock", "10:00:00.12|ERROR||no stock"},
  {"log4j", "2026-03-01 10:00:00,120 WARN  [Peer[id=2]/0:1] com.example.Cart: no stock: 3", "10:00:00.12|WARNING||no stock: 3"},
  {"log4j", "26/03/01 10:00:00 ERROR cart.Store: no stock", "10:00:00|ERROR||no stock"},
  {"log4j", "260301 100000 77 INFO cart.Store$Loader: loaded", "10:00:00|INFO||loaded"},
  {"log4j", "10:00:00.500 [main] INFO  Cart - ERROR is only a word", "2026-03-14 10:00:00.5|INFO||ERROR is only a word"},
  {"spring-boot", "2026-03-01T11:00:00.000+01:00 ERROR 7 --- [cart] [   exec-1] c.e.Cart    : no stock", "10:00:00|ERROR|cart|no stock"},
  {"spring-boot", "2026-03-01 10:00:00.000  WARN 7 --- [      main] c.e.Cart    : no stock", "10:00:00|WARNING||no stock"},
  {"python", "2026-03-01 10:00:00,001 - cart.store - CRITICAL - no stock", "10:00:00.001|FATAL||no stock"},
  {"python", "WARNING:cart.store:no stock", "|WARNING||no stock"},
  {"python", "2026-03-01 10:00:00.001 | ERROR    | cart:add:41 - no stock", "10:00:00.001|ERROR||no stock"},
  {"python", "[2026-03-01 10:00:00,001: ERROR/Worker-2] no stock", "10:00:00.001|ERROR||no stock"},
  {"glog", "E0301 10:00:00.123456    4242 cart.cc:41] no stock", "10:00:00.123|ERROR||no stock"},
  {"glog", "W20260301 10:00:00.000001 0x7f3a cart.cc:41] no stock", "10:00:00|WARNING||no stock"},
  {"go", "2026/03/01 10:00:00 cart.go:41: no stock", "10:00:00|-||no stock"},
  {"go", "2026/03/01 10:00:00 cart.go:41: [WARN] no stock", "10:00:00|WARNING||no stock"},
  {"zap", "2026-03-01T10:00:00.000Z\twarn\tcart\tcart/add.go:41\tno stock\t{\"n\": 1}", "10:00:00|WARNING||no stock\t{\"n\": 1}"},
  {"nginx", "2026/03/01 10:00:00 [crit] 9#9: *12 upstream gone, client: 192.0.2.1, server: a", "10:00:00|FATAL||upstream gone"},
  {"apache", "[Sun Mar 01 10:00:00.250000 2026] [proxy:error] [pid 9:tid 140] [client 192.0.2.1:80] AH00898: bad gateway, referer: /", "10:00:00.25|ERROR||AH00898: bad gateway"},
  {"postgresql", "2026-03-01 11:00:00.000 CET [91] ann@shop FATAL:  too many clients", "10:00:00|FATAL||too many clients"},
  {"postgresql", "2026-03-01 13:00:00 +03 [91] LOG:  checkpoint starting", "10:00:00|INFO||checkpoint starting"},
  {"postgresql", "2026-03-01 10:00:00 UTC [91]: [3-1] user=ann,app=My App LOG:  done", "10:00:00|INFO||done"},
  {"postgresql", "2026-03-01 10:00:00 UTC:192.0.2.1(55):ann@shop:[91]:ERROR:  no row", "10:00:00|ERROR||no row"},
  {"postgresql-csv", R"(2026-03-01 10:00:00.000 UTC,,,90,,65e1.5a,1,,2026-03-01 09:00:00 UTC,,0,LOG,00000,"done, twice",,,"")", "10:00:00|INFO||done, twice"},
  {"zap", "1.7723592005e+09\terror\tcart/add.go:41\tno stock", "10:00:00.5|ERROR||no stock"},
  {"apache-trace", "[Sun Mar 01 10:00:00 2026] [core:trace3] [pid 9] passed", "10:00:00|TRACE||passed"},
  {"php", "[01-Mar-2026 10:00:00 UTC] PHP Fatal error:  no stock", "10:00:00|FATAL||no stock"},
  {"redis", "1:M 01 Mar 2026 10:00:00.000 * saved", "10:00:00|INFO||saved"},
  {"level-letter", "2026-03-01T10:00:00.000+0000 W  STORAGE  [conn12] slow", "10:00:00|WARNING||slow"},
  {"syslog", "Mar  1 10:00:00 elm daemon.err cart[12]: no stock", "10:00:00|ERROR|cart|no stock"},
  {"go", "cart: 2026/03/01 10:00:00 cart.go:41: no stock", "10:00:00|-||no stock"},
  {"generic", "2026-03-01 10:00:00 elm cart INFO sold", "10:00:00|INFO||sold"},
  {"generic", "2026-03-01 10:00:00 switched to DEBUG mode", "10:00:00|-||switched to DEBUG mode"},
  {"generic", "2026-03-01 10:00:00 ERROR (task 3) [cart] no stock", "10:00:00|ERROR||no stock"},
  {"logfmt", "time='2026-03-01 10:00:00' level='error' event='no stock'", "10:00:00|ERROR||no stock"},
  {"json", R"(cart-5f7 cart {"ts":1772359200,"level":"warn","msg":"slow"})", "10:00:00|WARNING||slow"},
  {"text", R"(bad reply {"ts":1772359200,"level":"info","msg":"a"})", R"(|-||bad reply {"ts":1772359200,"level":"info","msg":"a"})"},
  {"json", R"({"context":{"level":"info","msg":"b","error":"gone"},"level":"warn","msg":"a"})", "|WARNING||a: gone"},
  {"json", R"({"level":"warn","line":41,"error":"gone"})", "|WARNING||gone"},
  {"json", R"({"message":"2026-03-01 10:00:00 WARN slow"})", "10:00:00|WARNING||slow"},
  {"json", R"({"PRIORITY":"6","_TRANSPORT":"stdout","ts":1772359200,"MESSAGE":"ERROR:root:gone"})", "10:00:00|ERROR||gone"},
  {"json", R"({"PRIORITY":"6","_TRANSPORT":"stdout","ts":1772359200,"MESSAGE":"KeyError: 'id'"})", "10:00:00|-||KeyError: 'id'"},
  {"json", R"({"PRIORITY":"6","_TRANSPORT":"journal","ts":1772359200,"MESSAGE":"ERROR is a word"})", "10:00:00|INFO||ERROR is a word"},
  {"mysql", "2026-03-01T10:00:00.000000Z 8 [Warning] [MY-010055] [Server] unknown host", "10:00:00|WARNING||unknown host"},
  {"mysql", "2026-03-01  9:00:00 0 [Note] InnoDB: started", "09:00:00|INFO||InnoDB: started"},
  {"syslog", "Mar  1 10:00:00 elm cart[12]: no stock", "10:00:00|-|cart|no stock"},
  {"syslog", "Mar  1 10:00:00 elm cart[12]: error: no stock", "10:00:00|ERROR|cart|error: no stock"},
  {"syslog", "Mar  1 10:00:00 elm cart[12]: 2026-03-01 10:00:00,000 INFO c.e.Cart - sold", "10:00:00|INFO|cart|sold"},
  {"syslog", "2026-03-01T11:00:00.000000+01:00 elm kernel: link down", "10:00:00|-|kernel|link down"},
  {"syslog", "<14>Mar  1 10:00:00 elm cart: ERROR is only a word", "10:00:00|INFO|cart|ERROR is only a word"},
  {"syslog", R"(<11>1 2026-03-01T10:00:00Z elm cart 12 - [a b="x\] y"][c] no stock#012#011at a.B.c(B.java:1))", "10:00:00|ERROR|cart|no stock\n\tat a.B.c(B.java:1)"},
  {"logcat", "03-01 10:00:00.000  310  322 W CartView: no stock", "10:00:00|WARNING||no stock"},
  {"monolog", "[2026-03-01 10:00:00] production.ERROR: no stock", "10:00:00|ERROR||no stock"},
  {"ruby", "E, [2026-03-01T10:00:00.000000 #12] ERROR -- : no stock", "10:00:00|ERROR||no stock"},
  {"dotnet", "fail: Shop.Cart[0]\n      no stock", "|ERROR||no stock"},
  {"java-util-logging", "Mar 01, 2026 1:00:00 PM com.example.Cart add\nSEVERE: no stock", "13:00:00|ERROR||no stock"},

  {"generic", "2026/03/01 10:00:00 connection refused: elm", "10:00:00|-||connection refused: elm"},
  {"generic", "2026/03/01 10:00:00 set the level to DEBUG now", "10:00:00|-||set the level to DEBUG now"},
  {"generic", "2026/03/01 10:00:00 trace id is missing", "10:00:00|-||trace id is missing"},
  {"generic", "2026-03-01 10:00:00 ERROR redis: timeout", "10:00:00|ERROR||redis: timeout"},
  {"generic", "2026-03-01 10:00:00 ERROR java.io.IOException: closed", "10:00:00|ERROR||java.io.IOException: closed"},
  {"generic", "2026-03-01 10:00:00 ERROR 404 for [cart]", "10:00:00|ERROR||404 for [cart]"},
  {"generic", "2026-03-01 10:00:00 elm-2 (4711) Warning | cart | no stock left", "10:00:00|WARNING||no stock left"},
  {"generic", "2026-03-01 10:00:00|cart|4711|no stock left", "10:00:00|-||no stock left"},
  {"generic", "2026-03-01 10:00:00,000 ERROR [com.example.Cart] (task 3) no stock", "10:00:00|ERROR||no stock"},
  {"generic", "[2026-03-01T10:00:00Z ERROR cart::store] no stock", "10:00:00|ERROR||no stock"},
  {"generic", "2026-03-01T10:00:00.000000Z  WARN cart::store: no stock", "10:00:00|WARNING||no stock"},
  {"generic", "[2026-03-01 10:00:00.000] [cart] [warning] [add.cc:41] no stock", "10:00:00|WARNING||no stock"},
  {"generic", "2026-03-01 11:00:00.000 +01:00 [ERR] no stock", "10:00:00|ERROR||no stock"},
  {"generic", "ERROR 2026-03-01 10:00:00 [main] no stock", "10:00:00|ERROR||no stock"},
  {"generic", "1772359200.5 error: no stock", "10:00:00.5|ERROR||no stock"},
  {"generic", "[WARN] no stock", "|WARNING||no stock"},
  {"generic", "192.0.2.1 - - [01/Mar/2026:05:00:00 -0500] \"GET / HTTP/1.1\" 502", "10:00:00|-||\"GET / HTTP/1.1\" 502"},
  {"generic", "2026-03-01 10:00:00 level=warn msg=\"no stock\"", "10:00:00|WARNING||no stock"},
  {"log4j", "cart.log.2 2026-03-01 10:00:00,000 ERROR c.e.Cart: no stock", "10:00:00|ERROR||no stock"},
  {"text", "the backup from 2026-03-01 10:00:00 is missing", "|-||the backup from 2026-03-01 10:00:00 is missing"},
  {"text", "Warning:getBill empty|order:12", "|WARNING||Warning:getBill empty|order:12"},
  {"text", "order 1772359200 failed", "|-||order 1772359200 failed"},
  {"text", "level=3 reached", "|-||level=3 reached"},

  {"logfmt", R"(ts=2026-03-01T10:00:00Z level=error app=cart msg="add \"x\" failed" n=1 err="no stock")", "10:00:00|ERROR|cart|add \"x\" failed: no stock"},
  {"logfmt", "level=warn time=1772359200 code=H12 path=/cart", "10:00:00|WARNING||code=H12 path=/cart"},
  {"json", R"({"group":"a","message":"INFO 1\n\t\"two\" \\ caf\u00e9"})", "|-||INFO 1\n\t\"two\" \\ caf\xC3\xA9"},
  {"json", R"({"level":"error","ts":1772359200.25,"msg":"add failed","error":"no stock","stacktrace":"a.f\n\ta.go:1"})", "10:00:00.25|ERROR||add failed: no stock\na.f\n\ta.go:1"},
  {"json", R"({"name":"cart","level":40,"time":1772359200000,"err":{"type":"E","message":"x y","stack":"E: x y\n at f"},"msg":"x y"})", "10:00:00|WARNING|cart|x y\nE: x y\n at f"},
  {"json", R"({"@timestamp":"2026-03-01T10:00:00Z","log":{"level":"WARN"},"service":{"name":"cart"},"message":"slow","error":null})", "10:00:00|WARNING|cart|slow"},
  {"json", R"({"Level":"Error","Message":"add failed","error":{"code":7}})", R"(|ERROR||add failed: {"code":7})"},
  {"json", R"({"@t":"2026-03-01T10:00:00.0000000Z","@mt":"sold {N}","N":1})", "10:00:00|INFO||sold {N}"},
  {"json", R"({"__REALTIME_TIMESTAMP":"1772359200000000","PRIORITY":"3","_COMM":"cart","MESSAGE":[27,91,49,109,110,111]})", "10:00:00|ERROR|cart|no"},
  {"json", R"({"date":1772359200.0,"log":"[ERROR][2026-03-01 09:00:00][pay] declined"})", "10:00:00|ERROR|pay|declined"},
  {"json", R"({"time":1772359200000000000,"status":200,"msg":"odd"})", "10:00:00|-||odd"},
  {"json", R"({"level":"warn","code":7})", R"(|WARNING||{"level":"warn","code":7})"},
  {"json", "{\"level\":\"error\",\"msg\":\"bad \xFF byte\"}", "|ERROR||bad \xEF\xBF\xBD byte"},
  {"text", R"({"msg":"one"}{"msg":"two"})", R"(|-||{"msg":"one"}{"msg":"two"})"},
};
// clang-format on

TEST(Headers, AreDetectedAndRead) {
  for (const HeaderCase& test : kHeaderCases) {
    SCOPED_TRACE(test.line);
    EXPECT_EQ(BuiltInLayouts().Detect(test.line), test.layout);
    EXPECT_THAT(ReadAll(test.line), ElementsAre(test.record));
  }
}

TEST(Headers, MayDifferFromOneEntryToTheNext) {
  const auto reader = BuiltInLayouts().Open("nginx").value();
  for (const HeaderCase& test : kHeaderCases) {
    Spelled records;
    reader->ReadOne(test.line, kInUtc,
                    [&](const Record& record) { records.push_back(Spell(record)); });
    EXPECT_THAT(records, ElementsAre(test.record));
  }
}

// A reader remembers times and levels. Lines that nearly repeat one must not be misled by that.
TEST(Headers, AreReadAsAFreshReaderReadsThem) {
  std::mt19937 random(7733);
  const auto veteran = BuiltInLayouts().Open("auto").value();
  for (int round = 0; round < 2; ++round) {
    for (const HeaderCase& test : kHeaderCases) {
      for (int i = 0; i < 120; ++i) {
        std::string line = test.line;
        char& changed = line[random() % line.size()];
        if (i % 3 == 1) changed = "[]: -.,aZT+0"[random() % 12];
        for (char& c : line) {
          if (i % 3 == 2 && std::isdigit(c) && random() % 8 == 0)
            c = static_cast<char>('0' + random() % 10);
        }
        Spelled remembered;
        ReadInto(*veteran, line, remembered);
        Spelled fresh;
        ReadInto(*BuiltInLayouts().Open("auto").value(), line, fresh);
        ASSERT_EQ(remembered, fresh) << line;
      }
    }
  }
}

TEST(Times, TakeTheirZoneAndYearFromTheOptions) {
  absl::TimeZone berlin;
  ASSERT_TRUE(absl::LoadTimeZone("Europe/Berlin", &berlin));
  constexpr int64_t kNewYearMs = 1'767'229'200'000;  // 2026-01-01T01:00:00Z
  const std::pair<std::string, std::string> cases[] = {
      {"Dec 31 23:59:00", "2025-12-31 22:59:00"},
      {"Jan  1 00:01:00", "2025-12-31 23:01:00"},
      {"Feb 29 12:00:00", "2024-02-29 11:00:00"},
      {"2026-03-29 01:30:00", "2026-03-29 00:30:00"},
      {"2026-03-29 03:30:00", "2026-03-29 01:30:00"},
      {"2026-07-01 12:00:00Z", "2026-07-01 12:00:00"},
      {"2026-07-01 12:00:00 -0330", "2026-07-01 15:30:00"},
      {"Wed, 01 Jul 2026 12:00:00 GMT", "2026-07-01 12:00:00"},
      {"Wed Jul  1 12:00:00 EDT 2026", "2026-07-01 16:00:00"},
      {"01-Jul-2026 12:00:00.5", "2026-07-01 10:00:00.5"},
      {"01.07.2026 12:00", "2026-07-01 10:00:00"},
      {"7/1/2026 12:05:00 AM", "2026-06-30 22:05:00"},
      {"Jul 1, 2026\u00A01:00:00\u202FPM", "2026-07-01 11:00:00"},
      {"2026-07-01", "2026-06-30 22:00:00"},
      {"1.7829072e+09", "2026-07-01 12:00:00"},
      {"2026-02-30 12:00:00", ""}};
  for (const auto& [written, utc] : cases) {
    EXPECT_THAT(ReadAll(R"({"msg":"x","time":")" + written + "\"}", {}, BuiltInLayouts(),
                        {berlin, kNewYearMs}),
                ElementsAre(utc + "|-||x"))
        << written;
  }
}

TEST(Times, ShowAGuessedOrderOfDayAndMonthInTheSpec) {
  const std::string either = "01/03/2026 10:00:00 ERROR a\n";
  EXPECT_EQ(BuiltInLayouts().Detect(either), "month-first+generic");
  EXPECT_THAT(ReadAll(either, "day-first"), ElementsAre("10:00:00|ERROR||a"));
  EXPECT_THAT(ReadAll("28/02/2026 10:00:00 ERROR b\n" + either),
              ElementsAre("2026-02-28 10:00:00|ERROR||b", "10:00:00|ERROR||a"));
}

absl::StatusOr<std::shared_ptr<const Layouts>> LayoutsFrom(std::string_view yaml) {
  return Layouts::Create(ConfigNode::Parse(yaml, "own.yaml").value());
}

TEST(OwnLayouts, AreTriedFirst) {
  const auto layouts = LayoutsFrom(R"(
text:
  - name: till
    levels: {error: [OOPS], info: [OK]}
    patterns: ["{time} {level} <{service}@{release}> {message}"]
fields: {message: [was passiert]}
)")
                           .value();
  const std::string text = "2026-03-01 10:00:00 OOPS <till@2.1> drawer stuck\n";
  EXPECT_EQ(layouts->Detect(text), "till");
  EXPECT_THAT(ReadAll(text, {}, *layouts), ElementsAre("10:00:00|ERROR|till|drawer stuck"));
  EXPECT_THAT(ReadAll(R"({"msg":"a","was_passiert":"b"})", {}, *layouts), ElementsAre("|-||b"));
}

TEST(OwnLayouts, AreRefusedWithTheirFault) {
  const std::pair<const char*, const char*> cases[] = {
      {"text: [{name: a, patterns: ['{when} ']}]", "unknown field {when}"},
      {"text: [{name: a, patterns: ['{word}{level} ']}]", "needs a character after it"},
      {"text: [{name: a, patterns: ['{time} {time} ']}]", "twice"},
      {"text: [{name: a, patterns: ['{time']}]", "not closed"},
      {"text: [{name: json, patterns: ['{time} ']}]", "already taken"},
      {"text: [{name: a}]", "needs a list of patterns"},
      {"fields: {colour: [c]}", "unknown key"}};
  for (const auto& [yaml, fault] : cases) {
    EXPECT_THAT(LayoutsFrom(yaml).status().ToString(),
                testing::AllOf(HasSubstr("own.yaml:1"), HasSubstr(fault)));
  }
  EXPECT_THAT(BuiltInLayouts().Open("cri+log5j").status().ToString(),
              testing::AllOf(HasSubstr("INVALID_ARGUMENT"), HasSubstr("log4j")));
}

}  // namespace
}  // namespace errsift
