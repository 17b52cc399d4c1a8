import { Runtime } from "@fabula/runtime";

import { type Bundle, type Errors, fromBase91, gunzip, openGame } from "./game/bundle.js";
import { messageOf, Session } from "./game/session.js";
import { showApp, showTrouble } from "./ui/page.js";

type PageData = (Bundle | Errors) & { wasm: string; preview?: string };

/** A tab that comes back from sleep doesn't make up for lost time. */
const longestFrame = 250;
/** While nothing moves, a slower clock spares the battery. */
const idleFrame = 100;

function keepTime(session: Session): void {
  let last = performance.now();
  const frame = () => {
    requestAnimationFrame(frame);
    const now = performance.now();
    const { due, things, entities } = session.play.view;
    if (now - last < idleFrame && due === null && entities.length === 0 && !things.some((one) => one.walking)) return;
    session.tick(Math.min(now - last, longestFrame));
    last = now;
  };
  requestAnimationFrame(frame);
}

async function boot(): Promise<void> {
  const data = JSON.parse(document.getElementById("fabula-game")?.textContent ?? "") as PageData;
  const runtime = await Runtime.load(await gunzip(fromBase91(data.wasm)));
  let session: Session | undefined;

  const take = async (edition: Bundle | Errors) => {
    if ("errors" in edition) {
      if (session)
        session.tell({ text: "The game doesn't compile, and goes on with its old code.", detail: edition.errors });
      else showTrouble("The game doesn't compile", edition.errors);
    } else if (session) {
      session.update(await openGame(runtime, edition));
    } else {
      const begun = (session = new Session(await openGame(runtime, edition)));
      addEventListener("error", (event) => {
        if (event.error) begun.fail(event.error);
      });
      addEventListener("pagehide", () => begun.autosave());
      showApp(begun, data.preview === undefined);
      keepTime(begun);
    }
  };

  await take(data);
  if (data.preview !== undefined) {
    // One at a time, so that an edition that is slow to unpack can't overtake a newer one.
    let taken = Promise.resolve();
    new EventSource(data.preview).onmessage = (event: MessageEvent<string>) => {
      taken = taken.then(() => take(JSON.parse(event.data) as Bundle | Errors)).catch(reportError);
    };
  }
}

boot().catch((error: unknown) => showTrouble("The game can't start in this browser", messageOf(error)));
