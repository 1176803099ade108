// What only the embedded store promises.
#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <map>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "tests/server/journal/fixture.h"

namespace errsift {
namespace {

namespace fs = std::filesystem;

class EmbeddedJournal : public JournalFixture {
 protected:
  void SetUp() override { SetUpStore(Backend::kSqlite); }

  static std::map<std::string, std::string> Files(const fs::path& folder) {
    std::map<std::string, std::string> files;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      std::ostringstream bytes;
      bytes << std::ifstream(entry.path(), std::ios::binary).rdbuf();
      files[entry.path().filename()] = bytes.str();
    }
    return files;
  }

  bool OnDisk(const std::string& text) const {
    const auto files = Files(options_.data_dir);
    return std::any_of(files.begin(), files.end(),
                       [&](const auto& file) { return file.second.contains(text); });
  }

  // The files as a crash at this moment would leave them.
  JournalOptions CrashImage() const {
    const fs::path image = scratch_ / "image";
    fs::remove_all(image);
    fs::copy(options_.data_dir, image);
    return {.data_dir = image};
  }
};

void Overwrite(const fs::path& path, int64_t offset) {
  std::fstream(path, std::ios::in | std::ios::out).seekp(offset) << std::string(64, '\x55');
}

TEST_F(EmbeddedJournal, IsPrivateAndHasOneOwner) {
  auto journal = Start();
  TestTenant(*journal, "shop").Fill("a", 1);
  EXPECT_EQ(fs::status(options_.data_dir).permissions(), fs::perms::owner_all);
  for (const fs::directory_entry& entry : fs::directory_iterator(options_.data_dir)) {
    EXPECT_EQ(entry.status().permissions(), fs::perms::owner_read | fs::perms::owner_write)
        << entry;
  }
  EXPECT_THAT(OpenJournal(options_).status(),
              FailsWith(absl::StatusCode::kFailedPrecondition, "in use by another errsiftd"));
  journal.reset();
  EXPECT_OK(OpenJournal(options_).status());
}

TEST_F(EmbeddedJournal, DamagedFilesAreRefusedAndLeftAlone) {
  using Damage = void (*)(const std::string& store);
  const std::pair<const char*, Damage> cases[] = {
      {"emptied", [](const std::string& store) { fs::resize_file(store, 0); }},
      {"removed", [](const std::string& store) { fs::remove(store); }},
      {"cut short", [](const std::string& store) { fs::resize_file(store, 16384); }},
      {"log overwritten", [](const std::string& store) { Overwrite(store + "-wal", 100); }},
      {"log cut short", [](const std::string& store) { fs::resize_file(store + "-wal", 100); }},
      {"log removed", [](const std::string& store) { fs::remove(store + "-wal"); }},
  };
  options_.compact_after_bytes = 1 << 20;
  TestTenant(*Start(), "shop").Fill("in the file", 30);
  const auto journal = Start();
  TestTenant(*journal, "shop").Fill("in the log", 3);

  for (const auto& [name, damage] : cases) {
    SCOPED_TRACE(name);
    const JournalOptions image = CrashImage();
    damage(image.data_dir + "/journal.db");
    const auto before = Files(image.data_dir);
    EXPECT_THAT(OpenJournal(image).status(), FailsWith(absl::StatusCode::kDataLoss, "is damaged"));
    EXPECT_TRUE(Files(image.data_dir) == before);
  }

  const JournalOptions intact = CrashImage();
  const auto before = Files(intact.data_dir);
  EXPECT_EQ(TestTenant(*OpenJournal(intact).value(), "shop").machine.entries().size(), 33);
  EXPECT_TRUE(Files(intact.data_dir) == before);
}

TEST_F(EmbeddedJournal, ADeletedTenantLeavesTheFiles) {
  const auto journal = Start();
  TestTenant doomed(*journal, "doomed");
  TestTenant other(*journal, "other");
  for (int i = 0; i < 40; ++i) {
    doomed.Fill(absl::StrCat("confidential", i), 1);
    EXPECT_OK(other.Put("kept").status());
  }
  ASSERT_TRUE(OnDisk("confidential") && OnDisk("doomed"));
  EXPECT_OK(journal->Delete("doomed"));
  EXPECT_FALSE(OnDisk("confidential"));
  EXPECT_FALSE(OnDisk("doomed"));
  EXPECT_OK(other.Put("kept").status());
  EXPECT_EQ(TestTenant(*OpenJournal(CrashImage()).value(), "other").machine.entries().size(), 41);
}

TEST_F(EmbeddedJournal, ADeletionThatACrashInterruptedIsFinishedAtTheStart) {
  // The second mode is that of a restored backup.
  for (const std::string mode : {"WAL", "DELETE"}) {
    TestTenant(*Start(), "doomed").Fill("confidential" + std::string(9000, '.') + "classified", 1);
    Sql("PRAGMA journal_mode = " + mode);
    Sql("DELETE FROM errsift_tenants");
    ASSERT_TRUE(OnDisk("classified"));
    const auto journal = Start();
    EXPECT_FALSE(OnDisk("classified")) << mode;
  }
}

TEST_F(EmbeddedJournal, AFailedWriteIsRetryableAndLeavesNoTrace) {
  auto journal = Start();
  auto shop = std::make_unique<TestTenant>(*journal, "shop");
  shop->Fill("before", 1);

  rlimit usual = {};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight = {fs::file_size(options_.data_dir + "/journal.db-wal") + 10000,
                        usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  const absl::Status refusal = shop->Put(std::string(100000, 'x')).status();
  const absl::StatusOr<bool> has = journal->Has("shop");
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  EXPECT_EQ(refusal.code(), absl::StatusCode::kUnavailable);
  EXPECT_TRUE(has.value());
  EXPECT_OK(shop->ledger->CatchUp());
  EXPECT_EQ(shop->Put("after").value(), 2);
  EXPECT_THAT(TestTenant(*OpenJournal(CrashImage()).value(), "shop").machine.entries(),
              testing::ElementsAre("before0", "after"));
}

}  // namespace
}  // namespace errsift
