import { useLayoutEffect, useRef } from "preact/hooks";

import type { Session } from "../game/session.js";
import { Still } from "./picture.js";

/** Besides naming the game, it gets the click without which a browser plays no sound. */
export function Title({ session, begin, openMenu }: { session: Session; begin: () => void; openMenu: () => void }) {
  const { game, underWay } = session;
  const { say } = session.wording;
  const first = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => first.current?.focus(), []);
  const beginAnew = () => {
    session.restart();
    begin();
  };
  return (
    <main class="title">
      <Still game={game} name={game.art.cover} class="cover" />
      <h1>{game.title}</h1>
      <p class="ornament" aria-hidden="true" />
      <button ref={first} class="primary" onClick={begin}>
        {say(underWay ? "Continue" : "Begin")}
      </button>
      {underWay && <button onClick={beginAnew}>{say("New game")}</button>}
      <button class="quiet" onClick={openMenu}>
        {say("Saves and settings")}
      </button>
    </main>
  );
}
