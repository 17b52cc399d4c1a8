"use strict";

// Part of server.test.js: what is offered where.

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { Writer } = require("../writer.js");
const inn = require("./inn.js");

/**
 * What is typed at a file's end, what must be offered there, and what mustn't.
 * @type {[keyof typeof inn, string, string, string][]}
 */
const cases = [
  ["inn.adv", "‸", "script room verbs ending Seq", "Ring else hidden"],
  ["inn.adv", "script s on ‸", "Ring Take event timer enter", "bell coins script"],
  ["inn.adv", "script s on Ring ‸", "bell key if", "Take coins yard"],
  ["inn.adv", "script s on Ring bell, enter ‸", "hall yard", "bell Take"],
  ["inn.adv", 'script s on event "‸', "Rung Quiet", "bell"],
  ["inn.adv", "script ‸", "", "ring bell Seq room"],
  ["inn.adv", "room attic { object box ‸", "at hidden object", "coins script"],
  ["inn.adv", "script s { ‸", "sayLine Choose coins ida if run", "has yard Ring tip verbs"],
  ["inn.adv", "script s { invA‸", "inventoryAdd", "inventoryRemove"],
  ["inn.adv", "script s { hide(‸", "bell key noun1", "coins yard price"],
  ["inn.adv", "script s { setLocation(bell, ‸) }", "yard room", "bell coins"],
  ["inn.adv", "script s { setDirection(ida, ‸", "Front Left", "bell"],
  ["inn.adv", "script s { run(‸", "ring echo", "coins"],
  ["inn.adv", 'script s { fireEvent("R‸") }', "Rung", "R Ring"],
  ["inn.adv", 'script s { playSound("‸', "gong", "Rung"],
  ["inn.adv", "script s(n: int) { { var gone = 1 } var here = 2 log(‸) }", "n here coins price has", "gone tip Seq"],
  ["inn.adv", "script s { log(Porter.‸", "Trips Temper Carry state", "coins Rounds"],
  ["inn.adv", "script s { // hide(‸", "", "bell Seq"],
  ["inn.adv", 'script s { log("a‸', "", "bell all"],
  ["till.carl", "action a { n : ‸", "int point", "price integer"],
  ["till.carl", "action a { ‸", "price print coins while", "sayLine nights bell"],
  ["till.carl", "action a { print [‸", "price toString", "bell"],
  ["till.carl", 'action a { fireEvent "‸', "Rung Quiet", "gong"],
  ["staff.scriptarin", "‸", "class procedure state event", "Trips begin"],
  ["staff.scriptarin", "class Boy expands ‸", "Servant Porter", "Bag"],
  ["staff.scriptarin", "var Spare: array of ‸", "Bag Mood Porter integer", "Trips"],
  ["staff.scriptarin", "procedure P(B: Bag); begin ‸", "B Trips Carry Log wait if", "Case1 What Rounds"],
  ["staff.scriptarin", "procedure P; begin goto ‸", "Dozing Rounds none", "Trips"],
  ["staff.scriptarin", "procedure P; begin Log(self.Load[Trips].‸", "Weight Label", "Trips"],
  ["staff.scriptarin", "procedure P; begin Log(Position.‸", "X Y", "Trips"],
  ["staff.scriptarin", "procedure P; begin Temper := Mood.‸", "Calm Cross", "Trips"],
  ["staff.scriptarin", "procedure P; begin send Porter.‸", "Rung", "Trips"],
  [
    "staff.scriptarin",
    'type Shelf = dictionary of string to Bag;\nprocedure P(B: Shelf); begin Log(B["a"].‸); end;',
    "Weight",
    "Trips",
  ],
  ["staff.scriptarin", "state Up; begin init: wait(1) Trips := 1 goto ‸", "Dozing", "class"],
  ["staff.scriptarin", "procedure P(Mine: Bag); begin Log(Mine.‸", "Weight", "Trips"],
  ["staff.scriptarin", "procedure P(Mine: Bag); begin Log(Load[Trips + ‸", "Mine", "What"],
  ["staff.scriptarin", "event ‸", "OnRung OnQuiet", "Rung"],
  ["cellar.rea", "RULE ‸", "Cask Jug", "Ale"],
  ["cellar.rea", "RULE Jug.‸", "Ale Position", "Leak"],
  ["cellar.rea", "RULE Jug.Ale := ‸", "Ale dt coins stout", "Leak TARGET"],
  ["cellar.rea", "Vat = { Size: ‸", "float32 Vector2 Var Leaking", "Ale"],
  ["cellar.rea", "Pour = TARGET Jug; TRANSFER ‸", "Ale CONSTANT", "coins"],
  ["cellar.rea", "WORLD { Cask { ‸", "Ale Position", "Jug coins"],
  ["tests/night.play", "‸", "Ring expect wait", "bell"],
  ["tests/night.play", "Take ‸", "key bell", "Ring coins"],
  ["tests/night.play", "do Ring bell ‸", "key", "Ring"],
  ["tests/night.play", "fire ‸", "Rung Quiet", "bell"],
  ["tests/night.play", "expect ending ‸", "rich", "coins"],
  ["tests/night.play", "expect ‸", "coins has output", "tip"],
  ["tests/night.play", "print stout.‸", "Ale", "coins"],
  ["tests/night.play", "send Porter.‸", "Rung", "Trips"],
];

/** @param {Writer} writer @param {string} name @param {string} text @returns {Promise<string[]>} */
const labels = async (writer, name, text) =>
  (await writer.askTyping("completion", name, text)).items.map((/** @type {any} */ item) => item.label);

