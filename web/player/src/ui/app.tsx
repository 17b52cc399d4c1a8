import type { ComponentChildren } from "preact";
import { useEffect, useErrorBoundary, useLayoutEffect, useReducer, useState } from "preact/hooks";

import type { Session } from "../game/session.js";
import { Board } from "./board.js";
import { Menu } from "./menu.js";
import { Notice } from "./notice.js";
import { Failure } from "./report.js";
import { Title } from "./title.js";

/** The whole page. `titled` says whether it opens at the title screen. */
export function App({ session, titled }: { session: Session; titled: boolean }) {
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const [atTitle, setAtTitle] = useState(titled);
  const [inMenu, setInMenu] = useState(false);
  const [hidden, setHidden] = useState(document.hidden);
  const { game, wording, play } = session;

  useLayoutEffect(() => {
    session.onChange = () => redraw(undefined);
    document.addEventListener("visibilitychange", () => setHidden(document.hidden));
  }, [session]);
  useLayoutEffect(() => session.pause(atTitle || inMenu || hidden), [session, atTitle, inMenu, hidden]);
  useEffect(() => {
    document.title = game.title;
    document.documentElement.lang = wording.language;
  }, [game, wording]);

  const openMenu = () => setInMenu(true);
  return (
    <div class="page">
      {!inMenu && <Notice session={session} />}
      <Guard session={session}>
        {atTitle ? (
          <Title session={session} begin={() => setAtTitle(false)} openMenu={openMenu} />
        ) : (
          <Board session={session} openMenu={openMenu} />
        )}
      </Guard>
      {inMenu && <Menu session={session} close={() => setInMenu(false)} loaded={() => setAtTitle(false)} />}
      {play.failure !== null && !inMenu && <Failure session={session} openMenu={openMenu} />}
    </div>
  );
}

/** Whatever can't be drawn gives way to the failure's dialog, until another play takes its place. */
function Guard({ session, children }: { session: Session; children: ComponentChildren }) {
  const [error, reset] = useErrorBoundary((thrown) => session.fail(thrown)) as [unknown, () => void];
  const { play } = session;
  useEffect(() => {
    if (error && play.failure === null) reset();
  }, [play]);
  return error ? null : <>{children}</>;
}
