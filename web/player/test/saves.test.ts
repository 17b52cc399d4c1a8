import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { exported, fabula, folder, type Player, visit } from "./harness.js";

const toll = `
verbs Pay, Count, Throw
var coins = 0
room gate { player pip character sal }
script pay on Pay sal { coins += 1 sal: "That makes " + coins + "." }
script count on Count sal { log("Coins: " + coins) }
script throw on Throw sal { log("You throw " + random(1000000000)) }
`;
const edition = (script: string) => folder({ "toll.adv": script, "fabula.json": '{"id": "toll"}' });
const game = edition(toll);
const url = exported(game);

async function assertCoins(player: Player, coins: number): Promise<void> {
  await player.say("Count", "sal");
  assert.equal((await player.story()).at(-1), `Coins: ${coins}`);
}

test("undo and slots go back, and the report follows them", async (t) => {
  const player = await visit(t, url);
  await player.beginQuickly();
  await player.say("Throw", "sal");
  await player.press("Menu", "Save: Slot 2", "Close");
  await player.say("Pay", "sal");
  await player.press("Menu", "Replace: Slot 2", "Sure?: Slot 2", "Close");
  await player.say("Pay", "sal");
  await player.say("Pay", "sal");
  await player.press("Undo");
  await assertCoins(player, 2);
  await player.page.reload();
  await player.press("New game");
  await assertCoins(player, 0);
  await player.press("Menu", "Load: Slot 2");
  await assertCoins(player, 1);

  await player.press("Menu");
  const replay = fabula(["debug", game, "--quiet", "--input", await player.download("Report a problem")], {
    input: "continue\n",
  });
  const thrown = (await player.story()).find((text) => text.startsWith("You throw")) ?? assert.fail("no throw");
  assert.deepEqual(replay.match(/(You throw|That makes|Coins:) .*/g), [thrown, "That makes 1.", "Coins: 1"]);
  await player.audit();
});

test("saves pass between the page and the terminal, and a damaged one is refused", async (t) => {
  const player = await visit(t, url);
  await player.beginQuickly();
  await player.say("Pay", "sal");
  await player.press("Menu");
  const save = await player.download("Export a save");
  assert.match(fabula(["run", game, "--load", save], { input: `Pay sal\nsave "${save}"\n` }), /That makes 2/);

  const damaged = join(folder({ "cut.save": readFileSync(save).subarray(0, 60) }), "cut.save");
  await player.page.locator("input[type=file]").setInputFiles(damaged);
  await player.page.getByRole("alert").getByText("can't be loaded").waitFor();
  await player.page.locator("input[type=file]").setInputFiles(save);
  await assertCoins(player, 2);

  await player.press("Menu");
  const report = await player.download("Report a problem");
  await player.download("Get the save that goes with it", dirname(report));
  assert.equal(fabula(["run", game, "--quiet", "--input", report], { cwd: dirname(report) }), "Coins: 2\n");
});

test("a new export finds the saves, and keeps one that doesn't fit", async (t) => {
  const player = await visit(t, url);
  await player.beginQuickly();
  await player.say("Pay", "sal");
  await player.page.goto(exported(edition(`var tip = 1 ${toll.replace("That makes", "Now it is")}`)));
  await player.press("Continue");
  await player.say("Pay", "sal");
  await player.read("Now it is 2.");

  await player.page.goto(exported(edition(toll.replaceAll("coins", "gold"))));
  assert.match((await player.page.getByRole("alert").textContent()) ?? "", /doesn't fit this version.*coins/s);
  await player.press("Begin");
  await assertCoins(player, 0);

  await player.page.goto(exported(edition(`var tip = 1 var gold = 0 ${toll}`)));
  await player.press("Saves and settings", "Load: Kept");
  await assertCoins(player, 2);
});

const storages = {
  blocked: () =>
    Object.defineProperty(window, "localStorage", {
      get: () => {
        throw new DOMException("denied", "SecurityError");
      },
    }),
  full: () => {
    for (let size = 1 << 23; size >= 1; size /= 2) {
      try {
        localStorage.setItem(String(size), "x".repeat(size));
      } catch {
        // A smaller piece may still fit.
      }
    }
  },
};
for (const [trouble, prepare] of Object.entries(storages)) {
  test(`the game is kept when storage is ${trouble}`, async (t) => {
    const player = await visit(t, url, { prepare });
    await player.beginQuickly();
    await player.say("Pay", "sal");
    await player.page.getByRole("alert").getByText("full or blocked").waitFor();
    await player.press("Dismiss", "Menu", "Save: Slot 1", "Close");
    await player.say("Pay", "sal");
    await player.press("Menu", "Load: Slot 1");
    await assertCoins(player, 1);
  });
}

test("a runtime error offers a report that runs into it again, and can be undone", async (t) => {
  const faulty = edition(`${toll} never overpaid when coins > 1`);
  const player = await visit(t, exported(faulty));
  await player.beginQuickly();
  await player.say("Pay", "sal");
  await player.say("Pay", "sal");
  await player.page.getByRole("dialog").getByText("overpaid").waitFor();
  const report = await player.download("Report a problem");
  assert.match(fabula(["debug", faulty, "--input", report], { input: "continue\n" }), /overpaid/);
  await player.hit(player.page.getByRole("dialog").getByRole("button", { name: "Undo" }));
  await assertCoins(player, 1);
});

test("a damaged page says so", async (t) => {
  const page = join(folder(), "damaged.html");
  writeFileSync(page, readFileSync(new URL(url), "utf8").replace(/("module": ?")..../, "$1AAAA"));
  const player = await visit(t, `file://${page}`);
  await player.page.getByRole("heading", { name: "can't start" }).waitFor();
});
