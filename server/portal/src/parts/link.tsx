import type { HTMLAttributes } from "preact";

import { go, hrefOf, type View } from "../view";

type Props = { to: Partial<View> } & Omit<HTMLAttributes<HTMLAnchorElement>, "role">;

/** A real link to another view, which a plain click follows without loading the page again. */
export function Link({ to, ...attributes }: Props) {
  const follow = (event: MouseEvent) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(to);
  };
  return <a href={hrefOf(to)} onClick={follow} {...attributes} />;
}
