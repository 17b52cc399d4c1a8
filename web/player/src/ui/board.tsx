import { useRef } from "preact/hooks";

import type { Session } from "../game/session.js";
import { Dock } from "./dock.js";
import { useHand } from "./hand.js";
import { useKeyboard } from "./keyboard.js";
import { Captions, Stage } from "./stage.js";
import { Story } from "./story.js";
import { Surroundings } from "./surroundings.js";
import { TileMapView } from "./tile-map.js";
import { World } from "./world.js";

/** The game in play: what there is to see, the story so far, what is at hand, and the controls. */
export function Board({ session, openMenu }: { session: Session; openMenu: () => void }) {
  const { game, play, wording } = session;
  const { view } = play;
  const hand = useHand(session);
  const dock = useRef<HTMLElement>(null);
  useKeyboard(session, hand, dock);

  const staged = session.pictured() || view.scene !== null;
  // A story's maps and economy are its machinery, and aren't shown.
  const plain = !staged && view.room === null;
  const map = plain ? play.vm.map(view.entities.find(({ player }) => player)?.map ?? undefined) : null;
  const world = plain && !map && view.types.length > 0;
  const entities = plain ? view.entities.filter((entity) => !map || entity.map === map.name) : [];
  const pictured = staged || map !== null || world;
  const furnished = view.room !== null || entities.length > 0;

  return (
    <div class={`board ${pictured ? "pictured" : "written"} ${furnished ? "" : "bare"}`}>
      <header>
        <h1>{game.title}</h1>
        <button class="quiet" aria-disabled={!session.canUndo} onClick={() => session.undo()}>
          {wording.say("Undo")}
        </button>
        <button class="quiet" onClick={openMenu}>
          {wording.say("Menu")}
        </button>
      </header>
      <main>
        {pictured && (
          <div class="view">
            {staged && <Stage session={session} hand={hand} />}
            {map && <TileMapView map={map} entities={entities} hand={hand} />}
            {world && <World play={play} />}
          </div>
        )}
        <Story session={session} />
        {furnished && <Surroundings session={session} hand={hand} entities={entities} />}
        <section ref={dock} class="dock" tabIndex={-1} aria-label={wording.say("Your move")}>
          <Captions session={session} staged={staged} />
          <div class="unseen" role="status">
            {view.options.map((text, at) => `${at + 1}. ${text} `)}
          </div>
          <Dock session={session} hand={hand} />
        </section>
      </main>
    </div>
  );
}
