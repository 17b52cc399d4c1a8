import type { Session } from "../game/session.js";
import { Dialog } from "./dialog.js";
import { Notice } from "./notice.js";
import { Preferences } from "./preferences.js";
import { Report } from "./report.js";
import { Saves } from "./saves.js";

/** `loaded` is called when another game has taken the place of the running one. */
export function Menu({ session, close, loaded }: { session: Session; close: () => void; loaded: () => void }) {
  const { say } = session.wording;
  const replacing = (action: () => void) => {
    const { play } = session;
    action();
    if (session.play === play) return;
    loaded();
    close();
  };
  return (
    <Dialog heading={say("Saves and settings")} close={{ text: say("Close"), run: close }}>
      <Notice session={session} />
      <div class="columns">
        <section>
          <h3>{say("Saves")}</h3>
          <Saves session={session} load={(snapshot) => replacing(() => session.load(snapshot))} />
          <button onClick={() => replacing(() => session.restart())}>{say("New game")}</button>
        </section>
        <section>
          <h3>{say("Settings")}</h3>
          <Preferences session={session} />
          <h3>{say("Help")}</h3>
          <p class="hint">{say("Pick a verb and a thing, in either order.")}</p>
          <p class="hint keyboard">
            {say("Keys: 1 to 9 pick a verb or an answer, Space skips, Esc drops the sentence, Ctrl+Z undoes.")}
          </p>
          <Report session={session} />
        </section>
      </div>
    </Dialog>
  );
}
