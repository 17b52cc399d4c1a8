"use strict";

// Part of server.test.js: renaming, judged by the compiler and by saves.

const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const { test } = require("node:test");
const { fabula } = require("../scratch.js");
const { Writer } = require("../writer.js");
const inn = require("./inn.js");

const workspaceEdit = { documentChanges: true, resourceOperations: ["create"], changeAnnotationSupport: {} };

/** @param {Writer} writer @param {string} input @param {string[]} words */
function run(writer, input, ...words) {
  const { status, stdout, stderr } = spawnSync(fabula, words, { cwd: writer.folder, input, encoding: "utf8" });
  assert.equal(status, 0, `${words}: ${stdout}${stderr}`);
  return stdout;
}

/** Where each is renamed, and how often it is written. @type {[keyof typeof inn, string, number][]} */
const names = [
  ["inn.adv", "var ‸coins", 7],
  ["inn.adv", 'event "‸Rung"', 8],
  ["inn.adv", 'waitEvent("‸Quiet")', 2],
  ["inn.adv", "item ‸key", 6],
  ["inn.adv", "on ‸Ring", 3],
  ["inn.adv", "room ‸yard", 3],
  ["inn.adv", "script ‸echo", 1],
  ["inn.adv", "-= ‸tip", 2],
  ["till.carl", "function ‸price", 3],
  ["staff.scriptarin", "inherited ‸Carry", 4],
  ["staff.scriptarin", "var ‸Trips", 3],
  ["staff.scriptarin", "goto ‸Rounds", 3],
  ["staff.scriptarin", "var ‸Case1", 3],
  ["staff.scriptarin", "Case1.‸Weight", 2],
  ["staff.scriptarin", ":= ‸Cross", 2],
  ["tests/night.play", "expect ‸Porter", 4],
  ["cellar.rea", "WHEN ‸Ale", 4],
  ["cellar.rea", "‸stout", 2],
];

test("each name is renamed in every language, and a save from before goes on as it would have", async (context) => {
  const writer = await Writer.open(context, inn);
  run(writer, "Ring bell &\nTake key &\nsave .before\n", "run", ".");
  const goOn = () => run(writer, "wait 61s\n", "run", ".", "--load", ".before", "--quiet").replace("Name14", "Cross");
  const before = goOn();
  for (const [at, [name, piece, count]] of names.entries()) {
    const edit = await writer.askAt("rename", name, piece, { newName: `Name${at}` });
    const edits = Object.values(edit.changes).flat();
    assert.equal(edits.filter(({ newText }) => newText === `Name${at}`).length, count, piece);
    await writer.apply(edit);
    assert.equal(goOn(), before, piece);
    for (const each of names) each[1] = each[1].replace(/Case1(?=\.)/, piece.includes("‸Case1") ? `Name${at}` : "$&");
  }
  run(writer, "", "test", ".");
  assert.match(writer.read("staff.scriptarin"), /event OnName1\(/);
});

test("namesakes in several rooms are renamed together, and saves follow", async (context) => {
  const writer = await Writer.open(context, {
    "fabula.json": "{}",
    "a.adv": `verbs Go, Open
exits Go
room hall { player ida object door exit out to yard }
room yard { object door exit out to hall }
script open on Open door { hide(noun1) }
script rattle on Go yard.door { log(visible(hall.door)) }
`,
    "a.play": "Open door\nGo out\nGo yard.door\nexpect not visible(hall.door)\n",
  });
  run(writer, "Open door\nsave .before\n", "run", ".");
  await writer.apply(await writer.askAt("rename", "a.adv", "to ‸hall", { newName: "porch" }));
  await writer.apply(await writer.askAt("rename", "a.adv", "Open ‸door", { newName: "gate" }));
  await writer.apply(await writer.askAt("rename", "a.adv", "exit ‸out", { newName: "way" }));
  await writer.apply(await writer.askAt("rename", "a.adv", "exits ‸Go", { newName: "Walk" }));
  run(writer, "", "test", ".");
  assert.equal(run(writer, "Walk way\nWalk gate\n", "run", ".", "--load", ".before", "--quiet"), "false\n");
});

test("a game without a manifest is offered one", async (context) => {
  const game = { "a.adv": "var coins = 1\nlog(coins)\n" };
  const writer = await Writer.open(context, game, { capabilities: { workspace: { workspaceEdit } } });
  const edit = await writer.askAt("rename", "a.adv", "(‸coins", { newName: "gold" });
  assert.equal(edit.changeAnnotations.saves.needsConfirmation, true);
  await writer.apply(edit);
  assert.deepEqual(JSON.parse(writer.read("fabula.json")), { renames: { coins: "gold" } });

  const plain = await Writer.open(context, game);
  await plain.askAt("rename", "a.adv", "(‸coins", { newName: "gold" });
  assert.match(plain.notices[0], /"renames": \{"coins": "gold"\}/);
});

test("a rename that would change the meaning is refused", async (context) => {
  const writer = await Writer.open(context, { ...inn, "more.carl": "action start { }\n" });
  /** @param {string} name @param {string} piece @param {string} newName @param {RegExp} why */
  const refused = (name, piece, newName, why) => assert.rejects(writer.askAt("rename", name, piece, { newName }), why);
  await refused("inn.adv", "room ‸yard", "hall", /would be an error/);
  await refused("inn.adv", "var ‸coins", "two words", /is no name/);
  await refused("inn.adv", "var ‸coins", "if", /would be an error/);
  await refused("staff.scriptarin", "What: Bag; ‸Floors", "Trips", /is taken/);
  await refused("inn.adv", '"‸Quiet"', "Rung", /is taken/);
  await refused("inn.adv", "‸hide(", "conceal", /no name of the game's own/);
  await refused("more.carl", "‸start", "begin", /every game begins/);
  assert.equal((await writer.askAt("prepareRename", "staff.scriptarin", "‸OnRung")).placeholder, "Rung");
});
