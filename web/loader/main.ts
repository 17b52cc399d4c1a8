// The page's script: the player, compressed, and what unpacks it. That saves 44 kB of each page.

import packed from "player.js.gz";

import { fromBase64, gunzip } from "../player/src/game/bundle.js";

async function run(): Promise<void> {
  const script = document.createElement("script");
  script.textContent = new TextDecoder().decode(await gunzip(fromBase64(packed)));
  document.head.append(script);
}

run().catch((error: unknown) => {
  document.body.textContent = `The game can't start in this browser: ${String(error)}`;
});
