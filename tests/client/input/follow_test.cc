#include "client/follow/follow.h"

#include <zlib.h>

#include <map>
#include <mutex>
#include <random>
#include <set>
#include <thread>

#include "absl/time/clock.h"
#include "client/follow/rotation.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/client/input/scratch_folder.h"
#include "tests/core/layout/reading.h"

namespace errsift {
namespace {

namespace fs = std::filesystem;

// A logger, a follower, and a server that drops a repeated sequence.
class Following : public testing::Test {
 protected:
  Following() {
    fs::create_directory(folder_ / "logs");
    folder_.Append("logs/app.log", "");
    options_ = {.chunk_bytes = 100,
                .state_folder = folder_ / "state",
                .poll_interval = absl::Milliseconds(2),
                .hold = absl::Milliseconds(10)};
  }
  ~Following() override { Stop(); }

  void Log(int lines, const std::string& name = "app.log") {
    for (; lines > 0; --lines) {
      const std::string message = "order " + std::to_string(written_.size());
      folder_.Append("logs/" + name, "ERROR " + message + "\n");
      written_.insert("|ERROR||" + message);
    }
  }

  std::string Generation(int number) const { return log_ + "." + std::to_string(number); }

  void Rotate(bool by_copy) {
    for (int i = ++rotations_; i > 1; --i) {
      for (const char* suffix : {"", ".gz"}) {
        std::error_code absent;
        fs::rename(Generation(i - 1) + suffix, Generation(i) + suffix, absent);
      }
    }
    if (by_copy) {
      fs::copy_file(log_, Generation(1));
      fs::resize_file(log_, 0);
    } else {
      fs::rename(log_, Generation(1));
      folder_.Append("logs/app.log", "");
    }
  }

  static void Compress(const std::string& path) {
    std::ifstream in(path);
    const std::string text(std::istreambuf_iterator<char>(in), {});
    gzFile out = gzopen((path + ".gz").c_str(), "w");
    gzwrite(out, text.data(), text.size());
    gzclose(out);
    fs::remove(path);
  }

  absl::Status Receive(const InputChunk& chunk, std::string_view producer, uint64_t sequence) {
    const std::lock_guard lock(mutex_);
    const auto [batch, is_new] =
        batches_.try_emplace({std::string(producer), sequence}, chunk.text);
    EXPECT_EQ(batch->second, chunk.text);
    if (is_new) {
      for (const std::string& record : ReadAll(chunk.text, chunk.layout)) received_.insert(record);
    }
    return lose_acknowledgement_ ? absl::UnavailableError("lost") : absl::OkStatus();
  }

  absl::Status Run(const std::string& path) {
    return Follow({&path, 1}, BuiltInLayouts(), options_, stop_,
                  [this](auto&&... batch) { return Receive(batch...); });
  }

  void Start(const std::string& path) {
    stop_ = false;
    follower_ = std::thread([this, path] { EXPECT_EQ(Run(path), absl::OkStatus()); });
  }

  void Stop() {
    stop_ = true;
    if (follower_.joinable()) follower_.join();
  }

  std::multiset<std::string> Received() {
    const std::lock_guard lock(mutex_);
    return received_;
  }

  void ExpectEachLineOnce() {
    const absl::Time deadline = absl::Now() + absl::Seconds(20);
    while (Received().size() < written_.size() && absl::Now() < deadline) {
      absl::SleepFor(absl::Milliseconds(2));
    }
    absl::SleepFor(absl::Milliseconds(30));  // time for a repeat to show
    ASSERT_EQ(Received(), written_);
  }

  const ScratchFolder folder_;
  const std::string log_ = folder_ / "logs/app.log";
  FollowOptions options_;
  std::multiset<std::string> written_;
  int rotations_ = 0;
  bool lose_acknowledgement_ = false;
  std::atomic<bool> stop_ = false;
  std::thread follower_;

