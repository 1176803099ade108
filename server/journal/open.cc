#include "server/journal/open.h"

#include <filesystem>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "core/base/status.h"
#include "server/journal/backup.h"
#include "server/journal/copy.h"
#include "server/journal/embedded_database.h"
#include "server/journal/postgres_database.h"
#include "server/journal/shard.h"

namespace errsift {
namespace {

// Hands each tenant's calls to the shard of its database.
class DurableJournal final : public Journal {
 public:
  static absl::StatusOr<std::unique_ptr<DurableJournal>> Create(const JournalOptions& options) {
    auto journal = std::make_unique<DurableJournal>(options);
    if (options.url.empty()) {
      if (!options.tenant_urls.empty()) {
        return absl::InvalidArgumentError("tenants have journal URLs, but the server has none");
      }
      ASSIGN_OR_RETURN(auto folder,
                       DataFolder::Open(options.data_dir, DataFolder::IfAbsent::kCreate));
      journal->shards_.try_emplace("", NewEmbeddedDatabase(std::move(folder)), journal->options_);
      return journal;
    }
    RETURN_IF_ERROR(journal->AddCluster(options.url));
    for (const auto& [tenant, url] : options.tenant_urls) RETURN_IF_ERROR(journal->AddCluster(url));
    return journal;
  }

  explicit DurableJournal(JournalOptions options) : options_(std::move(options)) {
    if (!options_.now_ms) options_.now_ms = [] { return absl::ToUnixMillis(absl::Now()); };
  }

  JournalShard& ShardOf(const std::string& tenant) {
    const auto own = options_.tenant_urls.find(tenant);
    return shards_.at(own == options_.tenant_urls.end() ? options_.url : own->second);
  }

  absl::StatusOr<std::unique_ptr<Ledger>> Open(const std::string& tenant,
                                               StateMachine& machine) override {
    return ShardOf(tenant).Open(tenant, machine);
  }

  absl::StatusOr<std::vector<std::string>> ListTenants() override {
    ASSIGN_OR_RETURN(const auto tenants, FindTenants());
    std::vector<std::string> names;
    names.reserve(tenants.size());
    for (const auto& [name, store] : tenants) names.push_back(name);
    return names;
  }

  absl::StatusOr<bool> Has(const std::string& tenant) override {
    ASSIGN_OR_RETURN(const LogHead head, ShardOf(tenant).store().Head(tenant));
    return head.tenant_id != 0;
  }

  absl::Status Delete(const std::string& tenant) override { return ShardOf(tenant).Delete(tenant); }

  absl::Status Backup(PieceWriter write) override {
    std::error_code error;
    const std::string scratch_folder =
        shared() ? std::filesystem::temp_directory_path(error).string() : options_.data_dir;
    if (error) {
      return absl::FailedPreconditionError(
          absl::StrCat("a backup needs a folder for temporary files: ", error.message()));
    }
    ASSIGN_OR_RETURN(const auto tenants, FindTenants());
    return WriteBackup(tenants, scratch_folder, write);
  }

  bool Lead(const std::string& tenant) override { return ShardOf(tenant).Lead(tenant); }
  bool shared() const override { return !options_.url.empty(); }

 private:
  absl::Status AddCluster(const std::string& url) {
    if (shards_.contains(url)) return absl::OkStatus();
    ASSIGN_OR_RETURN(auto database, OpenPostgresDatabase(url));
    shards_.try_emplace(url, std::move(database), options_);
    return absl::OkStatus();
  }

  // Leaves out those that a database holds but the options put elsewhere.
  absl::StatusOr<std::map<std::string, LogStore*>> FindTenants() {
    std::map<std::string, LogStore*> tenants;
    for (auto& [url, shard] : shards_) {
      ASSIGN_OR_RETURN(const auto ends, shard.store().Ends(SqlAccess::kRead));
      for (const auto& [name, end] : ends) {
        if (&ShardOf(name) == &shard) tenants[name] = &shard.store();
      }
    }
    return tenants;
  }

  JournalOptions options_;
  std::map<std::string, JournalShard> shards_;  // by URL; fixed once Create returns
};

}  // namespace

absl::StatusOr<std::unique_ptr<Journal>> OpenJournal(const JournalOptions& options) {
  return DurableJournal::Create(options);
}

absl::Status ImportStore(const std::string& data_dir, const JournalOptions& cluster) {
  if (cluster.url.empty()) return absl::InvalidArgumentError("an import needs a journal URL");
  ASSIGN_OR_RETURN(auto folder, DataFolder::Open(data_dir, DataFolder::IfAbsent::kFail));
  LogStore source(NewEmbeddedDatabase(std::move(folder)));
  ASSIGN_OR_RETURN(const auto journal, DurableJournal::Create(cluster));
  ASSIGN_OR_RETURN(const auto ends, source.Ends(SqlAccess::kRead));

  std::vector<std::string> absent;
  for (const auto& [tenant, end] : ends) {
    ASSIGN_OR_RETURN(const LogHead head, journal->ShardOf(tenant).store().Head(tenant));
    if (head.tenant_id == 0) {
      absent.push_back(tenant);
    } else if (head.place != end) {  // equal if an interrupted import has copied it
      return absl::AlreadyExistsError(
          absl::StrCat("the cluster already has a tenant ", tenant, ", so nothing was imported"));
    }
  }
  for (const std::string& tenant : absent) {
    RETURN_IF_ERROR(CopyTenant(source, tenant, journal->ShardOf(tenant).store()));
  }
  return absl::OkStatus();
}

}  // namespace errsift
