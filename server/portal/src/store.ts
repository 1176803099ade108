import { useLayoutEffect, useState } from "preact/hooks";

/** A value that the whole page shares. */
export class Store<T> {
  private readonly listeners = new Set<(value: T) => void>();

  constructor(private current: T) {}

  get value(): T {
    return this.current;
  }

  set value(value: T) {
    this.current = value;
    for (const listener of this.listeners) listener(value);
  }

  subscribe(listener: (value: T) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, setSeen] = useState(store.value);
  useLayoutEffect(() => store.subscribe(setSeen), [store]);
  return store.value;
}

/** Text that the browser remembers, unless its settings forbid that. */
export function remembered(area: "localStorage" | "sessionStorage", key: string): Store<string> {
  try {
    const storage = window[area];
    const store = new Store(storage.getItem(key) ?? "");
    store.subscribe((value) => storage.setItem(key, value));
    return store;
  } catch {
    return new Store("");
  }
}
