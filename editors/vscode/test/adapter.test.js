"use strict";

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const { test } = require("node:test");
const { Editor, fabula, heard } = require("./editor.js");
const { checkTypes } = require("./scratch.js");

const till = {
  "till.carl": `takings : int
function price takes loaves : int returns int {
  return (loaves * 3);
}
action start {
  loaves : int
  while loaves < 4 {
    loaves = loaves + 1;
    # One more customer.
    takings = takings + [price loaves];
  }
  print takings;
}
`,
};

const gate = {
  "gate.adv": `verbs Open
room yard { player ann object gate }
script opening on Open gate {
  waitEvent("Oiled")
  hide(gate)
}
`,
  "dog.scriptarin": `type Meal = record Hour: integer; Food: string; end;
class Dog;
var Meals: array of Meal;
event OnOiled(); begin goto Barking; end;
state Asleep; initial; begin end;
state Barking;
begin
  init:
    SetLength(Meals, 2); Meals[1].Food := "bone";
    Log("Woof");
end;
`,
};

test("a breakpoint stops the game, which then steps both ways", async (context) => {
  const editor = await Editor.open(context, till);
  await editor.hitBreakpoint({ program: editor.folder }, { path: editor.file("till.carl"), line: 10 });
  await editor.breakAt("till.carl");
  assert.equal(await editor.go("stepIn"), "step till.carl:3");
  assert.deepEqual(
    (await editor.frames()).map((frame) => frame.name),
    ["price", "start"],
  );
  assert.equal(await editor.go("stepBack"), "step till.carl:10");
  await editor.go("stepIn");
  assert.equal(await editor.go("stepOut"), "step till.carl:7");
  assert.equal(await editor.go("next"), "step till.carl:8");
  assert.equal(await editor.valueIn("takings"), "3");
  assert.equal(await editor.go("continue"), "pause");
  assert.equal(await editor.go("reverseContinue"), "entry");
  await editor.go("continue");
  assert.equal(editor.output, "30\n");
});

test("breakpoints move, have conditions, and may come before the launch", async (context) => {
  const editor = await Editor.open(context, till);
  await editor.initializeRequest();
  assert.equal((await editor.breakAt("till.carl", { line: 9, condition: "loaves == 3" }))[0].verified, false);
  const [changed] = await Promise.all([editor.waitForEvent("breakpoint"), editor.send("launch", { program: "." })]);
  assert.deepEqual([changed.body.breakpoint.verified, changed.body.breakpoint.line], [true, 10]);
  assert.equal(await editor.go("configurationDone"), "breakpoint till.carl:10");
  assert.deepEqual((await editor.unfold("Locals")).values, { loaves: "3" });
  const [unfit] = await editor.breakAt("till.carl", { line: 10, condition: "loafs == 3" });
  assert.equal(unfit.verified, false);
  assert.match(unfit.message ?? "", /loafs/);
});

test("variables are set, and watched both ways", async (context) => {
  const editor = await Editor.open(context, till);
  await editor.begin({ stopOnEntry: true });
  assert.match(await editor.go("configurationDone"), /^entry till.carl:[67]$/);
  const { variablesReference } = await editor.unfold("Globals");
  const set = await editor.setVariableRequest({ variablesReference, name: "takings", value: "50 * 2" });
  assert.equal(set.body.value, "100");
  const { dataId } = (await editor.dataBreakpointInfoRequest({ variablesReference, name: "takings" })).body;
  await editor.setDataBreakpointsRequest({ breakpoints: [{ dataId: dataId ?? "" }] });
  assert.equal(await editor.go("continue"), "data breakpoint till.carl:7");
  assert.equal(await editor.valueIn("takings"), "103");
  assert.equal(await editor.go("reverseContinue"), "data breakpoint till.carl:10");
  assert.equal(await editor.valueIn("takings"), "100");
});

