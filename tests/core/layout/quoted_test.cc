#include "core/layout/quoted.h"

#include <optional>
#include <random>

#include "gtest/gtest.h"
#include "tests/core/each_simd.h"
#include "tests/core/layout/reading.h"

namespace errsift {
namespace {

size_t ClosingQuoteByBytes(std::string_view text, char escape) {
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == escape && (escape != '"' || text.substr(i).starts_with("\"\""))) {
      ++i;
    } else if (text[i] == '"') {
      return i;
    }
  }
  return std::string_view::npos;
}

std::optional<std::string> UnescapeByBytes(std::string_view text, char escape) {
  const std::string_view written = escape == '"' ? "\"" : "\"\\/ntr";
  std::string out;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != escape) {
      out += text[i];
      continue;
    }
    if (++i == text.size() || !written.contains(text[i])) return std::nullopt;
    out += std::string_view("\"\\/\n\t\r")[written.find(text[i])];
  }
  return out;
}

using QuotedText = EachSimd;

TEST_P(QuotedText, IsReadAsByteByByte) {
  std::mt19937 random(7733);
  for (int round = 0; round < 2000; ++round) {
    const char escape = round % 2 == 0 ? '"' : '\\';
    std::string text;
    for (size_t left = random() % 120; left > 0; --left) {
      if (random() % 100 == 0) text += "\"\\"[random() % 2];
      if (random() % 2 == 0) {
        text += "an t"[random() % 4];
      } else {
        text.append({escape, escape == '"' ? '"' : "\"\\\\/ntr"[random() % 7]});
      }
    }
    const PaddedText padded(text);
    ASSERT_EQ(FindClosingQuote(padded.view(), escape), ClosingQuoteByBytes(text, escape)) << text;
    std::vector<char> out(text.size() + 2 * kPadding);
    char* const end = UnescapeSimply(padded.view(), escape, out.data());
    ASSERT_EQ(end == nullptr ? std::nullopt : std::optional(std::string(out.data(), end)),
              UnescapeByBytes(text, escape))
        << text;
  }
}

INSTANTIATE_TEST_SUITE_P(Simd, QuotedText, EachSimd::All());

}  // namespace
}  // namespace errsift
