import "./overview.css";

import { useLayoutEffect, useMemo, useRef } from "preact/hooks";

import { useQuery } from "../api/use_query";
import { countOf, formatCount } from "../format";
import { Histogram } from "../parts/histogram";
import { Icon } from "../parts/icon";
import { Answer, Loading } from "../parts/states";
import { ALL_TIME, go, hasRange, isLive, selectionOf, type View } from "../view";
import { coloursOf, layersOf, search, sorted, withMark } from "./arrange";
import { downloadCsv } from "./csv";
import { NoRows, Welcome } from "./empty";
import { MarkFilter, RecordFilters, SearchBox } from "./filters";
import { Headline } from "./headline";
import { loadOverview, type Overview } from "./load";
import { CategoryTable, type TableHandle } from "./table";

function Categories({ view, overview }: { view: View; overview: Overview }) {
  const { categories, total, skipped, span, bins } = overview;
  const found = useMemo(() => search(categories, view.q), [categories, view.q]);
  const listed = useMemo(() => withMark(found, view.show), [found, view.show]);
  const rows = useMemo(() => sorted(listed, view.sort), [listed, view.sort]);
  const colours = useMemo(() => coloursOf(listed), [listed]);
  const histogram = listed === categories ? overview.histogram : undefined;
  const layers = useMemo(() => layersOf(listed, colours, histogram), [listed, colours, histogram]);
  const table = useRef<TableHandle>(null);

  const present = listed.filter((category) => category.count > 0);
  const records = present.reduce((sum, category) => sum + category.count, 0);
  return (
    <>
      <Headline overview={overview} tenant={view.tenant} />
      {span && (
        <Histogram span={span} bins={bins} layers={layers}>
          <strong>{countOf(records, "record")}</strong>
          {records < total && ` of ${formatCount(total)}`}
          <span class="wide-only"> in {countOf(present.length, "category", "categories")}</span>
          {skipped > 0 && (
            <span class="faint wide-only"> · {formatCount(skipped)} skipped by level</span>
          )}
        </Histogram>
      )}
      <div class="row wrap filters">
        <SearchBox query={view.q} onLeave={() => table.current?.focusFirst()} />
        <MarkFilter categories={found} show={view.show} />
        <RecordFilters view={view} categories={categories} />
        <button
          title="Download the listed categories"
          disabled={rows.length === 0}
          onClick={() => downloadCsv(`errsift-${view.tenant}.csv`, rows)}
        >
          <Icon name="download" /> CSV
        </button>
      </div>
      {rows.length > 0 ? (
        <CategoryTable
          rows={rows}
          total={total}
          colours={colours}
          sort={view.sort}
          handle={table}
        />
      ) : (
        <NoRows view={view} overview={overview} />
      )}
    </>
  );
}

export function OverviewPage({ view }: { view: View }) {
  const query = useQuery(loadOverview, selectionOf(view), isLive(view));
  // Logs from another time open on their own range, not on an empty last hour.
  const { span, retained } = query.data ?? {};
  const apart = span && retained && (retained.end <= span.start || retained.start >= span.end);
  const misses = Boolean(apart) && !hasRange(view) && !query.stale;
  useLayoutEffect(() => {
    if (misses) go(ALL_TIME, "replace");
  }, [misses]);
  if (misses || (apart && query.stale && view.last === "all")) return <Loading />;
  return (
    <Answer query={query}>
      {(overview) =>
        overview.retained ? (
          <Categories view={view} overview={overview} />
        ) : (
          <Welcome tenant={view.tenant} received={overview.received} />
        )
      }
    </Answer>
  );
}
