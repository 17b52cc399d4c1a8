import { fromBase64 } from "../game/bundle.js";
import { originFile, playFile } from "../game/journal.js";
import type { Session } from "../game/session.js";
import { Dialog } from "./dialog.js";
import { download, fileName } from "./download.js";

/** Offers the play file of the whole game so far. */
export function Report({ session }: { session: Session }) {
  const { game, play } = session;
  const { say } = session.wording;
  const { origin } = play.journal;
  const name = fileName(game, "play");
  const remarks = [game.title, `Replay it with: fabula debug GAME --input ${name}`, play.failure].filter(Boolean);
  return (
    <>
      <p class="hint">
        {say("A report is a file of all your moves. Send it to the game's author, who can replay it.")}
      </p>
      <div class="row">
        <button
          class={play.failure === null ? "" : "primary"}
          autofocus={play.failure !== null}
          onClick={() => download(name, playFile(play.journal, remarks.join("\n")))}
        >
          {say("Report a problem")}
        </button>
        {"save" in origin && (
          <button onClick={() => download(originFile, fromBase64(origin.save))}>
            {say("Get the save that goes with it")}
          </button>
        )}
      </div>
    </>
  );
}

export function Failure({ session, openMenu }: { session: Session; openMenu: () => void }) {
  const { say } = session.wording;
  return (
    <Dialog heading={say("The game has run into a problem")}>
      <pre tabIndex={0}>{session.play.failure}</pre>
      <Report session={session} />
      <hr />
      <div class="row">
        {session.canUndo && <button onClick={() => session.undo()}>{say("Undo")}</button>}
        <button onClick={openMenu}>{say("Saves and settings")}</button>
        <button onClick={() => session.restart()}>{say("New game")}</button>
      </div>
    </Dialog>
  );
}
