// Loads what a page shows, and keeps it fresh.
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

import { Store, useStore } from "../store";
import { ApiError, Code } from "./client";
import { token } from "./token";

const REFRESH_MS = 5000;
// An open tab spends at most this share of its time waiting on the server.
const BUSY_SHARE = 0.05;

const revision = new Store(0);

/** Loads everything on the page again. */
export function refresh(): void {
  revision.value++;
}

interface Answer<T> {
  key: string;
  data?: T;
  error?: ApiError;
}

export interface Query<T> {
  data?: T;
  error?: ApiError;
  /** `data` answers an earlier question, and the present one is on its way. */
  stale: boolean;
}

type Loader<Q, T> = (question: Q, signal: AbortSignal) => Promise<T>;

// Each loader's last answer, so that going back shows a page at once.
let lastAnswers = new WeakMap<object, Answer<unknown>>();
token.subscribe(() => (lastAnswers = new WeakMap()));

/** `load` must be the same function on every render, and `question` plain JSON. */
export function useQuery<Q, T>(load: Loader<Q, T>, question: Q, live: boolean): Query<T> {
  const key = JSON.stringify(question);
  const [answer, setAnswer] = useState<Answer<T>>(() => {
    const last = lastAnswers.get(load) as Answer<T> | undefined;
    return last?.key === key ? last : { key: "" };
  });
  const isLive = useRef(live);
  useEffect(() => {
    isLive.current = live;
  }, [live]);
  const asked = useStore(revision);

  useLayoutEffect(() => {
    const abort = new AbortController();
    let timer = 0;
    const run = async () => {
      const began = performance.now();
      let error: ApiError | undefined;
      try {
        const data = await load(JSON.parse(key) as Q, abort.signal);
        if (abort.signal.aborted) return;
        lastAnswers.set(load, { key, data });
        setAnswer({ key, data });
      } catch (cause) {
        if (abort.signal.aborted) return;
        error = ApiError.from(cause);
        setAnswer((old) => ({ key, error, data: old.key === key ? old.data : undefined }));
      }
      if (error?.code === Code.unauthenticated) return;
      const whenWanted = () => {
        const wanted = isLive.current || error?.code === Code.unavailable;
        if (wanted && !document.hidden) void run();
        else timer = window.setTimeout(whenWanted, 500);
      };
      const spent = error ? 0 : performance.now() - began;
      timer = window.setTimeout(whenWanted, Math.max(REFRESH_MS, spent / BUSY_SHARE));
    };
    void run();
    return () => {
      abort.abort();
      clearTimeout(timer);
    };
  }, [load, key, asked]);

  const stale = answer.key !== key;
  return { data: answer.data, error: stale ? undefined : answer.error, stale };
}