test("completion knows its place", async (context) => {
  const writer = await Writer.open(context, inn);
  const faults = [];
  for (const [name, typed, wanted, unwanted] of cases) {
    // Once with an analysis from before the line was typed, unless it declares a name, and once with one from after.
    await writer.type(name, inn[name]);
    await writer.problems(name);
    for (const fresh of /\((n|B|Mine):|Jug.Ale :=/.test(typed) ? [true] : [false, true]) {
      if (fresh) await writer.type(name, inn[name] + typed.replace("‸", "")).then(() => writer.problems(name));
      const offered = await labels(writer, name, inn[name] + typed);
      const missing = wanted.split(" ").filter((label) => label && !offered.includes(label));
      const extra = unwanted.split(" ").filter((label) => offered.includes(label));
      if (missing.length + extra.length > 0) faults.push(`${typed} (${fresh}): lacks [${missing}], has [${extra}]`);
    }
    await writer.type(name, inn[name]);
  }
  assert.deepEqual(faults, []);
});

test("the likeliest is offered first", async (context) => {
  const writer = await Writer.open(context, inn);
  for (const [typed, first] of [
    ["script s { Choose { ‸", "option"],
    ['script s { Choose { option "A" { log(1) } ‸', "option"],
    ["script s { if (‸", "coins"],
    ["var lit = false script s { lit = ‸", "true"],
  ]) {
    await writer.type("inn.adv", inn["inn.adv"] + typed.replace("‸", ""));
    await writer.problems("inn.adv");
    assert.equal((await labels(writer, "inn.adv", inn["inn.adv"] + typed))[0], first, typed);
  }
  const offered = await labels(writer, "inn.adv", `${inn["inn.adv"]}‸`);
  assert.ok(offered.indexOf("script") < offered.indexOf("Seq"));
});

test("a manifest's keys and names complete, and the compiler takes each key", async (context) => {
  const writer = await Writer.open(context, inn);
  assert.ok((await labels(writer, "fabula.json", '{"lint": {"un‸')).includes("unused"));
  assert.deepEqual(await labels(writer, "fabula.json", '{"libraries": ["‸"]}'), ["rpg"]);
  assert.deepEqual(await labels(writer, "fabula.json", '{"production": {"scenes": {"a": {"keys": {"b": "‸'), ["Rung"]);
  const nests = ["@", '{"world": @}', '{"host": [@]}', '{"tables": {"T": @}}', '{"production": @}', '{"art": @}'];
  nests.push('{"production": {"scenes": {"a": {"sprites": {"b": @}}}}}', '{"art": {"things": {"bell": @}}}');
  for (const nest of nests) {
    const keys = await labels(writer, "fabula.json", nest.replace("@", '{"‸"}'));
    assert.ok(keys.length > 2, nest);
    await writer.type("fabula.json", nest.replace("@", `{${[...keys, "nonsense"].map((key) => `"${key}": null`)}}`));
    await writer.problems("fabula.json");
    const unknown = writer.diagnostics.get("fabula.json")?.filter(({ message }) => /unknown key|no key/.test(message));
    assert.equal(unknown?.length, 1, JSON.stringify(writer.diagnostics.get("fabula.json")));
  }
});

test("signatures follow the argument that is being typed", async (context) => {
  const textDocument = {
    signatureHelp: { signatureInformation: { parameterInformation: { labelOffsetSupport: true } } },
  };
  const writer = await Writer.open(context, inn, { capabilities: { textDocument } });
  /** @param {keyof typeof inn} name @param {string} typed */
  const active = async (name, typed) => {
    const help = await writer.askTyping("signatureHelp", name, inn[name] + typed);
    await writer.type(name, inn[name]);
    if (!help) return "";
    const { label, parameters } = help.signatures[help.activeSignature];
    const [begin, end] = parameters[help.activeParameter].label;
    return `${label.slice(0, begin)}<${label.slice(begin, end)}>${label.slice(end)}`;
  };
  assert.equal(await active("inn.adv", "script s { setRoom(yard, (1 + 2), ‸"), "setRoom(room, real, <real>)");
  assert.equal(await active("inn.adv", "script s { log(price(‸"), "function price takes <nights> : int returns int");
  assert.equal(await active("inn.adv", "script s { log(1) ‸"), "");
  assert.equal(await active("staff.scriptarin", "procedure P; begin wait(‸"), "wait(<seconds>)");
  assert.equal(await active("till.carl", 'action a { move "x" <1, ‸'), "move string <point>");
  assert.equal(
    await active("till.carl", "action a { print [substring [toString 1] 2‸"),
    "substring string <int> int returns string",
  );
  assert.equal(
    await active("staff.scriptarin", "procedure P; begin Porter.Carry(Load[0], ‸"),
    "procedure Carry(What: Bag; <Floors>: integer)",
  );
});

test("a template's placeholders are code", async (context) => {
  const head = 'var coins = 1\nroom hall { player ida }\nscript s on start { ida: $"I have {coins} now." #proud }\n';
  const writer = await Writer.open(context, { "a.adv": head });
  assert.deepEqual(writer.places(await writer.askAt("definition", "a.adv", "{‸coins}")), ["a.adv:1"]);
  assert.equal((await labels(writer, "a.adv", `${head}log($"a {coi‸`))[0], "coins");
  assert.equal((await labels(writer, "a.adv", `${head}log($"{coins, plural, other {{coi‸}}}")`))[0], "coins");
  assert.deepEqual(await labels(writer, "a.adv", `${head}log($"{coins, plural, other {coi‸}}")`), []);
});
