// What a category is made of.
import { useState } from "preact/hooks";

import type { Share } from "../api/model";
import { formatCount, formatShare } from "../format";
import { Link } from "../parts/link";
import { Template } from "../parts/marks";
import type { View } from "../view";
import type { Detail } from "./load";

const FIRST_LISTED = 6;

function useFirst<T>(items: T[]) {
  const [all, setAll] = useState(false);
  const toggle = items.length > FIRST_LISTED && (
    <button class="quiet more" onClick={() => setAll(!all)}>
      {all ? "Show fewer" : `Show ${formatCount(items.length - FIRST_LISTED)} more`}
    </button>
  );
  return [all ? items : items.slice(0, FIRST_LISTED), toggle] as const;
}

/** `filter` gives the view that shows one value's records alone. */
export function Breakdown(props: {
  title: string;
  shares: Share[];
  filter?: (value: string) => Partial<View>;
}) {
  const { title, shares, filter } = props;
  const [listed, toggle] = useFirst(shares);
  if (!shares.some((share) => share.value)) return null;
  const total = shares.reduce((sum, share) => sum + share.count, 0);
  return (
    <section class="breakdown" aria-label={title}>
      <h3>{title}</h3>
      {listed.map(({ value, count }) => (
        <div key={value} class="row" style={{ "--share": `${(100 * count) / total}%` }}>
          <span class="grow clip" title={value}>
            {filter && value && value !== "(other)" ? (
              <Link to={filter(value)}>{value}</Link>
            ) : (
              value || <span class="faint">(none)</span>
            )}
          </span>
          {formatCount(count)}
          <span class="faint percent">{formatShare(count, total)}</span>
        </div>
      ))}
      {toggle}
    </section>
  );
}

export function Members({ members, memberCount }: Detail) {
  const [listed, toggle] = useFirst(members);
  return (
    <section class="card pairs" aria-label="Members">
      <h2>
        Member templates{" "}
        <span class="faint">
          {members.length < memberCount && `the ${members.length} largest of `}
          {formatCount(memberCount)}
        </span>
      </h2>
      {listed.map(({ id, template = "", count }) => (
        <div key={id} class="row">
          <span class="grow">
            <Template text={template} />
          </span>
          {formatCount(count)}
        </div>
      ))}
      {toggle}
    </section>
  );
}

export function Slots({ slots, category }: Detail) {
  const before = category.template.split("<*>");
  const [listed, toggle] = useFirst([...slots].filter(([, values]) => values.length > 0));
  if (listed.length === 0) return null;
  return (
    <section class="card pairs" aria-label="Slots">
      <h2>
        Values in the slots <span class="faint">from the samples only</span>
      </h2>
      {listed.map(([index, values]) => (
        <div key={index} class="row slot-values">
          <Template
            text={`${/(\S{0,24}\s*)$/.exec(before[index]?.slice(-40) ?? "")?.[1] ?? ""}<*>`}
          />
          <span class="row wrap grow">
            {values.map(({ value }) => (
              <code key={value} class="clip" title={value}>
                {value}
              </code>
            ))}
          </span>
        </div>
      ))}
      {toggle}
    </section>
  );
}