test("the console plays, tasks are threads, and values unfold", async (context) => {
  const editor = await Editor.open(context, gate);
  await editor.begin();
  await editor.breakAt("dog.scriptarin", { line: 10 });
  await editor.setFunctionBreakpointsRequest({ breakpoints: [{ name: "Dog.Barking" }] });
  assert.equal(await editor.go("configurationDone"), "pause");
  await editor.go("evaluate", { expression: "do Open gate", context: "repl" });
  const [, waiting] = (await editor.threadsRequest()).body.threads;
  assert.equal(waiting.name, 'opening waits for the event "Oiled"');
  assert.equal((await editor.frames(waiting.id))[0].line, 4);
  assert.match(await editor.go("evaluate", { expression: "fire Oiled", context: "repl" }), /^function breakpoint dog/);
  assert.equal(await editor.go("continue"), "breakpoint dog.scriptarin:10");
  const meal = await editor.unfold("Locals", "self", "Meals", "[1]");
  assert.deepEqual(meal.values, { Hour: "0", Food: '"bone"' });
  await editor.setVariableRequest({ variablesReference: meal.variablesReference, name: "Hour", value: "6" });
  assert.equal(await editor.valueIn("Meals[1].Hour + 1"), "7");
});

test("it plays an input file, and serves a module's sources", async (context) => {
  const editor = await Editor.open(context, { ...gate, "bug.play": "Open gate\nfire Oiled\n" });
  execFileSync(fabula, ["build", "gate.adv", "--with-source", "-o", "game.fbc"], { cwd: editor.folder });
  fs.rmSync(editor.file("gate.adv"));
  await editor.begin({ program: "game.fbc", input: "bug.play" });
  await editor.setBreakpointsRequest({ source: { name: "gate.adv" }, breakpoints: [{ line: 5 }] });
  assert.equal(await editor.go("configurationDone"), "breakpoint gate.adv:5");
  const sourceReference = (await editor.frames())[0].source?.sourceReference ?? 0;
  assert.equal((await editor.sourceRequest({ sourceReference })).body.content, gate["gate.adv"]);
});

test("a game that runs on can be paused", async (context) => {
  const editor = await Editor.open(context, {
    "clock.scriptarin": "class Clock;\nvar Ticks: integer;\nstate Going; begin loop:\nTicks++; end;\n",
    "long.play": "wait 1000000h\n",
  });
  await editor.begin({ input: "long.play" });
  await editor.configurationDoneRequest();
  assert.equal((await editor.threadsRequest()).body.threads[0].name, "game");
  assert.equal(await editor.go("pause"), "pause clock.scriptarin:4");
});

test("errors are answered or stopped at, and quitting ends the session", async (context) => {
  const editor = await Editor.open(context, {
    "broken.adv": "log(nothing)\n",
    "zero.carl": "action start {\n  n : int\n  print (6 / n);\n  quit;\n}\n",
  });
  await assert.rejects(editor.launch({ program: "broken.adv" }), /broken.adv:1/);
  await assert.rejects(editor.send("launch", { program: "missing" }), /missing/);
  await assert.rejects(editor.send("restartFrame", { frameId: 1 }), /isn't supported/);
  await editor.send("launch", { program: "zero.carl" });
  assert.equal(await editor.go("configurationDone"), "exception zero.carl:3");
  await assert.rejects(editor.valueIn("n +"));
  await assert.rejects(editor.variablesRequest({ variablesReference: 99 }), /no longer current/);
  assert.equal(await editor.go("stepBack"), "step zero.carl:3");
  await editor.evaluateRequest({ expression: "set n = 2", frameId: (await editor.frames())[0].id, context: "repl" });
  await Promise.all([editor.waitForEvent("terminated"), editor.continueRequest({ threadId: 1 })]);
  assert.match(editor.output, /^3$/m);
});

require("./adapter/variables.js");
require("./adapter/breakpoints.js");
require("./adapter/running.js");
require("./adapter/attach.js");

test("every message above has the type that the protocol gives it", () =>
  checkTypes('import { DebugProtocol as P } from "@vscode/debugprotocol";', heard));
