import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

interface Props {
  heading: string;
  /** Without it, only the dialog's own buttons lead out. */
  close?: { text: string; run: () => void };
  children: ComponentChildren;
}

export function Dialog({ heading, close, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={heading} onClose={close?.run ?? (() => dialog.current?.showModal())}>
      <header>
        <h2>{heading}</h2>
        {close && <button onClick={() => dialog.current?.close()}>{close.text}</button>}
      </header>
      {children}
    </dialog>
  );
}
