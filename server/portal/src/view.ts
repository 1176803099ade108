// What the page shows. The URL's query holds all of it, so any view can be shared or reloaded.
import type { FilterJson, LevelJson, WindowJson } from "../generated/errsift/v1/common_pb";
import { ApiError, Code } from "./api/client";
import type { Span } from "./api/model";
import { Store } from "./store";

const TEXTS = [
  "tenant",
  "page",
  "category",
  "sample",
  "last",
  "from",
  "to",
  "level",
  "q",
  "show",
  "sort",
  "entry",
  "at",
  "candidate",
  "graph",
  "live",
  "tz",
] as const;
const LISTS = ["service", "release"] as const;

export type View = Record<(typeof TEXTS)[number], string> &
  Record<(typeof LISTS)[number], string[]>;

function readUrl(): View {
  const query = new URLSearchParams(location.search);
  return Object.fromEntries([
    ...TEXTS.map((key) => [key, query.get(key) ?? ""]),
    ...LISTS.map((key) => [key, query.getAll(key)]),
  ]) as View;
}

export const currentView = new Store(readUrl());
addEventListener("popstate", () => (currentView.value = readUrl()));

function viewAfter(change: Partial<View>): View {
  return { ...currentView.value, ...("category" in change && { sample: "" }), ...change };
}

export function hrefOf(change: Partial<View>): string {
  const view = viewAfter(change);
  const query = new URLSearchParams();
  for (const key of TEXTS) if (view[key]) query.set(key, view[key]);
  for (const key of LISTS) for (const value of view[key]) query.append(key, value);
  return `?${query.toString().replaceAll("%3A", ":")}`;
}

/** With "replace", the Back button skips the view that is left. */
export function go(change: Partial<View>, how: "push" | "replace" = "push"): void {
  const href = hrefOf(change);
  const old = currentView.value;
  const view = (currentView.value = viewAfter(change));
  if (href !== location.search) history[`${how}State`](null, "", href);
  if (view.page !== old.page || view.category !== old.category) scrollTo(0, 0);
}

export const OVERVIEW = { page: "", category: "" };
export const ROOT_CAUSE = { page: "rootcause", category: "" };
export const NO_FILTERS = { service: [], release: [], level: "", q: "", show: "" };
export const ALL_TIME = { last: "all", from: "", to: "" };
const DEFAULT_LAST = "1h";

export const isLive = (view: View): boolean => view.live !== "off";
export const hasRange = (view: View): boolean => Boolean(view.last || view.from || view.to);
export const lastOf = (view: View): string => (hasRange(view) ? view.last : DEFAULT_LAST);

export const toUrlTime = (time: number): string =>
  new Date(time).toISOString().replace(".000Z", "Z");

export function rangeOf({ start, end }: Span): Partial<View> {
  return { last: "", from: toUrlTime(start), to: toUrlTime(end) };
}

/** The seconds in "90s", "15m", "6h" or "7d"; NaN for other text. */
export function secondsOf(length: string): number {
  const [, number, unit = ""] = /^(\d+)([smhd])$/.exec(length) ?? [];
  return Number(number) * ({ s: 1, m: 60, h: 3600, d: 86400 }[unit] ?? NaN);
}

/** The part of a view that the server is asked about. */
export function selectionOf(view: View) {
  const { tenant, from, to, service, release, level } = view;
  return { tenant, last: lastOf(view), from, to, service, release, level };
}
export type Selection = ReturnType<typeof selectionOf>;

export function requestOf(selection: Selection) {
  const { tenant, last, from, to, service, release, level } = selection;
  const window: WindowJson = { start: from || undefined, end: to || undefined };
  if (last && last !== "all") {
    if (!secondsOf(last)) {
      throw new ApiError(Code.invalidArgument, `last=${last} is not a length such as 30m or 7d`);
    }
    window.last = `${secondsOf(last)}s`;
  }
  const filter: FilterJson = { services: service, releases: release };
  if (level) filter.minLevel = `LEVEL_${level.toUpperCase()}` as LevelJson;
  return { tenant, window, filter };
}
