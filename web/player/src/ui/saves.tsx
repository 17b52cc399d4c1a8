import { useRef, useState } from "preact/hooks";

import { fromBase64 } from "../game/bundle.js";
import { type Snapshot, snapshotOf } from "../game/play.js";
import { messageOf, type Session } from "../game/session.js";
import { slots } from "../game/shelf.js";
import { download, fileName } from "./download.js";

export function Saves({ session, load }: { session: Session; load: (snapshot: Snapshot) => void }) {
  const { game, shelf, wording } = session;
  const { say } = wording;
  const chooser = useRef<HTMLInputElement>(null);
  /** The save that the next press of its button destroys. */
  const [doomed, doom] = useState<string | null>(null);
  const exportSave = (snapshot: Snapshot | undefined) => {
    if (snapshot) download(fileName(game, "save"), fromBase64(snapshot.save));
  };
  const importSave = async (input: HTMLInputElement) => {
    const file = input.files?.[0];
    try {
      if (file) load(snapshotOf(new Uint8Array(await file.arrayBuffer()), game));
    } catch (error) {
      session.tell({ text: "That file can't be read.", detail: messageOf(error) });
    }
    input.value = "";
  };

  const row = (name: string, label: string, writable: boolean) => {
    const saved = shelf.read(name);
    const time = saved && new Date(saved.time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const action = (text: string, run: () => void) => (
      <button aria-label={`${say(text)}: ${label}`} onClick={run}>
        {say(text)}
      </button>
    );
    const destroying = (text: string, run: () => void) =>
      action(doomed === name ? "Sure?" : text, () => {
        doom(doomed === name ? null : name);
        if (doomed === name) run();
      });
    return (
      <li key={name}>
        <span>
          {saved?.place ? `${label}: ${saved.place}` : label}
          <small>{time ?? say("Empty")}</small>
        </span>
        {saved && action("Load", () => load(saved.snapshot))}
        {writable && (saved ? destroying : action)(saved ? "Replace" : "Save", () => session.save(name))}
        {!writable && action("Export", () => exportSave(saved?.snapshot))}
        {!writable && destroying("Delete", () => session.discard(name))}
      </li>
    );
  };

  return (
    <>
      <ul class="slots">
        {slots.map((name, at) => row(name, say("Slot {}", at + 1), true))}
        {shelf.kept.map((name) => row(name, say("Kept"), false))}
      </ul>
      <button onClick={() => exportSave(session.latest)}>{say("Export a save")}</button>
      <button onClick={() => chooser.current?.click()}>{say("Import a save")}</button>
      <input ref={chooser} type="file" hidden onChange={(event) => void importSave(event.currentTarget)} />
    </>
  );
}
