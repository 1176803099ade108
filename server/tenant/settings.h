// A tenant's config, compiled. Safe on any thread, and shared by tenants that have the same.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "core/base/config_node.h"
#include "core/table/table.h"
#include "server/tenant/workbench.h"

namespace errsift {

class Settings : public std::enable_shared_from_this<Settings> {
 public:
  // Each layer is a map of tenant settings, or absent, and overrides those before it. Grouping
  // rules and redaction patterns add up instead.
  static absl::StatusOr<std::shared_ptr<const Settings>> Create(std::span<const ConfigNode> layers);

  const std::vector<std::string>& layers() const { return layers_; }  // as YAML
  const std::shared_ptr<const Rules>& rules() const { return rules_; }
  const Layouts& layouts() const { return *layouts_; }
  Level min_level() const { return min_level_; }
  absl::TimeZone zone() const { return zone_; }
  const TableLimits& limits() const { return limits_; }

  // The caller's alone until it lets go of it.
  std::shared_ptr<Workbench> BorrowWorkbench() const;

 private:
  absl::Status ReadLayer(const ConfigNode& layer, Profile& profile);

  std::vector<std::string> layers_;
  std::shared_ptr<const Rules> rules_;
  std::shared_ptr<const Layouts> layouts_;
  Level min_level_ = Level::kWarning;
  absl::TimeZone zone_;
  TableLimits limits_;

  mutable absl::Mutex mutex_;
  mutable std::vector<std::unique_ptr<Workbench>> idle_ ABSL_GUARDED_BY(mutex_);
};

// The settings of all tenants, as one config file gives them.
struct SettingsBook {
  // Reads the config's `defaults` and `tenants`. `overrides`, if present, is every tenant's last
  // layer.
  static absl::StatusOr<SettingsBook> Read(const ConfigNode& config, const ConfigNode& overrides);

  const std::shared_ptr<const Settings>& For(const std::string& tenant) const;

  std::shared_ptr<const Settings> defaults;
  std::map<std::string, std::shared_ptr<const Settings>> tenants;
};

// Takes a name from the time zone database, "UTC", or an offset such as "+08:00".
absl::StatusOr<absl::TimeZone> ParseZone(std::string_view name);

// Takes "all" or the least level to count.
absl::StatusOr<Level> ParseMinLevel(std::string_view name);

}  // namespace errsift