  std::mutex mutex_;
  std::map<std::pair<std::string, uint64_t>, std::string> batches_;
  std::multiset<std::string> received_;
};

TEST_F(Following, ResendsAnUnacknowledgedBatchAsItWas) {
  Log(3);
  lose_acknowledgement_ = true;
  EXPECT_EQ(Run(log_), absl::UnavailableError("lost"));
  lose_acknowledgement_ = false;
  Log(3);
  Rotate(false);
  Start(log_);
  ExpectEachLineOnce();
}

TEST_F(Following, FindsEveryGenerationMadeWhileItWasStopped) {
  folder_.Append("logs/app.log.0", "ERROR from before the following began\n");
  Log(3);
  Start(log_);
  ExpectEachLineOnce();
  Stop();
  for (const bool by_copy : {true, false, true}) {
    Log(4);
    Rotate(by_copy);
  }
  Compress(Generation(3));
  Log(2);
  Start(log_);
  ExpectEachLineOnce();
}

TEST_F(Following, ReadsARenamedFileWhileItsWriterLingers) {
  Log(3);
  Start(log_);
  ExpectEachLineOnce();
  Rotate(false);
  Log(2);
  ExpectEachLineOnce();
  Log(2, "app.log.1");
  ExpectEachLineOnce();
}

TEST_F(Following, NoticesATruncationThatWasOutgrown) {
  Log(3);
  Start(log_);
  ExpectEachLineOnce();
  Stop();
  fs::resize_file(log_, 0);
  Log(9);
  Start(log_);
  ExpectEachLineOnce();
}

TEST_F(Following, KeepsASlowRecordWhole) {
  options_.hold = absl::Hours(1);
  Start(log_);
  for (const char* part :
       {"ERROR a\n", "java.io.IOExcep", "tion: b\n", "\tat a.B.c(B.java:1)\n", "ERROR c\n"}) {
    folder_.Append("logs/app.log", part);
    absl::SleepFor(absl::Milliseconds(10));
  }
  written_ = {"|ERROR||a\njava.io.IOException: b\n\tat a.B.c(B.java:1)"};
  ExpectEachLineOnce();
}

TEST_F(Following, KeepsPositionsAndLocksForEachDestination) {
  Log(2);
  Start(log_);
  ExpectEachLineOnce();
  EXPECT_THAT(Run(log_).ToString(), testing::HasSubstr("already follows it"));
  Stop();
  options_.destination = "other";
  written_.merge(std::multiset(written_));
  Start(log_);
  ExpectEachLineOnce();
}

class FollowingAPath : public Following, public testing::WithParamInterface<const char*> {};

TEST_P(FollowingAPath, SurvivesAnyMixOfRotationsAndRestarts) {
  std::mt19937 random(7733);
  const std::string path = folder_ / GetParam();
  Log(1);
  Start(path);
  ExpectEachLineOnce();
  for (int step = 0; step < 40; ++step) {
    Log(static_cast<int>(random() % 6));
    const unsigned action = random() % 6;
    if (action < 2) Rotate(action == 0);
    if (action == 2 && fs::exists(Generation(2))) Compress(Generation(2));
    if (action == 3) follower_.joinable() ? Stop() : Start(path);
    absl::SleepFor(absl::Milliseconds(random() % 8));
  }
  if (!follower_.joinable()) Start(path);
  ExpectEachLineOnce();
}

INSTANTIATE_TEST_SUITE_P(FileOrFolder, FollowingAPath, testing::Values("logs/app.log", "logs"));

TEST(Rotation, IsToldFromOtherLogsByName) {
  for (const char* name : {"/l/a.log.1", "/l/a.log.2.gz", "/l/a.log-20260301", "/l/a.1.log",
                           "/l/a-2026-03-01.log.zst"}) {
    EXPECT_TRUE(IsRotationOf(name, "/l/a.log")) << name;
  }
  for (const char* name :
       {"/l/a.log", "/l/a-2.log", "/l/a2.log", "/l/a-errors.log", "/l/a.log.lock"}) {
    EXPECT_FALSE(IsRotationOf(name, "/l/a.log")) << name;
  }
}

}  // namespace
}  // namespace errsift
