import { useLayoutEffect } from "preact/hooks";

/** Shortcuts by KeyboardEvent.key. They rest while the user types, or a menu or dialog is open. */
export function useKeys(actions: Record<string, (() => void) | undefined>): void {
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const action = actions[event.key];
      // Some layouts type brackets with AltGr, which reports as Control and Alt together.
      const chord = event.metaKey || event.ctrlKey !== event.altKey;
      if (!action || chord || event.defaultPrevented) return;
      if ((event.target as Element).matches("input, textarea, select")) return;
      if (document.querySelector("dialog[open], .menu-panel")) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });
}
