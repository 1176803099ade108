import { stream } from "../api/client";
import { toBins, toCategory, toCount, toSpan } from "../api/model";
import { MAX_BINS } from "../parts/histogram";
import { requestOf, type Selection } from "../view";

export async function loadCategories(selection: Selection, signal?: AbortSignal) {
  const request = { ...requestOf(selection), maxBins: MAX_BINS };
  const replies = await stream("clusterWindow", request, signal);
  const [first] = replies;
  return {
    categories: replies.flatMap((reply) => reply.categories ?? []).map(toCategory),
    total: toCount(first.totalCount),
    skipped: toCount(first.skippedCount),
    received: toCount(first.totals?.received),
    histogram: first.histogram?.map(Number) ?? [],
    bins: toBins(first.bins),
    span: toSpan(first.window),
    retained: toSpan(first.retained),
    baseline: toSpan(first.baseline),
  };
}

/** The window's categories, and those that have stopped, which have a count of 0. */
export async function loadOverview(selection: Selection, signal: AbortSignal) {
  const overview = await loadCategories(selection, signal);
  if (!overview.baseline) return { ...overview, silentServices: [] };
  const replies = await stream("compareWindows", requestOf(selection), signal);
  const listed = new Set(overview.categories.map((category) => category.id));
  const stopped = replies
    .flatMap((reply) => reply.categories ?? [])
    .map(toCategory)
    .filter((category) => category.count === 0 && !listed.has(category.id));
  return {
    ...overview,
    categories: overview.categories.concat(stopped),
    silentServices: replies[0].silentServices ?? [],
  };
}
export type Overview = Awaited<ReturnType<typeof loadOverview>>;
