import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { exported, folder, screens, visit } from "./harness.js";

const markup = "</script><!-- <img src=x onerror=alert(1)> &amp; $& {}";
const inn = exported(
  folder({
    "fabula.json": JSON.stringify({ title: markup }),
    "inn.adv": `
verbs Talk, Ring, Give, Jump
item coin "a coin"
room inn "${markup}" { player guest character host object bell "${markup}" object constructor }
script greet on Talk host {
  host: "One."
  host: "Two."
  Choose { option "${markup}" do host: "${markup}" option "Nothing." do log("Silence.") }
}
script muse on Talk guest { guest: "Hm." guest: "Well." }
script ring on Ring bell { inventoryAdd(coin) log("Dong.") }
script pay on Give coin host { log("Paid.") }
script jump on Jump { log("Hop.") }
script ringOut on Ring { log("Hello?") }
script poke on click constructor { log("Poked.") }
script clock on timer 5000 { log("Tick.") }`,
  }),
);

for (const [size, screen] of Object.entries(screens)) {
  test(`an author's text stays text, in an accessible page on a ${size}`, async (t) => {
    const player = await visit(t, inn, screen);
    await player.page.getByRole("heading", { name: markup }).waitFor();
    await player.beginQuickly();
    await player.press("Ring", markup);
    await player.audit();
    await player.say("Talk", "host");
    await player.audit();
    await player.hit(player.options().filter({ hasText: markup }));
    assert.ok((await player.story()).includes(`Host ${markup}`));
    assert.equal(await player.page.locator("img").count(), 0);
    assert.equal(await player.page.title(), markup);
  });
}

test("a sentence is held back until the game isn't busy", async (t) => {
  const player = await visit(t, inn);
  await player.press("Begin");
  await player.say("Talk", "guest");
  await player.say("Ring", "bell");
  await player.wait(2000);
  assert.equal((await player.story()).at(-1), "Guest Well.");
  await player.wait(600);
  await player.read("Dong.");
  await player.press("Menu");
  const report = readFileSync(await player.download("Report a problem"), "utf8");
  assert.match(report, /^do Talk guest &\nwait 5000ms\ndo Ring bell &$/m);
});

test("a button fires nothing during a cutscene", async (t) => {
  const yard = folder({
    "fabula.json": JSON.stringify({ art: { buttons: [{ text: "Whistle", fire: "Whistle" }] } }),
    "yard.adv": `
verbs Stroll
var strolling = false
room yard { player guest }
script stroll on Stroll { Cutscene { strolling = true walkToPos(guest, 9000, 0) strolling = false log("There.") } }
script whistle on event "Whistle" { if (strolling) log("Too soon.") else log("Tweet.") }`,
  });
  const player = await visit(t, exported(yard));
  await player.choose("While I think", "Time stands still");
  await player.press("Begin", "Stroll", "Whistle");
  await player.read("There.");
  await player.press("Whistle");
  await player.read("Tweet.");
  assert.ok(!(await player.story()).includes("Too soon."));
});

test("lines go by the text speed, can be skipped, and survive a reload", async (t) => {
  const player = await visit(t, inn);
  const latest = async () => (await player.story()).at(-1);
  await player.choose("Text speed", "Fast");
  await player.press("Begin");
  await player.say("Talk", "host");
  await player.wait(1200);
  assert.equal(await latest(), "Host One.");
  await player.wait(400);
  assert.equal(await latest(), "Host Two.");

  await player.choose("Text speed", "Wait for me");
  await player.page.reload();
  await player.press("Continue");
  await player.wait(5000);
  assert.equal(await player.options().count(), 0);
  await player.press("Next");
  assert.equal(await player.options().count(), 2);
});

test("time can stand still while the player thinks", async (t) => {
  const player = await visit(t, inn);
  await player.choose("While I think", "Time stands still");
  await player.press("Begin");
  await player.wait(6000);
  assert.ok(!(await player.story()).includes("Tick."));
  await player.press("Wait");
  await player.read("Tick.");
});

test("a thing may come before its verb, and either may stand alone", async (t) => {
  const player = await visit(t, inn);
  await player.press("Begin", markup, "Ring", "a coin", "Give", "host", "Jump", "constructor");
  assert.deepEqual((await player.story()).slice(-5), ["Give a coin to host", "Paid.", "Jump", "Hop.", "Poked."]);
  await player.press("Cancel", "Ring", "Do it");
  await player.read("Hello?");
});

test("the keyboard alone plays", async (t) => {
  const player = await visit(t, inn);
  const type = async (...keys: string[]) => {
    for (const key of keys) await player.page.keyboard.press(key);
  };
  await player.button("Begin").waitFor();
  await type("Enter", "1", ...Array<string>(3).fill("Shift+Tab"), "Shift+Tab", "Enter", ".", ".");
  assert.equal(await player.options().count(), 2);
  await type("2");
  assert.equal((await player.story()).at(-1), "Silence.");
  await type("Control+z");
  assert.equal(await player.options().count(), 2);
});
