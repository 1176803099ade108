// Judges lines that have no header. Each verdict rests on the line and its neighbours alone, so
// that it is the same wherever reading began.
#pragma once

#include <string_view>

namespace errsift {

struct LineContext {
  std::string_view previous;  // the last line that was not blank
  bool previous_is_header = false;
  std::string_view next;  // empty if there is none
};

// Whether the line is plainly the next part of a stack trace, or of indented text.
bool ContinuesRecord(std::string_view line, const LineContext& context);

// The same for a line that has a syslog header, as the line before it has. Both are given without
// it. Such lines are mostly records, so this asks for more proof.
bool ContinuesCarriedTrace(std::string_view line, std::string_view previous);

// "java.io.IOException: closed" or "KeyError: 'id'", but not "Error: closed".
bool StartsWithException(std::string_view line);

// Whether ContinuesRecord's verdict may depend on the next line.
bool DependsOnNextLine(std::string_view line);

// "at a.b.C.run(C.java:1)", "File "x.py", line 1" and the like, indented or not.
bool IsStackFrame(std::string_view line);

// The first line that a runtime prints when the program dies.
bool StartsCrash(std::string_view line);

// Whether the line holds a word such as "failed" or "exception".
bool MentionsTrouble(std::string_view line);

// A line that journalctl, tail, kubectl or Compose adds to the log that it shows.
bool IsViewerNote(std::string_view line);

// Whether a line above the first record is a heading, and no complaint of a starting program.
bool IsHeading(std::string_view line);

}  // namespace errsift
