// The API's messages as the pages use them: numbers for counts, milliseconds for times.
import type { CategoryJson, ChangeJson } from "../../generated/errsift/v1/categories_pb";
import type { BinsJson, ShareJson, WindowJson } from "../../generated/errsift/v1/common_pb";

export interface Span {
  start: number;
  end: number;
}

export const toTime = (text?: string): number => Date.parse(text ?? "");
export const toCount = (text?: string): number => Number(text ?? 0);
export const toLength = (duration?: string): number => parseFloat(duration ?? "0") * 1000;

export function toSpan(window?: WindowJson): Span | undefined {
  return window?.start ? { start: toTime(window.start), end: toTime(window.end) } : undefined;
}

export function toBins(bins?: BinsJson) {
  return { start: toTime(bins?.start), step: toLength(bins?.step), count: bins?.count ?? 0 };
}
export type Bins = ReturnType<typeof toBins>;

export function toShares(shares: ShareJson[] = []) {
  return shares.map((share) => ({ value: share.value ?? "", count: toCount(share.count) }));
}
export type Share = ReturnType<typeof toShares>[number];

type Word<E> = E extends `${string}_${infer Rest}`
  ? Word<Rest>
  : E extends "UNSPECIFIED" | undefined
    ? ""
    : Lowercase<E & string>;

/** An enum value's last word: "CHANGE_KIND_NEW" gives "new", and the unspecified value "". */
export function word<E extends string | undefined>(value: E): Word<E> {
  const last = value?.split("_").pop()?.toLowerCase() ?? "";
  return (last === "unspecified" ? "" : last) as Word<E>;
}

function toChange(change: ChangeJson) {
  return {
    kind: word(change.kind),
    service: change.service ?? "",
    code: change.code ?? "",
    span: toSpan(change.window),
    count: toCount(change.count),
    expected: Number(change.expectedCount ?? 0),
    score: Number(change.score ?? 0),
  };
}
export type Change = ReturnType<typeof toChange>;

export function toCategory(category: CategoryJson) {
  const { triage = {} } = category;
  return {
    id: category.id ?? "",
    template: category.template ?? "",
    sample: category.sample ?? "",
    count: toCount(category.count),
    firstSeen: toTime(category.firstSeen),
    lastSeen: toTime(category.lastSeen),
    level: word(category.level),
    histogram: category.histogram?.map(Number) ?? [],
    services: toShares(category.services),
    codes: toShares(category.codes),
    overflow: category.overflow ?? false,
    firstRelease: category.firstRelease ?? "",
    change: category.change && toChange(category.change),
    state: word(triage.state),
    stateTime: toTime(triage.stateTime),
    mutedUntil: toTime(triage.mute?.endTime),
    mutedBelow: toCount(triage.mute?.recordsPerMinute),
    name: triage.name ?? "",
    owner: triage.owner ?? "",
    note: triage.note ?? "",
    merged: triage.merged ?? false,
  };
}
export type Category = ReturnType<typeof toCategory>;

/** The changes that call for a look, the most urgent first. */
export const URGENT = ["new", "regressed", "spiking", "silent"] as const;

/** A category's change and its triage state, each once. */
export function marksOf(category: Category): string[] {
  return [...new Set([category.change?.kind ?? "", category.state])].filter(Boolean);
}

/** Its place in URGENT, or URGENT.length if it needs no look. */
export function urgencyOf({ change, state }: Category): number {
  const place = URGENT.findIndex((kind) => kind === change?.kind || kind === state);
  return place < 0 || state === "muted" || state === "resolved" ? URGENT.length : place;
}

export const isUrgent = (category: Category): boolean => urgencyOf(category) < URGENT.length;
