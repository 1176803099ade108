// Numbers and times as people read them. Times are 24-hour, in the view's zone.
import type { Span } from "./api/model";
import { currentView } from "./view";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const exact = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const short = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

export const formatCount = (count: number): string => exact.format(count);
export const formatShort = (value: number): string => short.format(value);

export function countOf(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

export function formatShare(part: number, whole: number): string {
  const percent = whole > 0 ? (100 * part) / whole : 0;
  return part > 0 && percent < 0.05 ? "<0.1%" : `${percent.toFixed(1)}%`;
}

export function formatMetric(value: number, unit: string): string {
  if (unit === "ms" && value >= 1000) return `${formatShort(value / 1000)} s`;
  const number = formatShort(Math.round(value * 100) / 100);
  return number + ({ "%": "%", "per minute": "/min", "": "" }[unit] ?? ` ${unit}`);
}

export const isUtc = (): boolean => currentView.value.tz === "utc";

/** "2026-03-01T10:00:00", as a date field holds it. */
export function toWallTime(time: number): string {
  const offset = isUtc() ? 0 : new Date(time).getTimezoneOffset() * MINUTE;
  const wall = new Date(time - offset);
  return Number.isNaN(wall.getTime()) ? "" : wall.toISOString().slice(0, 19);
}

export const fromWallTime = (text: string): number => Date.parse(isUtc() ? `${text}Z` : text);

export const formatTime = (time: number): string => toWallTime(time).replace("T", " ") || "–";
export const formatClock = (time: number): string => toWallTime(time).slice(11, 16);
export const formatDate = (time: number): string => toWallTime(time).slice(0, 10);

/** Without the date if that is today's. */
export function formatMinute(time: number): string {
  const today = formatDate(time) === formatDate(Date.now());
  return today ? formatClock(time) : formatTime(time).slice(0, 16);
}

export function formatSpan({ start, end }: Span): string {
  if (formatDate(start) === formatDate(end)) return `${formatMinute(start)} – ${formatClock(end)}`;
  return [start, end].map((time) => formatTime(time).slice(0, 16)).join(" – ");
}

export function formatLength(length: number): string {
  if (length % DAY === 0) return countOf(length / DAY, "day");
  if (length % HOUR === 0) return countOf(length / HOUR, "hour");
  return countOf(Math.ceil(length / MINUTE), "minute");
}

/** Relative within the last day, where that says more than the time itself. */
export function formatAge(time: number): string {
  const age = Date.now() - time;
  if (!(age > -MINUTE && age < DAY)) return formatMinute(time);
  if (age < MINUTE) return "just now";
  return age < HOUR ? `${Math.floor(age / MINUTE)} min ago` : `${Math.floor(age / HOUR)} h ago`;
}
