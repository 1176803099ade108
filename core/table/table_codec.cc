// A table's stored form. Rows keep their order, so a restored table goes on exactly as the
// original does.
#include <algorithm>
#include <utility>

#include "core/base/status.h"
#include "core/table/columns.h"
#include "core/table/table.h"

namespace errsift {
namespace {

// Appends the names and returns the place of the first.
uint32_t WriteNames(const PagedVector<std::string>& names, store::v1::TableSnapshot& stored) {
  const uint32_t first = stored.names_size();
  for (size_t i = 0; i < names.size(); ++i) stored.add_names(names[i]);
  return first;
}

void WriteTemplate(const TemplateRow& row, store::v1::TableSnapshot& stored) {
  stored.add_template_ids(row.id);
  store::v1::Template& out = *stored.add_templates();
  out.set_text(row.text);
  out.set_first_ms(row.first_ms);
  out.set_arrived_ms(row.arrived_ms);
  out.set_service(row.service);
  for (const auto& sample : row.samples) *out.add_samples() = *sample;
}

void WriteBucket(const Bucket& bucket, store::v1::TableSnapshot& stored) {
  auto& out = *stored.add_buckets();
  out.set_start_minute(bucket.start_minute);
  out.set_tier(bucket.tier);
  out.set_received_ms(bucket.received_ms);
  WriteCounts(CountsOf(bucket), *out.mutable_counts());
}

absl::Status ReadRows(store::v1::TableSnapshot& stored, Rows& rows) {
  const uint32_t names = stored.names_size();
  if (stored.template_ids_size() != stored.templates_size()) return MalformedTable();
  ASSIGN_OR_RETURN(const std::vector<Series> all_series,
                   ReadSeries(stored.series(), stored.templates_size(), names));
  // Each list of names starts with the empty one.
  Names* const lists[] = {&rows.services, &rows.releases, &rows.codes};
  size_t list = 0;
  for (uint32_t i = 1; i < names; ++i) {
    if (stored.names(i).empty() && ++list == std::size(lists)) return MalformedTable();
    lists[list]->Intern(stored.names(i));
  }
  for (uint32_t i = 0; i < static_cast<uint32_t>(stored.templates_size()); ++i) {
    store::v1::Template& in = *stored.mutable_templates(i);
    const uint64_t id = stored.template_ids(i);
    const bool fixed = i < kFirstRealTemplate;
    if (in.service() >= names || (fixed ? id != i : rows.FindTemplate(id).has_value())) {
      return MalformedTable();
    }
    auto row = std::make_shared<TemplateRow>(
        TemplateRow{id, std::move(*in.mutable_text()), in.first_ms(), in.arrived_ms(),
                    rows.services.Intern(stored.names(in.service()))});
    TakeSamples(in, row->samples);
    if (fixed) {
      rows.ReplaceTemplate(i, std::move(row));
    } else {
      rows.AddTemplate(std::move(row));
    }
  }
  for (const Series& series : all_series) {
    rows.InternSeries({series.templ, rows.services.Intern(stored.names(series.service)),
                       rows.releases.Intern(stored.names(series.release)),
                       rows.codes.Intern(stored.names(series.code)), series.level});
  }
  return rows.series().size() == all_series.size() ? absl::OkStatus() : MalformedTable();
}

absl::Status ReadBucket(const store::v1::TableSnapshot::Bucket& in, uint32_t series,
                        Timeline& timeline) {
  ASSIGN_OR_RETURN(const std::vector<SeriesCount> counts, ReadCounts(in.counts(), series));
  if (in.tier() >= kTiers.size() || counts.empty()) return MalformedTable();
  const auto inside = [&](int64_t ms) {
    return FloorTo(MinuteOf(ms), kTiers[in.tier()].minutes) == in.start_minute();
  };
  for (const SeriesCount& count : counts) {
    if (!inside(count.first_ms) || !inside(count.last_ms)) return MalformedTable();
  }
  timeline.Add(in.start_minute(), in.tier(), in.received_ms(), counts);
  return absl::OkStatus();
}

}  // namespace

std::string Table::Encode(const TableSnapshot& snapshot) {
  std::string bytes;
  store::v1::TableSnapshot stored;
  // Joined messages read as one, so only a small piece needs to exist as objects at a time.
  const auto flush = [&] {
    stored.AppendToString(&bytes);
    stored.Clear();
  };
  WriteNames(snapshot.services, stored);
  const uint32_t first_release = WriteNames(snapshot.releases, stored);
  const uint32_t first_code = WriteNames(snapshot.codes, stored);
  for (size_t i = 0; i < snapshot.series.size(); ++i) {
    Series series = snapshot.series[i];
    series.release += first_release;
    series.code += first_code;
    AppendSeries(series, *stored.mutable_series());
  }
  for (const Alias& alias : *snapshot.aliases) {
    stored.add_alias_ids(alias.id);
    stored.add_alias_targets(alias.target);
  }
  stored.set_counted(snapshot.totals.counted);
  stored.set_skipped(snapshot.totals.skipped);
  stored.set_refused(snapshot.totals.refused);
  stored.set_expired(snapshot.totals.expired);
  stored.set_cut(snapshot.totals.cut);
  stored.set_rules(snapshot.rules);
  stored.set_began_ms(snapshot.began_ms);
  for (size_t i = 0; i < snapshot.templates.size(); ++i) {
    WriteTemplate(*snapshot.templates[i], stored);
    flush();
  }
  for (const Bucket& bucket : snapshot.buckets) {
    WriteBucket(bucket, stored);
    flush();
  }
  return bytes;
}

absl::StatusOr<Table> Table::Decode(std::string_view bytes) {
  store::v1::TableSnapshot stored;
  if (!stored.ParseFromArray(bytes.data(), bytes.size()) ||
      stored.alias_ids_size() != stored.alias_targets_size()) {
    return MalformedTable();
  }
  Table table;
  RETURN_IF_ERROR(ReadRows(stored, table.rows_));
  for (auto& bucket : *stored.mutable_buckets()) {
    RETURN_IF_ERROR(ReadBucket(bucket, table.rows_.series().size(), table.timeline_));
    bucket.clear_counts();
  }
  std::vector<Alias> aliases(stored.alias_ids_size());
  for (size_t i = 0; i < aliases.size(); ++i) {
    aliases[i] = {stored.alias_ids(i), stored.alias_targets(i)};
  }
  table.aliases_ = std::make_shared<const std::vector<Alias>>(std::move(aliases));
  table.totals_ = {stored.counted(), stored.skipped(), stored.refused(), stored.expired(),
                   stored.cut()};
  table.rules_ = stored.rules();
  table.began_ms_ = stored.began_ms();
  return table;
}

}  // namespace errsift
