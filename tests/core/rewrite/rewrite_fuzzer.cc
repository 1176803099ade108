// Holds rewriting, the paper profile's shapes and redaction to their promises on any bytes.
#include <glog/logging.h>
#include <re2/re2.h>

#include "core/base/text.h"
#include "core/redact/redactor.h"
#include "core/rewrite/lazy_regex.h"
#include "core/rewrite/paper.h"
#include "core/rewrite/rewriter.h"

namespace errsift {
namespace {

// A short first line is taken as a rule for the rest.
void CheckRewriter(std::string_view input) {
  const size_t line_end = input.substr(0, 24).find('\n');
  if (line_end == std::string_view::npos) return;
  const std::string pattern(input.substr(0, line_end));
  const RE2 regex(pattern, RegexOptions(RegexUnit::kUtf8));
  if (!regex.ok() || regex.ProgramSize() > 200) return;
  std::string expected(input.substr(line_end + 1));
  RE2::GlobalReplace(&expected, regex, "#");
  std::string buffer;
  CHECK_EQ(Rewriter({{"", pattern, "#"}}).Apply(input.substr(line_end + 1), buffer), expected);
}

void CheckRedactor(std::string_view input) {
  static const auto redactor = Redactor::Create({}).value();
  const std::string once = redactor->Redact(input);
  CHECK_EQ(redactor->Redact(once), once);
  if (RepairUtf8(input) == input) CHECK_EQ(RepairUtf8(once), once);
}

}  // namespace
}  // namespace errsift

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  errsift::CheckRewriter(input);
  errsift::CheckRedactor(input);
  std::string buffer;
  CHECK_EQ(errsift::PaperTemplate(errsift::PaperShape(input, buffer)),
           errsift::PaperTemplate(input));
  return 0;
}
