import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import { IconButton } from "./icon";

export function Dialog(props: { title: string; onClose: () => void; children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const close = () => dialog.current?.close();
  return (
    <dialog
      ref={dialog}
      aria-label={props.title}
      onClose={props.onClose}
      onMouseDown={(event) => event.target === dialog.current && close()}
    >
      <div class="stack">
        <div class="row">
          <h2 class="grow">{props.title}</h2>
          <IconButton icon="close" label="Close" onClick={close} />
        </div>
        {props.children}
      </div>
    </dialog>
  );
}
