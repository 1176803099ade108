#include "core/change/joint_tables.h"

#include <algorithm>
#include <vector>

#include "core/table/rows.h"

namespace errsift {
namespace {

// Adds the table's rows, and returns its buckets with their cells renumbered.
std::vector<Bucket> JoinInto(Rows& rows, const TableSnapshot& table) {
  std::vector<uint32_t> templates;
  for (size_t i = 0; i < table.templates.size(); ++i) {
    std::optional<uint32_t> place = rows.FindTemplate(table.templates[i]->id);
    if (!place) {
      auto row = std::make_shared<TemplateRow>(*table.templates[i]);
      row->service = rows.services.Intern(table.services[row->service]);
      place = rows.AddTemplate(std::move(row));
    }
    templates.push_back(*place);
  }
  std::vector<uint32_t> series;
  for (size_t i = 0; i < table.series.size(); ++i) {
    const Series& old = table.series[i];
    series.push_back(
        rows.InternSeries({templates[old.templ], rows.services.Intern(table.services[old.service]),
                           rows.releases.Intern(table.releases[old.release]),
                           rows.codes.Intern(table.codes[old.code]), old.level}));
  }
  std::vector<Bucket> buckets = table.buckets;
  if (series.empty() || (std::ranges::is_sorted(series) && series.back() == series.size() - 1)) {
    return buckets;
  }
  for (Bucket& bucket : buckets) {
    auto cells = std::make_shared<std::vector<Cell>>(*bucket.cells);
    for (Cell& cell : *cells) cell.series = series[cell.series];
    std::ranges::sort(*cells, [](const Cell& a, const Cell& b) { return a.series < b.series; });
    bucket.cells = std::move(cells);
  }
  return buckets;
}

}  // namespace

std::pair<SharedTable, SharedTable> JoinTables(const TableSnapshot& first,
                                               const TableSnapshot& second) {
  Rows rows;
  auto joined =
      std::pair(std::make_shared<TableSnapshot>(first), std::make_shared<TableSnapshot>(second));
  joined.first->buckets = JoinInto(rows, first);
  joined.second->buckets = JoinInto(rows, second);
  rows.ShareInto(*joined.first);
  rows.ShareInto(*joined.second);
  return joined;
}

}  // namespace errsift
