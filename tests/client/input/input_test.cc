#include "client/input/input.h"

#include <unistd.h>

#include <map>
#include <mutex>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/client/input/scratch_folder.h"
#include "tests/core/layout/reading.h"

namespace errsift {
namespace {

using testing::HasSubstr;

std::string TracedLog(int records) {
  std::string text;
  for (int i = 0; i < records; ++i) {
    text += "[ERROR][2026-03-01 10:00:00][pay] order " + std::to_string(i) + "\n";
    if (i % 3 == 0) text += "java.io.IOException: closed\n\tat a.B.c(B.java:1)\n";
  }
  return text;
}

absl::Status IgnoreChunk(int /*worker*/, const InputChunk& /*chunk*/) { return absl::OkStatus(); }

TEST(Input, GivesTheSameRecordsForAnyChunkSizeAndThreads) {
  const ScratchFolder folder;
  std::string csv = "level,message\n";
  for (int i = 0; i < 300; ++i) csv += "warn,\"row\nwarn," + std::to_string(i) + "\"\n";
  const std::vector<std::string> paths = {folder.Append("a", TracedLog(400)),
                                          folder.Append("b", ""), folder.Append("c", csv)};
  Spelled expected = ReadAll(TracedLog(400));
  for (const std::string& record : ReadAll(csv)) expected.push_back(record);
  ASSERT_EQ(expected.size(), 700);

  for (const InputOptions& options : {InputOptions{.threads = 1},
                                      {.threads = 4, .chunk_bytes = 333},
                                      {.threads = 3, .chunk_bytes = 1000}}) {
    std::mutex mutex;
    std::map<uint64_t, Spelled> chunks;
    const auto keep = [&](int, const InputChunk& chunk) {
      Spelled records;
      ReadInto(*BuiltInLayouts().Open(chunk.layout).value(), chunk.text, records);
      const std::lock_guard lock(mutex);
      chunks[chunk.index] = records;
      return absl::OkStatus();
    };
    Spelled all;
    const auto join = [&](int, const InputChunk& chunk) {
      const std::lock_guard lock(mutex);
      all.append_range(chunks.at(chunk.index));
      return absl::OkStatus();
    };
    ASSERT_EQ(ForEachChunk(paths, BuiltInLayouts(), options, keep, join), absl::OkStatus());
    EXPECT_EQ(all, expected);
  }
}

TEST(Input, FailsBeforeAnyChunkIfAPathIsMissing) {
  const ScratchFolder folder;
  const std::vector<std::string> paths = {folder.Append("a", "x\n"), folder / "absent"};
  const absl::Status status = ForEachChunk(paths, BuiltInLayouts(), {}, [](int, const InputChunk&) {
    return absl::InternalError("got a chunk");
  });
  EXPECT_THAT(status.ToString(), testing::AllOf(HasSubstr("NOT_FOUND"), HasSubstr("absent")));
}

TEST(Input, StopsEveryWorkerAtTheSinksError) {
  const ScratchFolder folder;
  const std::vector<std::string> paths = {folder.Append("a", TracedLog(400))};
  const auto refuse = [](int, const InputChunk& chunk) {
    return chunk.index == 2 ? absl::AbortedError("no") : absl::OkStatus();
  };
  const InputOptions options{.threads = 4, .chunk_bytes = 200};
  EXPECT_EQ(ForEachChunk(paths, BuiltInLayouts(), options, refuse, IgnoreChunk),
            absl::AbortedError("no"));
  EXPECT_EQ(ForEachChunk(paths, BuiltInLayouts(), options, IgnoreChunk, refuse),
            absl::AbortedError("no"));
}

TEST(Input, ReportsAFileThatIsTruncatedUnderIt) {
  const ScratchFolder folder;
  const std::vector<std::string> paths = {folder.Append("a", TracedLog(400))};
  const auto shrink = [&](int, const InputChunk&) {
    std::filesystem::resize_file(paths[0], 10);
    return absl::OkStatus();
  };
  EXPECT_THAT(ForEachChunk(paths, BuiltInLayouts(), {.chunk_bytes = 200}, shrink).ToString(),
              HasSubstr("truncated while it was being read"));
}

TEST(Input, DeliversWhatASilentPipeHasSent) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  const std::string text = TracedLog(4);
  ASSERT_EQ(write(ends[1], text.data(), text.size()), text.size());
  const std::vector<std::string> paths = {"/dev/fd/" + std::to_string(ends[0])};
  Spelled records;
  const auto keep = [&](int, const InputChunk& chunk) {
    ReadInto(*BuiltInLayouts().Open(chunk.layout).value(), chunk.text, records);
    if (records.size() == 4) close(ends[1]);  // so the input ends only if all was delivered
    return absl::OkStatus();
  };
  EXPECT_EQ(ForEachChunk(paths, BuiltInLayouts(), {.threads = 2}, IgnoreChunk, keep),
            absl::OkStatus());
  EXPECT_EQ(records, ReadAll(text));
  close(ends[0]);
}

}  // namespace
}  // namespace errsift
