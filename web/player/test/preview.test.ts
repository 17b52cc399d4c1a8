import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";

import { folder, program, visit } from "./harness.js";

test("a preview carries the game over each edit, and shows what is wrong with one", async (t) => {
  const script = (variable: string, words: string) =>
    `verbs Ring var ${variable} = 0 room hall { player pip object bell }
     script ring on Ring bell { ${variable} += 1 log("${words} " + ${variable}) }`;
  const game = folder({ "hall.adv": "room hall {" });
  const edit = (text: string) => writeFileSync(join(game, "hall.adv"), text);
  const server = spawn(program, ["preview", game, "--port", "0"], { stdio: ["ignore", "pipe", "ignore"] });
  t.after(() => server.kill());
  const [line] = (await once(createInterface(server.stdout), "line")) as [string];
  const player = await visit(t, /http:\S+/.exec(line)?.[0] ?? assert.fail(line), { realTime: true });
  const alert = player.page.getByRole("alert");
  await alert.getByText("hall.adv:1:").waitFor();

  edit(script("rings", "Ding"));
  await player.say("Ring", "bell");
  edit(script("rings", "Ding") + " oops(");
  await alert.getByText("hall.adv:2:").waitFor();
  await player.say("Ring", "bell");
  await player.read("Ding 2");

  edit(script("rings", "Dong"));
  await alert.waitFor({ state: "detached" });
  await player.say("Ring", "bell");
  await player.read("Dong 3");

  edit(script("peals", "Clang"));
  await player.press("Load what fits");
  await player.say("Ring", "bell");
  await player.read("Clang 1");
});
