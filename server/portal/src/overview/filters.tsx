import { useRef, useState } from "preact/hooks";

import { type Category, marksOf, URGENT } from "../api/model";
import { formatCount } from "../format";
import { Select } from "../parts/form";
import { Icon } from "../parts/icon";
import { useKeys } from "../parts/keys";
import { Choice, Menu } from "../parts/menu";
import { go, type View } from "../view";

const MARKS = [...URGENT, "falling", "gone", "resolved", "muted"];
const LEVELS = new Map([
  ["", "All levels"],
  ["warning", "Warning and worse"],
  ["error", "Error and worse"],
  ["fatal", "Fatal"],
]);
const LISTED_SERVICES = 100;

export function SearchBox({ query, onLeave }: { query: string; onLeave: () => void }) {
  const input = useRef<HTMLInputElement>(null);
  useKeys({ "/": () => input.current?.select() });
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape" && !query) input.current?.blur();
    if (event.isComposing || (event.key !== "Enter" && event.key !== "ArrowDown")) return;
    event.preventDefault();
    onLeave();
  };
  return (
    <label class="search">
      <Icon name="search" />
      <input
        ref={input}
        type="search"
        aria-label="Search"
        placeholder="Search errors"
        spellcheck={false}
        value={query}
        onInput={(event) => go({ q: event.currentTarget.value }, "replace")}
        onKeyDown={onKeyDown}
      />
      {!query && <kbd>/</kbd>}
    </label>
  );
}

export function MarkFilter({ categories, show }: { categories: Category[]; show: string }) {
  const counts = new Map<string, number>();
  for (const mark of categories.flatMap(marksOf)) counts.set(mark, (counts.get(mark) ?? 0) + 1);
  return (
    <div class="row wrap grow" role="group" aria-label="Show only">
      {MARKS.filter((mark) => counts.has(mark) || mark === show).map((mark) => (
        <button
          key={mark}
          class="chip"
          data-tone={mark}
          aria-pressed={mark === show}
          onClick={() => go({ show: mark === show ? "" : mark })}
        >
          <strong>{formatCount(counts.get(mark) ?? 0)}</strong> {mark}
        </button>
      ))}
    </div>
  );
}

function ServiceChoices({ known, chosen }: { known: Set<string>; chosen: string[] }) {
  const [typed, setTyped] = useState("");
  const matching = [...new Set([...known, ...chosen])]
    .filter((name) => name.toLowerCase().includes(typed.toLowerCase()))
    .sort();
  // Categories name only their ten largest services, so one may exist that is not known here.
  if (typed && matching.length === 0) matching.push(typed);
  const toggle = (name: string) =>
    go({ service: chosen.includes(name) ? chosen.filter((s) => s !== name) : [...chosen, name] });
  return (
    <>
      <input
        type="search"
        aria-label="Find a service"
        placeholder="Find a service"
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
      <div class="scroll">
        {!typed && (
          <Choice chosen={chosen.length === 0} onClick={() => go({ service: [] })}>
            All services
          </Choice>
        )}
        {matching.slice(0, LISTED_SERVICES).map((name) => (
          <Choice key={name} chosen={chosen.includes(name)} onClick={() => toggle(name)}>
            {name}
          </Choice>
        ))}
      </div>
    </>
  );
}

/** The filters that the server applies, so that they change the counts. */
export function RecordFilters({ view, categories }: { view: View; categories: Category[] }) {
  // Those seen before a filter was set stay on offer.
  const [known] = useState(new Set<string>());
  for (const { services } of categories) for (const { value } of services) known.add(value);
  for (const notName of ["", "(other)"]) known.delete(notName);
  const { service, release, level } = view;
  const services = service.length > 1 ? `${service.length} services` : service[0];
  return (
    <>
      {release.length > 0 && (
        <button class="active" title="Show all releases" onClick={() => go({ release: [] })}>
          <span class="clip">Release {release.join(", ")}</span> <Icon name="close" />
        </button>
      )}
      <Menu
        name="Services"
        label={<span class="clip">{services ?? "All services"}</span>}
        active={service.length > 0}
        side="right"
      >
        {() => <ServiceChoices known={known} chosen={service} />}
      </Menu>
      <Select
        label="Level"
        value={level}
        choices={LEVELS}
        active={level !== ""}
        onPick={(picked) => go({ level: picked })}
      />
    </>
  );
}
