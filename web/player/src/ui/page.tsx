import { type ComponentChild, render } from "preact";

import type { Session } from "../game/session.js";
import { App } from "./app.js";
import dialogs from "./styles/dialogs.css";
import layout from "./styles/layout.css";
import stage from "./styles/stage.css";
import theme from "./styles/theme.css";

let root: HTMLElement | undefined;

function show(page: ComponentChild): void {
  root ??= document.body.appendChild(document.createElement("div"));
  render(
    <>
      <style>{theme + layout + stage + dialogs}</style>
      {page}
    </>,
    root,
  );
}

export function showApp(session: Session, titled: boolean): void {
  show(<App session={session} titled={titled} />);
}

/** For when there is no game to show. */
export function showTrouble(heading: string, detail: string): void {
  show(
    <main class="title">
      <h1>{heading}</h1>
      <pre role="alert">{detail}</pre>
    </main>,
  );
}
