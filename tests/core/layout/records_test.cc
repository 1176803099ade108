#include <random>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/core/layout/reading.h"

namespace errsift {
namespace {

using namespace std::string_literals;

const std::string kErrorLine = "[ERROR][2026-03-01 10:00:00][pay] ";
const std::string kInfoLine = "[INFO][2026-03-01 10:00:00][pay] ";
const std::string kAsError = "10:00:00|ERROR|pay|";
const std::string kAsInfo = "10:00:00|INFO|pay|";

const std::string kJavaTrace =
    "java.lang.IllegalStateException: empty\n\tat a.B.c(B.java:1)\n"
    "Caused by: java.io.IOException: closed\n\tat a.D.e(D.java:2)\n\t... 3 more";
const std::string kPythonTrace =
    "Traceback (most recent call last):\n  File \"a.py\", line 1, in f\n    g()\nKeyError: 'id'\n\n"
    "During handling of the above exception, another exception occurred:\n\n"
    "Traceback (most recent call last):\n  File \"a.py\", line 3, in f\n    h()\nshop.Gone: 7";
const std::string kGoTrace =
    "panic: nil map\n\ngoroutine 1 [running]:\nmain.add(0x1, {0x2, 0x3})\n\t/src/main.go:4 +0x1d\n"
    "main.main()\n\t/src/main.go:9 +0x2a\nexit status 2";
const std::string kNodeTrace = "TypeError: no cart\n    at add (/srv/a.js:1:2) {\n  code: 7\n}";

std::string Repeated(const std::string& text, size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

struct RecordsCase {
  const char* name;
  std::string text;
  Spelled records;
};

const std::string kCriTime = "2026-03-01T10:00:05.000000000Z ";

const RecordsCase kRecordsCases[] = {
    {"nothing", "\n \n\r\n", {}},
    {"a trace and loose lines join their header",
     kErrorLine + "a\nSELECT 1\n\n" + kJavaTrace + "\n\n" + kErrorLine + "b",
     {kAsError + "a\nSELECT 1\n\n" + kJavaTrace, kAsError + "b"}},
    {"a payload joins its header", kErrorLine + "a\n{\"id\":1}\n", {kAsError + "a\n{\"id\":1}"}},
    {"plain lines stay apart",
     "a b\nat least 3 failed\nc\n",
     {"|-||a b", "|-||at least 3 failed", "|-||c"}},
    {"only an exception explains a colon",
     "tokens:\nKind: a\nit failed:\nKeyError: 'id'\n",
     {"|-||tokens:", "|-||Kind: a", "|-||it failed:\nKeyError: 'id'"}},
    {"syslog repeats its header inside a trace",
     absl::StrReplaceAll("@a\n@java.io.IOException: closed\n@#011at a.B.c(B.java:1)\n@  b\n"
                         "-- Boot 5d1c --\n@Traceback (most recent call last):\n"
                         "@  File \"a.py\", line 1\n@    g()\n@KeyError: 'id'\n@Kind: c\n"
                         "Mar  1 10:00:00 elm shop[8]: Caused by: d\n",
                         {{"@", "Mar  1 10:00:00 elm shop[7]: "}}),
     {"10:00:00|-|shop|a\njava.io.IOException: closed\n\tat a.B.c(B.java:1)", "10:00:00|-|shop|b",
      "|INFO||-- Boot 5d1c --",
      ("10:00:00|-|shop|Traceback (most recent call last):\n  File \"a.py\", line 1\n    g()\n"
       "KeyError: 'id'"),
      "10:00:00|-|shop|Kind: c", "10:00:00|-|shop|Caused by: d"}},
    {"bare traces are one record each",
     "a\n" + kJavaTrace + "\n" + kJavaTrace + "\n" + kPythonTrace + "\n" + kPythonTrace + "\n" +
         kGoTrace + "\n" + kNodeTrace + "\nb",
     {"|-||a", "|-||" + kJavaTrace, "|-||" + kJavaTrace, "|-||" + kPythonTrace,
      "|-||" + kPythonTrace, "|FATAL||" + kGoTrace, "|-||" + kNodeTrace, "|-||b"}},
    {"an INFO record does not hide trouble",
     kInfoLine + "a\nmore of it\n" + kInfoLine + "b\n" + kPythonTrace + "\n" + kInfoLine +
         "c\nsh: cannot fork",
     {kAsInfo + "a\nmore of it", kAsInfo + "b", "|-||" + kPythonTrace, kAsInfo + "c",
      "|-||sh: cannot fork"}},
    {"a crash is its own record",
     kErrorLine + "a\n" + kGoTrace,
     {kAsError + "a", "|FATAL||" + kGoTrace}},
    {"a banner is skipped, unless it tells of trouble",
     "=== Shop 2.1 ===\nError log\ncannot read shop.conf\n" + kErrorLine + "a",
     {"|INFO||=== Shop 2.1 ===", "|INFO||Error log", "|-||cannot read shop.conf", kAsError + "a"}},
    {"BOM, colours, CRLF and NUL",
     "\xEF\xBB\xBF[\x1B[31mERROR\x1B[0m][2026-03-01 10:00:00][pay] a\r\n\tb\r\n\0\0"s + kErrorLine +
         "c\0\xFF\r\n"s,
     {kAsError + "a\n\tb", kAsError + "c\0\xFF"s}},
    {"details are no part of the message",
     "2026-03-01 10:00:00 UTC [9] ERROR:  a\n2026-03-01 10:00:00 UTC [9] STATEMENT:  SELECT\n\t1\n",
     {"10:00:00|ERROR||a"}},
    {"odd lines among JSON",
     "{\"msg\":\"a\"}\nnot json\n{\"msg\":\n{\"msg\":\"b\"}\n\tat a.B.c(B.java:1)",
     {"|-||a", "|-||not json", "|-||{\"msg\":", "|-||b\n\tat a.B.c(B.java:1)"}},
    {"pretty JSON",
     "{\n  \"level\": \"warn\",\n  \"msg\": \"a\"\n}\n{\n  \"msg\": \"b\"\n}\n",
     {"|WARNING||a", "|-||b"}},
    {"a JSON array",
     "[{\"msg\":\"a,]\"},\n {\n\"msg\": \"b\", \"x\": [1,2]}]",
     {"|-||a,]", "|-||b"}},
    {"CRI parts, with another stream between",
     kCriTime + "stdout P ERROR a\n" + kCriTime + "stderr F other\n" + kCriTime + "stdout F b\n" +
         kCriTime + "stdout F \tc\n",
     {"10:00:05|ERROR||ab\n\tc", "10:00:05|-||other"}},
    {"Docker parts",
     R"({"log":"{\"msg\":\"a","stream":"stdout","time":"2026-03-01T10:00:05Z"})"
     "\n"
     R"({"log":"b\",\"ts\":1772359200}\r\n","stream":"stdout","time":"2026-03-01T10:00:05Z"})",
     {"10:00:00|-||ab"}},
    {"Compose, interleaved",
     "cart-1  | ERROR a\ndb-1    | WARN b\ncart-1  | \tat a.B.c(B.java:1)\n",
     {"|ERROR|cart|a\n\tat a.B.c(B.java:1)", "|WARNING|db|b"}},
    {"kubectl with times",
     "[pod/cart-5f/app] " + kCriTime + "ERROR a\n[pod/cart-5f/app] " + kCriTime + "\tb\n",
     {"10:00:05|ERROR|app|a\n\tb"}},
    {"indented throughout", "  a\n  b\n", {"|-||a", "|-||b"}},
    {"CSV",
     "Exported logs\n\nTime,Log Level,Host,Message\n2026-03-01 10:00:00,warn,elm,\"a, "
     "\"\"b\"\"\nc\"\n,,,\n"
     "1772359200,error,elm,d, e\n1772359200,error,elm,\"f\" g\n",
     {"10:00:00|WARNING||a, \"b\"\nc", "10:00:00|ERROR||d, e", "10:00:00|ERROR||\"f\" g"}},
    {"CSV that carries whole lines",
     "Time,Line\n1772359200,\"{\"\"level\"\":\"\"warn\"\",\"\"msg\"\":\"\"a\"\"}\"\n1772359200,["
     "INFO] b\n",
     {"10:00:00|WARNING||a", "10:00:00|INFO||b"}},
    {"a log that quotes a table",
     kErrorLine + "a\n" + kErrorLine + "b\n" + kErrorLine + "bad file:\nlevel,message\nwarn,c\n",
     {kAsError + "a", kAsError + "b", kAsError + "bad file:\nlevel,message\nwarn,c"}},
    {"prose is no CSV header", "log, then fail\na, b\n", {"|-||log, then fail", "|-||a, b"}},
    {"TSV with a date column",
     "date\ttime\tapp\ttext\n2026-03-01\t10:00:00\tcart\ta\n",
     {"10:00:00|-|cart|a"}},
};

