import {
  observeWindowOffset,
  observeWindowRect,
  Virtualizer,
  windowScroll,
} from "@tanstack/virtual-core";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** Says which rows of a long list, which scrolls with the window, need to be in the page. */
export function useWindowRows(count: number, rowHeight: number) {
  const list = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(0);
  const [, redraw] = useState({});
  const options = {
    count,
    estimateSize: () => rowHeight,
    overscan: 8,
    scrollMargin: top,
    initialOffset: () => scrollY,
    initialRect: { width: innerWidth, height: innerHeight },
    getScrollElement: () => window,
    observeElementRect: observeWindowRect,
    observeElementOffset: observeWindowOffset,
    scrollToFn: windowScroll,
    onChange: () => redraw({}),
  };
  const [rows] = useState(() => new Virtualizer<Window, Element>(options));
  rows.setOptions(options);
  useLayoutEffect(() => rows._didMount(), [rows]);
  // eslint-disable-next-line react-hooks/exhaustive-deps -- anything above the list may move it
  useLayoutEffect(() => {
    rows._willUpdate();
    setTop(Math.round((list.current?.getBoundingClientRect().top ?? 0) + scrollY));
  });
  return { list, indexes: rows.getVirtualItems().map((item) => item.index) };
}
