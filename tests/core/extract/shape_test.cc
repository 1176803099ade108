#include "core/extract/shape.h"

#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "core/base/record.h"
#include "core/extract/characters.h"
#include "tests/core/each_simd.h"

namespace errsift {
namespace {

struct PlainShape {
  std::string text;
  std::vector<std::string> values;
  std::vector<uint32_t> wordy_ends;
};

// The rules of shape.h, a byte at a time.
PlainShape ReferenceShape(std::string_view message) {
  const bool several_lines = message.contains("\n");
  const auto in_run = [&](size_t at) {
    const char byte = ByteAt(message, at);
    const std::string_view before = message.substr(0, at);
    if (byte == '/') return !several_lines && !before.ends_with(":") && !before.ends_with(":/");
    return IsAlnum(byte) || byte == '_' || byte == '-' || (byte == '+' && !several_lines);
  };
  PlainShape shape;
  for (size_t begin = 0, end = 0; begin < message.size(); begin = end) {
    end = begin + 1;
    while (in_run(begin) && in_run(end)) ++end;
    const std::string_view run = message.substr(begin, end - begin);
    const bool is_value =
        IsDigit(run[0]) || std::ranges::count_if(run, IsDigit) > (several_lines ? 1 : 0);
    shape.text += is_value ? "0" : run;
    if (is_value) shape.values.emplace_back(run);
    if (is_value && run.size() > 7 && !HasDigit(run.substr(run.size() - 7)))
      shape.wordy_ends.push_back(end);
  }
  return shape;
}

struct PlainIndex {
  std::vector<uint32_t> keys, keys_with_prose, braces;
};

PlainIndex ReferenceIndex(std::string_view text) {
  PlainIndex index;
  bool seeking = false;
  for (uint32_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    const char before = ByteAt(text, at - size_t{1});
    const bool after_quote = IsOneOf(before == ' ' ? ByteAt(text, at - size_t{2}) : before, "\"'");
    const bool after_letter = IsAscii(before) && before > '@';
    if (byte == '{' || byte == '}') index.braces.push_back(at);
    if (byte == ':' && after_quote) {
      index.keys.push_back(at);
      seeking = true;
    } else if (seeking && (!IsAscii(byte) || (byte == ' ' && after_letter) ||
                           (byte == 'u' && before == '\\'))) {
      index.keys_with_prose.push_back(index.keys.size() - 1);
      seeking = false;
    }
  }
  return index;
}

// Runs of every length meet every offset in a block. Random bytes follow as padding.
std::string RandomPaddedText(std::mt19937& random) {
  const std::vector<std::string> parts = {"a", "Z", "_",   "7",   "-", "+", "/", ":", "://",
                                          " ", ".", "\":", "' :", "u", "é", "@", "[", "`"};
  const bool plain = random() % 2 == 0;
  std::string text;
  for (const size_t size = random() % 400 + kPadding; text.size() < size;) {
    const uint32_t choice = random() % 100;
    if (choice < 2) {
      text.append(random() % 150, 'x');
    } else if (choice < 3) {
      for (int i = 0; i < 30; ++i) text += "\":";
    } else if (choice < 10 && !plain) {
      text += random() % 2 == 0 ? static_cast<char>(random()) : "\n{}\\\x1B"[random() % 5];
    } else {
      text += parts[random() % parts.size()];
    }
  }
  return text;
}

using ShapeScan = EachSimd;

TEST_P(ShapeScan, ShapeEqualsTheReference) {
  std::mt19937 random(1);
  ShapeScanner scanner;
  ShapeScanner other;
  for (int round = 0; round < 2000; ++round) {
    const std::string padded = RandomPaddedText(random);
    const std::string_view message(padded.data(), padded.size() - kPadding);
    const PlainShape expected = ReferenceShape(message);
    const MessageShape shape = scanner.Scan(message);
    ASSERT_EQ(shape.text, expected.text) << message;
    for (size_t ordinal = 0; ordinal < expected.values.size(); ++ordinal) {
      ASSERT_EQ(scanner.Value(message, ordinal), expected.values[ordinal]) << message;
    }
    ASSERT_TRUE(std::ranges::equal(scanner.wordy_ends(), expected.wordy_ends)) << message;
    const MessageShape plain = other.ScanPlain(message);
    if (message.find_first_of("\n{\\\x1B") != std::string_view::npos) {
      ASSERT_EQ(plain.text.data(), nullptr) << message;
    } else {
      ASSERT_EQ(plain.text, expected.text) << message;
      ASSERT_EQ(plain.hash, shape.hash) << message;
    }
  }
}

TEST_P(ShapeScan, JsonIndexEqualsTheReference) {
  std::mt19937 random(2);
  const auto copy = [](std::span<const uint32_t> list) {
    return std::vector(list.begin(), list.end());
  };
  for (int round = 0; round < 2000; ++round) {
    const std::string padded = RandomPaddedText(random);
    const std::string_view text(padded.data(), padded.size() - kPadding);
    const PlainIndex expected = ReferenceIndex(text);
    JsonIndex index;
    index.Build(text);
    ASSERT_EQ(copy(index.keys()), expected.keys) << text;
    ASSERT_EQ(copy(index.keys_with_prose()), expected.keys_with_prose) << text;
    ASSERT_EQ(copy(index.braces()), expected.braces) << text;
  }
}

INSTANTIATE_TEST_SUITE_P(Simd, ShapeScan, EachSimd::All());

}  // namespace
}  // namespace errsift
