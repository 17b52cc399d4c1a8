"use strict";

// Part of adapter.test.js: what a stopped game shows, and what can be changed in it.

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { Editor } = require("../editor.js");

const namesakes = {
  "game.carl": `n : int
function deep takes d : int returns int {
  if d == 0 { return 0; }
  return (1 + [deep (d - 1)]);
}
function bump takes n : int word : string {
  n = n + 1;
  print n;
}
action start {
  bump 5 "five";
  n = 40;
  print n;
}
`,
};

const sleepers = {
  "inn.adv": `verbs Ring
var coins = 1
room hall { player ida object bell }
script ring on Ring * {
  var coins = 7
  delay(1000)
  log(coins)
}
`,
  "cook.scriptarin": `class Cook;
var Pots: array of integer;
latent procedure Simmer(var Heat: integer);
begin
  wait(2);
  Heat := Heat + 1;
end;
latent procedure Dinner;
var coins: integer := 20;
begin
  Simmer(coins);
  Log(coins);
end;
state Cooking; begin init: SetLength(Pots, 2); Dinner(); end;
`,
  "begin.play": "start &\nRing bell &\n",
};

test("references outlast an evaluation that moves the stack", async (context) => {
  const editor = await Editor.open(context, namesakes);
  await editor.begin();
  await editor.breakAt("game.carl", { line: 7 });
  await editor.go("configurationDone");
  const frameId = (await editor.frames())[0].id;
  const [locals] = (await editor.scopesRequest({ frameId })).body.scopes;
  assert.equal(
    (await editor.evaluateRequest({ expression: "[deep 900]", frameId, context: "watch" })).body.result,
    "900",
  );
  assert.deepEqual(await editor.values(locals.variablesReference), { n: "5", word: '"five"' });
  await editor.go("next");
  await editor.unfold("Locals");
  await assert.rejects(editor.values(locals.variablesReference), /no longer current/);
  await assert.rejects(editor.scopesRequest({ frameId }), /no longer current/);
});

test("the row of a global reaches the global, whatever hides it", async (context) => {
  const editor = await Editor.open(context, namesakes);
  await editor.begin();
  await editor.breakAt("game.carl", { line: 7 });
  await editor.go("configurationDone");
  const { variablesReference, rows } = await editor.unfold("Globals");
  await editor.setVariableRequest({ variablesReference, name: "n", value: "9" });
  assert.deepEqual([await editor.valueIn("n"), await editor.valueIn(rows[0].evaluateName ?? "")], ["5", "9"]);
  const { dataId } = (await editor.dataBreakpointInfoRequest({ variablesReference, name: "n" })).body;
  await editor.setDataBreakpointsRequest({ breakpoints: [{ dataId: dataId ?? "" }] });
  assert.equal(await editor.go("continue"), "data breakpoint game.carl:13");
});

test("the row of a parameter is watched in its frame", async (context) => {
  const editor = await Editor.open(context, namesakes);
  await editor.begin();
  await editor.breakAt("game.carl", { line: 7 });
  await editor.go("configurationDone");
  const { variablesReference } = await editor.unfold("Locals");
  const { dataId } = (await editor.dataBreakpointInfoRequest({ variablesReference, name: "n" })).body;
  await editor.setDataBreakpointsRequest({ breakpoints: [{ dataId: dataId ?? "" }] });
  assert.equal(await editor.go("continue"), "data breakpoint game.carl:8");
  assert.equal(await editor.go("continue"), "pause");
  assert.equal((await editor.dataBreakpointInfoRequest({ name: "nobody" })).body.dataId, null);
});

test("a waiting thread's variables are its own, and references show what has been set", async (context) => {
  const editor = await Editor.open(context, sleepers);
  await editor.begin({ input: "begin.play" });
  await editor.go("configurationDone");

  const frameId = (await editor.frames(await editor.thread("ring")))[0].id;
  const script = await editor.unfoldIn(frameId, "Locals");
  await editor.setVariableRequest({ variablesReference: script.variablesReference, name: "coins", value: "coins + 1" });
  assert.equal((await editor.evaluateRequest({ expression: "noun1", frameId })).body.result, "bell");

  const [simmer, dinner] = await editor.frames(await editor.thread("Cook"));
  const outer = await editor.unfoldIn(dinner.id, "Locals");
  const inner = await editor.unfoldIn(simmer.id, "Locals");
  const pots = await editor.unfoldIn(simmer.id, "Locals", "self", "Pots");
  assert.equal(inner.values.Heat, "20");
  await editor.setVariableRequest({ variablesReference: inner.variablesReference, name: "Heat", value: "30" });
  await editor.setVariableRequest({ variablesReference: pots.variablesReference, name: "[1]", value: "4" });
  assert.equal((await editor.values(outer.variablesReference)).coins, "30");
  assert.deepEqual(await editor.values(pots.variablesReference), { "[0]": "0", "[1]": "4" });

  await editor.go("evaluate", { expression: "wait 3s", context: "repl" });
  assert.match(editor.output, /^8\n31\n$/m);
  assert.equal(await editor.valueIn("coins"), "1");
});

test("a step follows the thread that it names", async (context) => {
  const editor = await Editor.open(context, sleepers);
  await editor.begin({ input: "begin.play" });
  await editor.go("configurationDone");
  assert.equal(await editor.go("next", { threadId: await editor.thread("Cook") }), "step cook.scriptarin:6");
  assert.match(editor.output, /^7$/m);
  assert.equal(await editor.go("stepBack"), "step inn.adv:7");
  assert.equal(await editor.go("stepOut", { threadId: await editor.thread("Cook") }), "step cook.scriptarin:12");
  await assert.rejects(editor.nextRequest({ threadId: 77 }), /no thread 77/);
});

test("long arrays and texts are marked, and come by the page", async (context) => {
  const editor = await Editor.open(context, {
    "long.scriptarin": `var Rows: array of integer; Tale: string;
class Teller;
state Telling; begin init:
  SetLength(Rows, 25000); Rows[24999] := 7;
  for var I := 1 to 450 do Tale := Tale + "é";
end;
`,
  });
  await editor.begin();
  await editor.go("configurationDone");
  const { variablesReference } = await editor.unfold("Globals");
  const [rows, tale] = (await editor.variablesRequest({ variablesReference })).body.variables;
  assert.deepEqual([rows.indexedVariables, tale.indexedVariables], [25000, 3]);
  assert.ok(rows.value.endsWith("…") && tale.value.endsWith('"…'));
  const last = { filter: "indexed", start: 24998, count: 100 };
  assert.deepEqual(await editor.values(rows.variablesReference, last), { "[24998]": "0", "[24999]": "7" });
  assert.deepEqual(await editor.values(rows.variablesReference, { filter: "named" }), {});
  assert.deepEqual(await editor.values(tale.variablesReference, { start: 2 }), { "[400..449]": `"${"é".repeat(50)}"` });
  assert.equal((await editor.evaluateRequest({ expression: "Tale", context: "clipboard" })).body.result.length, 452);
});

test("a dictionary unfolds by its keys", async (context) => {
  const editor = await Editor.open(context, {
    "d.scriptarin": 'var Ages: dictionary of string to integer := {"ann": 3, "bo": 5};\n',
  });
  await editor.begin();
  await editor.go("configurationDone");
  const { variablesReference } = await editor.unfold("Globals", "Ages");
  await editor.setVariableRequest({ variablesReference, name: '["bo"]', value: "6" });
  assert.deepEqual(await editor.values(variablesReference), { '["ann"]': "3", '["bo"]': "6" });
});
