#include "server/tenant/settings.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/redact/redactor.h"

namespace errsift {
namespace {

constexpr int64_t kLeastBudget = int64_t{1} << 20;
// A table's stored form is one protobuf message, which cannot pass 2 GiB.
constexpr int64_t kMostBudget = int64_t{1} << 30;

// Reads text and parses it, with the file and line in any error.
template <class T, class Parse>
absl::Status ReadParsed(const ConfigNode& node, Parse parse, T& value) {
  if (!node.present()) return absl::OkStatus();
  std::string text;
  RETURN_IF_ERROR(node.Read(text));
  const absl::StatusOr<T> parsed = parse(text);
  if (!parsed.ok()) return node.Error(ToStd(parsed.status().message()));
  value = *parsed;
  return absl::OkStatus();
}

absl::StatusOr<Profile> ParseProfile(std::string_view name) {
  if (name == "default") return Profile::kDefault;
  if (name == "paper") return Profile::kPaper;
  return absl::InvalidArgumentError("expected default or paper");
}

absl::StatusOr<int64_t> ParseKeepMs(std::string_view text) {
  ASSIGN_OR_RETURN(const absl::Duration keep, ParsePositiveDuration(text));
  return absl::ToInt64Milliseconds(std::min(keep, absl::Hours(24 * 36500)));
}

}  // namespace

absl::StatusOr<absl::TimeZone> ParseZone(std::string_view name) {
  const std::string text(name.substr(0, 64));
  absl::Time midnight;
  if ((name.starts_with('+') || name.starts_with('-')) &&
      absl::ParseTime("%Y-%m-%d%Ez", "1970-01-01" + text, &midnight, nullptr)) {
    return absl::FixedTimeZone(static_cast<int>(-absl::ToUnixSeconds(midnight)));
  }
  // The library would open any path.
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '/' || c == '_' || c == '-' || c == '+';
  };
  absl::TimeZone zone;
  if (!text.empty() && absl::ascii_isupper(text.front()) &&
      std::all_of(text.begin(), text.end(), allowed) && absl::LoadTimeZone(text, &zone)) {
    return zone;
  }
  return absl::InvalidArgumentError(
      absl::StrCat("unknown time zone \"", absl::CHexEscape(text),
                   "\"; expected a name such as Europe/Paris or UTC, or an offset such as +08:00"));
}

absl::StatusOr<Level> ParseMinLevel(std::string_view name) {
  if (name == "all") return Level::kTrace;
  if (const Level level = ParseLevel(name); level != Level::kNone) return level;
  return absl::InvalidArgumentError("expected all, debug, info, warning, error or fatal");
}

absl::Status Settings::ReadLayer(const ConfigNode& layer, Profile& profile) {
  RETURN_IF_ERROR(
      layer.CheckKeys({"profile", "levels", "timezone", "grouping", "redaction", "layouts",
                       "retention", "minute_retention", "memory_budget", "max_services"}));
  RETURN_IF_ERROR(ReadParsed(layer["profile"], ParseProfile, profile));
  RETURN_IF_ERROR(ReadParsed(layer["levels"], ParseMinLevel, min_level_));
  RETURN_IF_ERROR(ReadParsed(layer["timezone"], ParseZone, zone_));
  RETURN_IF_ERROR(ReadParsed(layer["retention"], ParseKeepMs, limits_.retention_ms));
  RETURN_IF_ERROR(ReadParsed(layer["minute_retention"], ParseKeepMs, limits_.minute_retention_ms));
  auto budget = static_cast<int64_t>(limits_.memory_budget);
  RETURN_IF_ERROR(layer["memory_budget"].ReadBytes(budget));
  if (budget < kLeastBudget || budget > kMostBudget) {
    return layer["memory_budget"].Error("expected 1MiB to 1GiB");
  }
  auto services = static_cast<int64_t>(limits_.max_services);
  RETURN_IF_ERROR(layer["max_services"].Read(services, 1, 1'000'000));
  limits_.memory_budget = budget;
  limits_.max_services = services;
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const Settings>> Settings::Create(
    std::span<const ConfigNode> layers) {
  auto settings = std::make_shared<Settings>();
  Profile profile = Profile::kDefault;
  ConfigNode layouts;
  std::vector<ConfigNode> groupings;
  // The first layer's redaction always runs, so a tenant's own can only add to it.
  std::vector<std::shared_ptr<const Redactor>> redactors;
  for (const ConfigNode& layer : layers) {
    RETURN_IF_ERROR(settings->ReadLayer(layer, profile));
    settings->layers_.push_back(layer.Dump());
    groupings.push_back(layer["grouping"]);
    if (layer["layouts"].present()) layouts = layer["layouts"];
    if (redactors.empty() || layer["redaction"].present()) {
      ASSIGN_OR_RETURN(redactors.emplace_back(), Redactor::Create(layer["redaction"]));
    }
  }
  if (redactors.empty()) return Create(std::vector<ConfigNode>(1));
  const auto redact = [redactors](std::string_view text) {
    std::string redacted = redactors.front()->Redact(text);
    for (size_t i = 1; i < redactors.size(); ++i) redacted = redactors[i]->Redact(redacted);
    return redacted;
  };
  std::vector<std::string> patterns;
  for (const auto& redactor : redactors) {
    patterns.append_range(redactor->patterns());
  }
  ASSIGN_OR_RETURN(settings->rules_, Rules::Create(profile, groupings, redact, patterns));
  ASSIGN_OR_RETURN(settings->layouts_, Layouts::Create(layouts));
  return settings;
}

std::shared_ptr<Workbench> Settings::BorrowWorkbench() const {
  std::unique_ptr<Workbench> bench;
  if (const absl::MutexLock lock(&mutex_); !idle_.empty()) {
    bench = std::move(idle_.back());
    idle_.pop_back();
  }
  if (bench == nullptr) bench = std::make_unique<Workbench>(rules_, layouts_);
  return {bench.release(), [self = shared_from_this()](Workbench* returned) {
            static const size_t most = std::thread::hardware_concurrency() + 1;
            std::unique_ptr<Workbench> owned(returned);
            const absl::MutexLock lock(&self->mutex_);
            if (self->idle_.size() < most) self->idle_.push_back(std::move(owned));
          }};
}

absl::StatusOr<SettingsBook> SettingsBook::Read(const ConfigNode& config,
                                                const ConfigNode& overrides) {
  const auto compile = [&](const ConfigNode& own) {
    const ConfigNode layers[] = {config["defaults"], own, overrides};
    return Settings::Create(layers);
  };
  SettingsBook book;
  ASSIGN_OR_RETURN(book.defaults, compile({}));
  ASSIGN_OR_RETURN(const auto tenants, config["tenants"].Entries());
  for (const auto& [name, own] : tenants) {
    ASSIGN_OR_RETURN(book.tenants[name], compile(own));
  }
  return book;
}

const std::shared_ptr<const Settings>& SettingsBook::For(const std::string& tenant) const {
  const auto found = tenants.find(tenant);
  return found == tenants.end() ? defaults : found->second;
}

}  // namespace errsift
