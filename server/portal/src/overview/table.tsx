// The categories. Only the rows near the screen are in the page, and the one under the cursor.
import type { ComponentChildren, Ref } from "preact";
import { useImperativeHandle, useLayoutEffect, useRef, useState } from "preact/hooks";

import { type Category, isUrgent, type Share } from "../api/model";
import { formatAge, formatCount, formatShare, formatTime } from "../format";
import { Icon } from "../parts/icon";
import { useKeys } from "../parts/keys";
import { Link } from "../parts/link";
import { Badges, Level, Template } from "../parts/marks";
import { go } from "../view";
import { type Column, orderOf } from "./arrange";
import { useWindowRows } from "./use_window_rows";

const ROW_HEIGHT = 54;
// More than the widest screen shows of one line.
const SHOWN_CHARACTERS = 400;

// The row that was last in focus, to come back to.
let lastFocused = "";

function Sparkline({ counts, colour = "spark" }: { counts: number[]; colour?: string }) {
  const most = Math.max(...counts);
  // One record must show beside thousands.
  const height = (count: number) => Math.max(0.06, count / most).toFixed(2);
  const bars = counts.map((count, i) => (count ? `M${i} 1h1v-${height(count)}h-1z` : ""));
  return (
    <svg
      class="sparkline"
      viewBox={`0 0 ${counts.length || 1} 1`}
      preserveAspectRatio="none"
      aria-hidden="true"
      style={{ fill: `var(--${colour})` }}
    >
      <path d={bars.join("")} />
    </svg>
  );
}

function listShares(shares: Share[], most: number): string {
  const values = shares.map((share) => share.value).filter(Boolean);
  const more = values.includes("(other)") ? " and more" : ` +${values.length - most}`;
  return values.slice(0, most).join(", ") + (values.length > most ? more : "");
}

function Time({ time }: { time: number }) {
  return (
    <div role="cell" class="time" title={formatTime(time)}>
      {formatAge(time)}
    </div>
  );
}

function Row(props: { category: Category; index: number; total: number; colour?: string }) {
  const { category, index, total, colour } = props;
  const { id, name, owner, count, state } = category;
  const template = <Template text={category.template.slice(0, SHOWN_CHARACTERS)} />;
  const [services, codes] = [listShares(category.services, 3), listShares(category.codes, 3)];
  return (
    <div
      role="row"
      aria-rowindex={index + 2}
      data-state={state}
      data-urgent={isUrgent(category)}
      style={{ top: `${index * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` }}
    >
      <div role="cell" class="what">
        <Link class="clip" to={{ category: id }} data-id={id}>
          {name ? <strong>{name}</strong> : template}
        </Link>
        <div class="row details">
          <Badges category={category} />
          <Level level={category.level} />
          {services && <span class="clip">{services}</span>}
          {codes && <span class="clip wide-only">code {codes}</span>}
          {owner && <span class="clip wide-only">owner {owner}</span>}
          {name && <span class="clip grow wide-only">{template}</span>}
        </div>
      </div>
      <div role="cell" class="trend">
        <Sparkline counts={category.histogram} colour={colour} />
      </div>
      <div role="cell" class="number">
        <strong>{formatCount(count)}</strong>
        <div class="details">{formatShare(count, total)}</div>
      </div>
      <Time time={category.firstSeen} />
      <Time time={category.lastSeen} />
    </div>
  );
}

function Heading(props: {
  column: Column;
  sort: string;
  class: string;
  children: ComponentChildren;
}) {
  const { column, reversed } = orderOf(props.sort);
  const active = column === props.column;
  const next = active && !reversed ? `-${column}` : props.column;
  return (
    <div
      role="columnheader"
      class={props.class}
      aria-sort={active ? (reversed ? "ascending" : "descending") : undefined}
    >
      <button onClick={() => go({ sort: next === "change" ? "" : next }, "replace")}>
        {props.children}
        {active && <Icon name="down" />}
      </button>
    </div>
  );
}

export interface TableHandle {
  focusFirst: () => void;
}

interface Props {
  rows: Category[];
  total: number;
  colours: Map<string, string>;
  sort: string;
  handle: Ref<TableHandle>;
}

export function CategoryTable({ rows, total, colours, sort, handle }: Props) {
  const { list, indexes } = useWindowRows(rows.length, ROW_HEIGHT);
  const [cursor, setCursor] = useState({ id: lastFocused });
  const at = rows.findIndex((row) => row.id === cursor.id);
  // The list may appear while the user types a search, and must not take the focus then.
  const wantsFocus = useRef(document.activeElement?.matches("input, select") !== true);
  useLayoutEffect(() => {
    if (wantsFocus.current) {
      list.current?.querySelector<HTMLElement>(`[data-id="${cursor.id}"]`)?.focus();
    }
    wantsFocus.current = false;
  }, [list, cursor]);

  const moveTo = (index: number) => {
    wantsFocus.current = true;
    setCursor({ id: rows[Math.max(0, Math.min(rows.length - 1, index))]?.id ?? "" });
  };
  const inList = () => list.current?.contains(document.activeElement) ?? false;
  const step = (by: number) => () => moveTo(inList() ? at + by : 0);
  useKeys({ j: step(1), k: step(-1) });
  useImperativeHandle(handle, () => ({ focusFirst: () => moveTo(0) }));
  const onKeyDown = (event: KeyboardEvent) => {
    const page = Math.floor(innerHeight / ROW_HEIGHT) - 2;
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page };
    const by = { ...steps, End: Infinity, Home: -Infinity }[event.key];
    if (!by) return;
    event.preventDefault();
    moveTo(at + by);
  };
  const onFocusIn = (event: FocusEvent) => {
    lastFocused = (event.target as HTMLElement).dataset.id ?? "";
    if (lastFocused !== cursor.id) setCursor({ id: lastFocused });
  };

  const shown = [...new Set([...indexes, at])].sort((a, b) => a - b);
  return (
    <div class="card table" role="table" aria-label="Categories" aria-rowcount={rows.length + 1}>
      <div role="row" class="headings">
        <Heading column="change" sort={sort} class="what">
          Error{orderOf(sort).column === "change" && ", by urgency"}
        </Heading>
        <div role="columnheader" class="trend">
          Trend
        </div>
        <Heading column="count" sort={sort} class="number">
          Records
        </Heading>
        <Heading column="first" sort={sort} class="time">
          First in range
        </Heading>
        <Heading column="last" sort={sort} class="time">
          Last in range
        </Heading>
      </div>
      <div
        role="rowgroup"
        ref={list}
        style={{ height: `${rows.length * ROW_HEIGHT}px` }}
        onKeyDown={onKeyDown}
        onFocusIn={onFocusIn}
      >
        {shown.map((index) => {
          const row = rows[index];
          return (
            row && (
              <Row
                key={row.id}
                category={row}
                index={index}
                total={total}
                colour={colours.get(row.id)}
              />
            )
          );
        })}
      </div>
    </div>
  );
}