TEST(Records, AreCutFromText) {
  for (const RecordsCase& test : kRecordsCases)
    EXPECT_EQ(ReadAll(test.text), test.records) << test.name;
}

TEST(Records, AreWholeLinesInThePlainLayout) {
  EXPECT_EQ(ReadAll(kInfoLine + "a\nb", "plain"), (Spelled{"|-||" + kInfoLine + "a", "|-||b"}));
}

TEST(Records, IncludeEachLineOfALongPlainRun) {
  EXPECT_EQ(ReadAll(kErrorLine + "a\n" + Repeated("b\n", 1000), "bracket").size(), 1001);
}

TEST(Records, AreOnePerEntry) {
  const auto reader = BuiltInLayouts().Open("bracket").value();
  Spelled records;
  for (const std::string& entry : {""s, absl::StrCat(kErrorLine, "a\n", kErrorLine, "b\n")}) {
    reader->ReadOne(entry, kInUtc, [&](const Record& record) { records.push_back(Spell(record)); });
  }
  EXPECT_EQ(records, (Spelled{"|-||", kAsError + "a\n" + kErrorLine + "b"}));
}

TEST(Records, AreCutAtTheLimitAndCountedOnce) {
  const std::string huge(9 << 20, 'x');
  for (const std::string& text :
       {kErrorLine + huge,
        kErrorLine + Repeated("\n\tat a.B.c(B.java:1)" + std::string(200, ' '), 40'000),
        R"({"level":"error","msg":")" + huge + "\"}"}) {
    const PaddedText padded(absl::StrCat(text, "\nnext\n", kErrorLine, "last\n"));
    std::vector<std::tuple<bool, Level, size_t>> seen;
    BuiltInLayouts().Open("text").value()->Read(padded.view(), kInUtc, [&](const Record& record) {
      seen.emplace_back(record.cut, record.level, record.message.size());
    });
    EXPECT_EQ(seen, (decltype(seen){{true, Level::kError, kMaxRecordBytes},
                                    {false, Level::kNone, 4},
                                    {false, Level::kError, 4}}));
  }
}

