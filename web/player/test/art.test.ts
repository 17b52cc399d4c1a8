import assert from "node:assert/strict";
import { test } from "node:test";

import { exported, folder, type Player, screens, visit } from "./harness.js";

const picture = (width: number, height: number) =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}"/>`;

/** Clicks at a point of a room that is so many game pixels wide. */
async function clickAt(player: Player, roomWidth: number, x: number, y: number): Promise<void> {
  const ground = player.page.locator(".ground");
  await player.page.waitForFunction(() => [...document.images].every((image) => image.complete));
  const scale = ((await ground.boundingBox())?.width ?? 0) / roomWidth;
  await player.hit(ground, { x: x * scale, y: y * scale });
}

for (const [size, screen] of Object.entries(screens)) {
  test(`the cellar is escaped by pointing and clicking on a ${size}`, async (t) => {
    const player = await visit(t, exported("samples/cellar", size === "phone" ? "folder" : "file"), screen);
    const { page } = player;
    const spot = (name: string) => player.hit(page.locator(`[data-hotspot=${name}]`));
    const you = page.locator("[data-figure=you]");
    const height = async () => (await you.boundingBox())?.height ?? 0;
    const order = () =>
      page.locator(".figure, .cutout").evaluateAll((all) => all.map((one) => one.dataset.figure ?? "crate"));
    await player.press("Begin");

    await clickAt(player, 640, 60, 390);
    await player.wait(200);
    assert.equal(await you.getAttribute("data-picture"), "walkFront");
    await player.wait(600);
    assert.deepEqual(await order(), ["door", "barrel", "cat", "you", "crate"]);
    const near = await height();
    await clickAt(player, 640, 180, 205);
    await player.wait(1400);
    assert.deepEqual(await order(), ["you", "door", "barrel", "cat", "crate"]);
    assert.ok(Math.abs((await height()) / near - 0.8125 / 1.275) < 0.02);

    await player.press("Use");
    await spot("barrel");
    assert.equal(await page.locator(".sentence p").textContent(), "Use a barrel of herring on …");
    await spot("barrel");
    await player.wait(1000);
    assert.equal(await you.getAttribute("data-picture"), "talkSide");
    const speech = page.locator(".speech").getByText("One herring.");
    assert.equal(await speech.evaluate((line) => getComputedStyle(line).color), "rgb(255, 217, 138)");
    await player.press("Skip", "Use", "a pickled herring");
    await spot("cat");
    await player.wait(4000);
    await player.press("Take");
    await spot("key");
    await player.press("Skip", "Use", "the cellar key");
    await spot("door");
    await player.press("Skip");
    await player.button("Play again").waitFor();
    await player.audit();
  });
}

test("a wide room scrolls, pictures mirror, and a state has its own", async (t) => {
  const art = {
    size: [300, 200],
    rooms: { street: { background: "street.svg" } },
    things: { pip: { states: { stand: { Right: "pip.svg" }, asleep: "bed.svg" } }, kerb: { hotspot: false } },
  };
  const game = folder({
    "fabula.json": JSON.stringify({ art }),
    "street.svg": picture(900, 200),
    "pip.svg": picture(20, 40),
    "bed.svg": picture(40, 20),
    "street.adv": `verbs Sleep
      room street { player pip at (600, 150) speed 1000 object kerb object lamp at (700, 100) }
      script sleep on Sleep pip { setState(pip, "asleep") }`,
  });
  const player = await visit(t, exported(game));
  const pip = player.page.locator("[data-figure=pip]");
  await player.press("Begin");
  await pip.locator("img").waitFor();
  await clickAt(player, 900, 500, 150);
  await player.wait(400);
  await pip.locator(".mirrored").waitFor();
  const [stage, figure] = [await player.page.locator(".stage").boundingBox(), await pip.boundingBox()];
  assert.ok(stage && figure && Math.abs(stage.x + stage.width / 2 - figure.x - figure.width / 2) < 2);
  assert.deepEqual(await player.page.locator("[data-thing]").allTextContents(), ["lamp", "pip"]);
  await player.page.locator(".mark[data-figure=lamp]").waitFor();
  await player.say("Sleep", "pip");
  assert.equal(await pip.getAttribute("data-picture"), "bed.svg");
});

test("a production without art is played on cards", async (t) => {
  const sprites = {
    tree: { image: "laden", action: "shake", hotspots: { nest: { rect: [0, 0, 30, 30], action: "rob" } } },
  };
  const production = {
    images: ["laden", "bare"],
    overlays: { hud: { texts: { count: "None" } } },
    scenes: { yard: { keys: { left: "rob" }, sprites } },
  };
  const game = folder({
    "fabula.json": JSON.stringify({ production }),
    "yard.carl": `eggs : int
      action shake { setImage "tree" "bare"; }
      action rob { eggs = eggs + 1; showOverlay "hud"; setText "count" ("Eggs: " + eggs); }`,
  });
  const player = await visit(t, exported(game));
  await player.press("Begin", "tree: laden", "tree: bare", "nest");
  await player.page.keyboard.press("ArrowLeft");
  await player.page.getByText("Eggs: 2").waitFor();
});
