// The paper profile's extraction: the ordered RE2 rules of config/paper-rules.yaml.
//
// The rules cost microseconds per message, so callers run them once per shape:
//
//   shape = PaperShape(message, buffer);                          // per record
//   template = PaperTemplate(redactor.Redact(shape));             // per new shape, then cached
//
// Redaction must come first, because the rules drop the punctuation that gives a secret away.
// All functions are pure and safe on any thread. Text may hold any bytes and needs no padding.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/rewrite/rewriter.h"

namespace errsift {

std::string PaperTemplate(std::string_view message);

// The rules that matched, each with the text after it. The last text is the template.
std::vector<RewriteStep> ExplainPaperTemplate(std::string_view message);

// The message with each value shrunk to a fixed stand-in that the rules remove just as they would
// the value: PaperTemplate(PaperShape(m)) == PaperTemplate(m). The result is a view of `buffer`.
std::string_view PaperShape(std::string_view message, std::string& buffer);

}  // namespace errsift
