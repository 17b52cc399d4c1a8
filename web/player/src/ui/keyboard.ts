import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import type { Session } from "../game/session.js";
import type { Hand } from "./hand.js";

const synonyms: Record<string, string> = { " ": "space", enter: "return", escape: "esc" };

/** The scene's name for a key, if it binds it. */
function bindingOf(keys: string[], { key }: KeyboardEvent): string | undefined {
  const lower = key.toLowerCase();
  const names = [lower, synonyms[lower], lower.replace(/^arrow/, "")];
  return keys.find((name) => name === key) ?? keys.find((name) => names.includes(name.toLowerCase()));
}

function actionOf(event: KeyboardEvent, session: Session, hand: Hand): (() => void) | undefined {
  const { view } = session.play;
  const { key, target } = event;
  const within = (selector: string) => target instanceof Element && target.closest(selector) !== null;
  if (event.altKey || within("dialog") || (within("input") && key !== "Escape")) return undefined;
  if (event.ctrlKey || event.metaKey) return key === "z" && session.canUndo ? () => session.undo() : undefined;
  if (within("button") && (key === " " || key === "Enter")) return undefined;

  const name = bindingOf(view.keys, event);
  if (name !== undefined) return () => session.give({ kind: "key", name });
  if (key === "Escape") return hand.drop;
  if (key === " " || key === ".") return view.due === null ? undefined : () => session.skip();
  if (key === "Enter") return hand.finish;
  if (!/^[1-9]$/.test(key) || event.repeat) return undefined;
  const number = Number(key);
  if (view.options.length > 0) return number <= view.options.length ? () => hand.answer(number) : undefined;
  const verb = view.verbs[number - 1];
  return verb === undefined ? undefined : () => hand.verb(verb);
}

/** Takes the game's keys, and brings a keyboard's focus to `home` when the control that had it is gone. */
export function useKeyboard(session: Session, hand: Hand, home: RefObject<HTMLElement | null>): void {
  const typing = useRef(true);
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      typing.current = true;
      const action = actionOf(event, session, hand);
      if (!action) return;
      event.preventDefault();
      action();
    };
    const onMouse = (event: MouseEvent) => {
      if (event.detail === 0) return; // A screen reader's, which needs its focus.
      typing.current = false;
      // A clicked button doesn't keep the focus, or Space would press it again.
      if (!(event.target instanceof Element) || !event.target.closest(".board button")) return;
      event.preventDefault();
      if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    };
    if (typing.current && document.activeElement === document.body) home.current?.focus({ preventScroll: true });
    addEventListener("keydown", onKey);
    addEventListener("mousedown", onMouse);
    return () => {
      removeEventListener("keydown", onKey);
      removeEventListener("mousedown", onMouse);
    };
  });
}
