import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { Icon } from "./icon";
import { useKeys } from "./keys";

interface Props {
  label: ComponentChildren;
  name: string;
  shortcut?: string;
  side?: "right";
  active?: boolean;
  children: (close: () => void) => ComponentChildren;
}

/** A button that drops a panel. The arrow keys walk its choices, and Escape closes it. */
export function Menu({ label, name, shortcut = "", side, active, children }: Props) {
  const [open, setOpen] = useState(false);
  const root = useRef<HTMLDivElement>(null);
  const stops = () => [
    ...(root.current?.querySelectorAll<HTMLElement>("[type=search], .choice") ?? []),
  ];
  const close = () => {
    setOpen(false);
    root.current?.querySelector("button")?.focus();
  };
  useKeys({ [shortcut]: () => setOpen(true) });
  useLayoutEffect(() => {
    if (!open) return;
    stops()[0]?.focus();
    const listening = new AbortController();
    const leave = (event: Event) => {
      if (!root.current?.contains(event.target as Node)) setOpen(false);
    };
    for (const type of ["pointerdown", "focusin"]) addEventListener(type, leave, listening);
    return () => listening.abort();
  }, [open]);

  const onKeyDown = (event: KeyboardEvent) => {
    const all = stops();
    const at = all.indexOf(event.target as HTMLElement);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (open && event.key === "Escape") close();
    else if (step && at >= 0) all.at((at + step) % all.length)?.focus();
    else return;
    event.preventDefault();
  };
  return (
    <div class="menu" ref={root} onKeyDown={onKeyDown}>
      <button
        class={active ? "active" : ""}
        title={name}
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        {label}
        <Icon name="down" />
      </button>
      {open && (
        <div class={`menu-panel ${side ?? ""}`} role="group" aria-label={name} tabIndex={-1}>
          {children(close)}
        </div>
      )}
    </div>
  );
}

export function Choice(props: {
  chosen?: boolean;
  onClick: () => void;
  children: ComponentChildren;
}) {
  return (
    <button type="button" class="choice" aria-pressed={props.chosen} onClick={props.onClick}>
      <span class="grow clip">{props.children}</span>
      {props.chosen && <Icon name="check" />}
    </button>
  );
}
