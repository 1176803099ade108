#include "server/program/printable.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <optional>

#include "absl/strings/str_format.h"

namespace errsift {
namespace {

// The next character, negative for a faulty sequence.
UChar32 NextCharacter(std::string_view text, size_t& at) {
  UChar32 character = 0;
  U8_NEXT(text.data(), at, text.size(), character);
  return character;
}

std::string Escaped(std::string_view text, std::optional<std::string_view> indent) {
  std::string out;
  out.reserve(text.size());
  for (size_t at = 0; at < text.size();) {
    const size_t begin = at;
    const UChar32 c = NextCharacter(text, at);
    if (c < 0) {
      out += "\uFFFD";
    } else if (c == '\n') {
      out.append(indent ? "\n" : "\\n").append(indent.value_or(""));
    } else if (c == '\t') {
      out += indent ? '\t' : ' ';
    } else if (c == '\r' && indent && text.substr(at).starts_with('\n')) {
      continue;
    } else if (c < ' ' || c == 0x7f) {
      absl::StrAppendFormat(&out, "\\x%02x", c);
    } else if (c > 0x7f && (u_iscntrl(c) != 0 || u_hasBinaryProperty(c, UCHAR_BIDI_CONTROL) != 0)) {
      absl::StrAppendFormat(&out, "\\u%04x", c);
    } else {
      out.append(text.substr(begin, at - begin));
    }
  }
  return out;
}

size_t ColumnsOf(UChar32 c) {
  if (c < 0x80) return 1;
  if ((U_GET_GC_MASK(c) & (U_GC_MN_MASK | U_GC_ME_MASK)) != 0) return 0;
  const int width = u_getIntPropertyValue(c, UCHAR_EAST_ASIAN_WIDTH);
  return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

}  // namespace

std::string Printable(std::string_view text) { return Escaped(text, std::nullopt); }

std::string PrintableLines(std::string_view text, std::string_view indent) {
  return Escaped(text, indent);
}

std::string FitToColumns(std::string_view printable, size_t columns) {
  size_t used = 0;
  size_t fits_with_mark = 0;
  for (size_t at = 0; at < printable.size();) {
    used += ColumnsOf(NextCharacter(printable, at));
    if (used > columns) return std::string(printable.substr(0, fits_with_mark)) + "…";
    if (used < columns) fits_with_mark = at;
  }
  return std::string(printable);
}

}  // namespace errsift
