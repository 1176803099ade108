import { useState } from "preact/hooks";

import type { Category } from "../api/model";
import { useQuery } from "../api/use_query";
import { countOf, formatCount } from "../format";
import { search } from "../overview/arrange";
import { loadCategories } from "../overview/load";
import { Dialog } from "../parts/dialog";
import { Template } from "../parts/marks";
import { Answer } from "../parts/states";
import { ALL_TIME, currentView, NO_FILTERS, selectionOf } from "../view";

const LISTED = 50;

/** Those that share the most words with `template` first. */
function byLikeness(categories: Category[], template: string): Category[] {
  const wordsOf = (text: string) => new Set(text.toLowerCase().match(/\p{L}{2,}/gu));
  const own = wordsOf(template);
  return categories
    .map((category) => {
      const words = [...wordsOf(category.template)];
      const shared = words.filter((word) => own.has(word)).length;
      return { category, likeness: shared / (own.size + words.length - shared || 1) };
    })
    .sort((a, b) => b.likeness - a.likeness)
    .map(({ category }) => category);
}

async function loadOthers(
  into: { tenant: string; id: string; template: string },
  signal: AbortSignal,
) {
  const everything = { ...currentView.value, ...ALL_TIME, ...NO_FILTERS, tenant: into.tenant };
  const { categories } = await loadCategories(selectionOf(everything), signal);
  const others = categories.filter(({ id, overflow }) => id !== into.id && !overflow);
  return byLikeness(others, into.template);
}

interface Props {
  tenant: string;
  into: Category;
  onMerge: (ids: string[]) => void;
  onClose: () => void;
}

export function MergeDialog({ tenant, into: { id, template }, onMerge, onClose }: Props) {
  const others = useQuery(loadOthers, { tenant, id, template }, false);
  const [query, setQuery] = useState("");
  const [chosen, setChosen] = useState<string[]>([]);
  const toggle = (other: string) =>
    setChosen(chosen.includes(other) ? chosen.filter((c) => c !== other) : [...chosen, other]);
  return (
    <Dialog title="Merge others into this category" onClose={onClose}>
      <input
        type="search"
        aria-label="Search categories"
        placeholder="Search; the most alike come first"
        autofocus
        onInput={(event) => setQuery(event.currentTarget.value)}
      />
      <div class="merge-list">
        <Answer query={others}>
          {(categories) => {
            const found = search(categories, query).slice(0, LISTED);
            if (found.length === 0) return <p class="faint">No other category matches.</p>;
            return found.map((other) => (
              <label key={other.id} class="row">
                <input
                  type="checkbox"
                  checked={chosen.includes(other.id)}
                  onChange={() => toggle(other.id)}
                />
                <span class="grow clip">{other.name || <Template text={other.template} />}</span>
                <span class="faint">{formatCount(other.count)}</span>
              </label>
            ));
          }}
        </Answer>
      </div>
      <form class="row" method="dialog" onSubmit={() => onMerge(chosen)}>
        <span class="grow faint">Counts add up. Unmerge undoes it.</span>
        <button class="primary" disabled={chosen.length === 0}>
          Merge {chosen.length > 0 && countOf(chosen.length, "category", "categories")}
        </button>
      </form>
    </Dialog>
  );
}