TEST(Records, AreSettledOnceNoLineCanContinueThem) {
  const auto settled = [](const char* spec, const std::string& text) {
    return text.substr(0,
                       BuiltInLayouts().Open(spec).value()->SettledSize(PaddedText(text).view()));
  };
  EXPECT_EQ(settled("bracket", kErrorLine + "a\n" + kErrorLine + "b\nc\n"), kErrorLine + "a\n");
  EXPECT_EQ(settled("bracket", "Shop 2.1\n" + kErrorLine + "a\n"), "");
  EXPECT_EQ(settled("json", "{\"msg\":\"a\"}\n{\"ms"), "{\"msg\":\"a\"}\n");
  EXPECT_EQ(settled("csv(level,message)", "info,a\ninfo,\"b\n"), "info,a\n");
}

TEST(Records, DoNotDependOnChunkBorders) {
  const std::string pieces[] = {
      kErrorLine + "a",
      kInfoLine + "b",
      kJavaTrace,
      kPythonTrace,
      kGoTrace,
      kNodeTrace,
      "",
      "loose",
      "it failed:",
      "{\"level\":\"warn\",\"msg\":\"c\"}",
      "{\n  \"msg\": \"d\"\n}",
      "[{\"a\":1}]",
      "Mar 01, 2026 1:00:00 PM a.B c\nSEVERE: e",
      "2026-03-01 10:00:00 UTC [9] DETAIL:  f",
      "Mar  1 10:00:00 elm a[1]: g\nMar  1 10:00:00 elm a[1]: Caused by: h",
      Repeated("run\n", 190) + "end",
      Repeated("run\n", 500) + "end"};
  std::mt19937 random(7733);
  for (int round = 0; round < 6; ++round) {
    std::string text = kErrorLine + "first\n";
    for (int i = 0; i < 100; ++i)
      text += pieces[random() % (std::size(pieces) - (i % 8 == 0 ? 0 : 2))] + "\n";
    std::string cri;
    std::string compose;
    std::string csv = "level,message\n";
    for (const absl::string_view part : absl::StrSplit(text, '\n')) {
      const std::string line(part);
      const size_t cut = random() % 4 == 0 ? random() % (line.size() + 1) : 0;
      if (cut > 0) cri += kCriTime + "stdout P " + line.substr(0, cut) + "\n";
      if (random() % 16 == 0) cri += kCriTime + "stderr F WARN aside\n";
      cri += kCriTime + "stdout F " + line.substr(cut) + "\n";
      compose += (random() % 16 == 0 ? "db-1 | aside\ncart-1 | " : "cart-1 | ") + line + "\n";
      csv += "warn,\"" + absl::StrReplaceAll(line, {{"\"", "\"\""}, {" ", "\n"}}) + ".\"\n";
    }
    const std::pair<const char*, const std::string&> inputs[] = {{"bracket", text},
                                                                 {"json", text},
                                                                 {"text", text},
                                                                 {"plain", text},
                                                                 {"cri+bracket", cri},
                                                                 {"cri+text", cri},
                                                                 {"compose+bracket", compose},
                                                                 {"csv(level,message)", csv}};
    for (const auto& [spec, input] : inputs) {
      const auto reader = BuiltInLayouts().Open(spec).value();
      Spelled whole;
      ReadInto(*reader, input, whole);
      const size_t chunk_bytes = size_t{20} << round;
      ASSERT_EQ(ReadInChunks(*reader, input, chunk_bytes), whole) << spec << " in " << chunk_bytes;
    }
  }
}

}  // namespace
}  // namespace errsift
