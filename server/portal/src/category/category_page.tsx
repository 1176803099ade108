import "./category.css";

import { useLayoutEffect, useMemo } from "preact/hooks";

import { isUrgent } from "../api/model";
import { useQuery } from "../api/use_query";
import { countOf, formatTime } from "../format";
import { RecordFilters } from "../overview/filters";
import { Histogram } from "../parts/histogram";
import { CopyButton, Icon } from "../parts/icon";
import { useKeys } from "../parts/keys";
import { Link } from "../parts/link";
import { Badges, explainChange, Level, Template } from "../parts/marks";
import { Answer } from "../parts/states";
import { useTitle } from "../parts/title";
import { ALL_TIME, go, hasRange, isLive, selectionOf, type View } from "../view";
import { Breakdown, Members, Slots } from "./breakdowns";
import { type Detail, loadDetail } from "./load";
import { Samples } from "./samples";
import { describeState, TriageActions, TriageNotes, useTriage } from "./triage";

function Summary({ category, slots }: Detail) {
  const { name, change, count, firstRelease } = category;
  const describe = (slot: number) =>
    slots
      .get(slot)
      ?.map((share) => share.value)
      .join("\n");
  // A stack trace's template ends in its frames, which would drown a heading.
  const [text = "", ...frames] = category.template.split(" | at ");
  const template = <Template text={text} describe={describe} />;
  const facts = {
    "first in range": count > 0 && formatTime(category.firstSeen),
    "last in range": count > 0 && formatTime(category.lastSeen),
    "first release": firstRelease,
    id: category.id,
  };
  return (
    <div class="stack summary">
      <h1>{name || template}</h1>
      {name && <p>{template}</p>}
      {frames.length > 0 && (
        <p class="faint">
          <Template text={`at ${frames.join(" ← ")}`} />
        </p>
      )}
      {(change ?? category.state) && (
        <p class="row wrap">
          <Badges category={category} />
          {describeState(category)} {change && explainChange(change)}
        </p>
      )}
      <p class="row wrap facts">
        <Level level={category.level} />
        {Object.entries(facts).map(
          ([label, value]) =>
            value && (
              <span key={label}>
                <span class="faint">{label}</span> {value}
              </span>
            ),
        )}
        <CopyButton text={location.href} label="Copy a link to this view" />
      </p>
    </div>
  );
}

function CategoryDetail({ view, detail }: { view: View; detail: Detail }) {
  const { category, span, bins } = detail;
  useTitle(category.name || category.template);
  const triage = useTriage(view.tenant, category);
  const layers = useMemo(
    () => [
      {
        label: "",
        colour: isUrgent(category) ? "series-2" : "series-1",
        counts: category.histogram,
      },
    ],
    [category],
  );
  const filtered = view.service.length > 0 || view.release.length > 0 || view.level !== "";
  return (
    <>
      <div class="row wrap">
        <span class="grow">
          <Link class="back" to={{ category: "" }}>
            <Icon name="left" /> {view.page === "rootcause" ? "Root cause" : "All errors"}
          </Link>
        </span>
        {filtered && <RecordFilters view={view} categories={[category]} />}
        <TriageActions {...triage} />
      </div>
      {triage.fault && (
        <p class="banner" role="alert">
          <strong>Not saved.</strong> {triage.fault}
        </p>
      )}
      <Summary {...detail} />
      <div class="category-columns">
        <div class="stack">
          {span && (
            <Histogram span={span} bins={bins} layers={layers}>
              <strong>{countOf(category.count, "record")}</strong>
            </Histogram>
          )}
          <Samples samples={detail.samples} place={view.sample} />
          <Slots {...detail} />
          <Members {...detail} />
        </div>
        <div class="stack">
          <div class="card stack breakdowns">
            <Breakdown
              title="Services"
              shares={category.services}
              filter={(s) => ({ service: [s] })}
            />
            <Breakdown title="Codes" shares={category.codes} />
            <Breakdown
              title="Releases"
              shares={detail.releases}
              filter={(r) => ({ release: [r] })}
            />
            <Breakdown title="Levels" shares={detail.levels} />
          </div>
          <TriageNotes {...triage} />
        </div>
      </div>
    </>
  );
}

export function CategoryPage({ view }: { view: View }) {
  const query = useQuery(loadDetail, { ...selectionOf(view), id: view.category }, isLive(view));
  useKeys({ Escape: () => go({ category: "" }) });
  // An old alert's link names no time, and should still show the records.
  const misses = query.data?.category.count === 0 && !hasRange(view) && !query.stale;
  useLayoutEffect(() => {
    if (misses) go(ALL_TIME, "replace");
  }, [misses]);
  return (
    <Answer query={query}>{(detail) => <CategoryDetail view={view} detail={detail} />}</Answer>
  );
}
