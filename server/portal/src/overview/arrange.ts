// Which categories the table lists, in what order, and which of them the histogram colours.
import { type Category, isUrgent, marksOf, URGENT, urgencyOf } from "../api/model";
import { countOf } from "../format";
import type { Layer } from "../parts/histogram";

const COLOURS = 6;

const searchTexts = new WeakMap<Category, string>();

function searchTextOf(category: Category): string {
  let text = searchTexts.get(category);
  if (text === undefined) {
    const { id, template, name, owner, note, services, codes } = category;
    const values = [...services, ...codes].map((share) => share.value);
    text = [id, template, name, owner, note, ...values].join("\n").toLowerCase();
    searchTexts.set(category, text);
  }
  return text;
}

/** Those that hold every word, in any case. An id matches by its start alone. */
export function search(categories: Category[], query: string): Category[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return categories;
  return categories.filter((category) => {
    const { id } = category;
    const text = searchTextOf(category);
    return words.every((w) => text.includes(w, id.length) || (w.length >= 4 && id.startsWith(w)));
  });
}

export function withMark(categories: Category[], mark: string): Category[] {
  return mark ? categories.filter((category) => marksOf(category).includes(mark)) : categories;
}

function rankOf(category: Category): number {
  const settled = category.state === "muted" || category.state === "resolved";
  return settled ? URGENT.length + 1 : urgencyOf(category);
}

// Each column's value, for rising order.
const COLUMNS = {
  change: rankOf,
  count: (category: Category) => -category.count,
  first: (category: Category) => -category.firstSeen,
  last: (category: Category) => -category.lastSeen,
};
export type Column = keyof typeof COLUMNS;

/** Reads the view's `sort`: a column, with "-" before it for the reverse of its usual order. */
export function orderOf(sort: string): { column: Column; reversed: boolean } {
  const name = sort.replace(/^-/, "");
  const column = Object.hasOwn(COLUMNS, name) ? (name as Column) : "change";
  return { column, reversed: sort.startsWith("-") };
}

/** Ties keep the server's order, which is by count. */
export function sorted(categories: Category[], sort: string): Category[] {
  const { column, reversed } = orderOf(sort);
  return categories
    .map((category) => ({ category, key: COLUMNS[column](category) * (reversed ? -1 : 1) }))
    .sort((a, b) => a.key - b.key)
    .map(({ category }) => category);
}

/** Colours by category id. While something is urgent, all else stays grey. */
export function coloursOf(categories: Category[]): Map<string, string> {
  const present = categories.filter((category) => category.count > 0 && category.histogram.length);
  const urgent = present.filter(isUrgent);
  const chosen = (urgent.length > 0 ? urgent : present).slice(0, COLOURS);
  return new Map(chosen.map((category, i) => [category.id, `series-${i + 1}`]));
}

/** `total` is the histogram of all of `categories`, if known; the smallest may lack their own. */
export function layersOf(categories: Category[], colours: Map<string, string>, total?: number[]) {
  const layers: Layer[] = [];
  const rest = total ? [...total] : [];
  const add = (counts: number[], sign: number) =>
    counts.forEach((count, i) => (rest[i] = (rest[i] ?? 0) + sign * count));
  let others = 0;
  for (const { id, name, template, histogram, count } of categories) {
    const colour = colours.get(id);
    if (colour) layers.push({ label: name || template, colour, counts: histogram });
    else if (count > 0) others++;
    if (colour && total) add(histogram, -1);
    if (!colour && !total) add(histogram, 1);
  }
  const label = countOf(others, "other category", "other categories");
  return [{ label, colour: "series-rest", counts: rest }, ...layers];
}
