import assert from "node:assert/strict";
import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

import { exported, fabula, type Player, screens, visit } from "./harness.js";
import { commandsOf, perform } from "./walkthrough.js";

/** The seed of `fabula run`, which walkthroughs count on. */
const prepare = () => (Math.random = () => 0);

function walkthroughsOf(game: string): string[] {
  const files = readdirSync(game).filter((name) => name.endsWith(".play"));
  return files.map((name) => `${game}/${name}`).filter((file) => /^expect ending/m.test(readFileSync(file, "utf8")));
}

/** The page's report, replayed natively, says all that the walkthrough says and reaches its endings. */
async function assertReplays(player: Player, game: string, walkthrough: string): Promise<void> {
  await player.press("Menu");
  const report = await player.download("Report a problem");
  appendFileSync(
    report,
    readFileSync(walkthrough, "utf8")
      .match(/^expect ending.*\n/gm)
      ?.join("") ?? "",
  );
  const told = (file: string) =>
    fabula(["run", game, "--input", file, "--trace", "json"]).match(/"effect":"(sayLine|log|print|ending)".*/g);
  assert.deepEqual(told(report), told(walkthrough));
}

for (const [index, [size, screen]] of Object.entries(screens).entries()) {
  for (const game of ["samples/dead-letter", "samples/last-train"]) {
    test(`${game} is clicked to an ending on a ${size}, with a reload in mid-dialogue`, async (t) => {
      // Each size takes another ending.
      const walkthrough = walkthroughsOf(game).at(-index) ?? assert.fail("no walkthrough");
      const player = await visit(t, exported(game), { ...screen, prepare });
      await player.beginQuickly();
      let reloaded = false;
      for (const command of commandsOf(walkthrough)) {
        if (command[0] === "answer" && !reloaded) {
          const shown = async () => [await player.options().allTextContents(), await player.story()];
          const before = await shown();
          await player.page.reload();
          await player.press("Continue");
          assert.deepEqual(await shown(), before);
          reloaded = true;
        }
        await perform(player, command);
      }
      assert.ok(reloaded);
      await player.button("Play again").waitFor();
      await assertReplays(player, game, walkthrough);
    });
  }

  test(`the ghost is beaten at noughts and crosses on a ${size}`, async (t) => {
    const [game, walkthrough] = ["samples/noughts", "samples/noughts/walkthrough.play"];
    const player = await visit(t, exported(game), screen);
    await player.press("Begin");
    for (const command of commandsOf(walkthrough)) await perform(player, command);
    await player.page.locator(".stage").getByText("Beaten!").waitFor();
    await player.button("cell6: X").locator("img").waitFor();
    await assertReplays(player, game, walkthrough);
    await player.press("Close", "Again");
    await player.button("cell6: blank").waitFor();
    await player.audit();
    await player.page.keyboard.press("q");
    await player.button("Play again").waitFor();
  });
}

test("the village is played on its map", async (t) => {
  const player = await visit(t, exported("samples/village"), { prepare });
  await player.press("Begin", "Talk to", /^Maud/);
  await player.wait(5000);
  await player.read("Rats in the barn.");
  await player.press("Use");
  await player.page.getByLabel("Use").fill("plum cordial");
  await player.press("OK");
  const map = player.page.locator("[data-map=Thornwick]");
  const { width, height } = (await map.boundingBox()) ?? assert.fail("no map");
  await player.hit(map, { x: (30.5 / 32) * width, y: (12.5 / 14) * height });
  await player.wait(15_000);
  await player.page.locator("[data-map=caves]").waitFor();

  await player.press("Menu");
  const replay = fabula(["run", "samples/village", "--quiet", "--input", await player.download("Report a problem")]);
  const told = (await player.story()).filter((text) => !/^(Talk to|Use|Go) /.test(text));
  assert.deepEqual(replay.trimEnd().split("\n"), told);
});

test("an REA world is shown as it changes", async (t) => {
  const player = await visit(t, exported("samples/two-suns"));
  await player.press("Begin");
  await player.page.getByText("Fleet (0)").waitFor();
  await player.wait(6200);
  await player.page.getByText("Fleet (2)").waitFor();
  assert.equal(await player.page.locator(".world circle").count(), 5);
});

test("an entity that asks gets a number", async (t) => {
  const player = await visit(t, exported("samples/tea-room"));
  await player.press("Begin");
  await player.page.getByLabel("Your answer").fill("3");
  await player.press("OK");
  await player.wait(10_000);
  await player.read("second pot");
});
