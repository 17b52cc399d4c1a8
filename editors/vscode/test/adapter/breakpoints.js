"use strict";

// Part of adapter.test.js: breakpoints, and how their places are named.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const { test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { Editor } = require("../editor.js");

const count = `n : int
function twice takes k : int returns int {
  return (k * 2);
}
action start {
  while n < 6 {
    n = n + 1;
    print [twice n];
    fireEvent "Tick";
  }
}
`;

const lamp = `class Lamp;
var Ticks: integer;
event OnTick; begin Ticks++; goto Lit; end;
state Dark; initial; begin end;
state Lit; begin init: goto Dark; end;
`;

test("a logpoint logs each pass once, and doesn't stop", async (context) => {
  const editor = await Editor.open(context, { "count.carl": count });
  await editor.begin();
  await editor.breakAt("count.carl", { line: 3, logMessage: "k is {k}, {k + n} in all", condition: "k > 4" });
  assert.equal(await editor.go("configurationDone"), "pause");
  await editor.go("reverseContinue");
  await editor.go("continue");
  assert.equal(editor.output, "2\n4\n6\n8\nk is 5, 10 in all\n10\nk is 6, 12 in all\n12\n");
  assert.match((await editor.breakAt("count.carl", { line: 3, logMessage: "{kk}" }))[0].message ?? "", /kk/);
});

test("a hit condition chooses passes, which keep their numbers in the past", async (context) => {
  const editor = await Editor.open(context, { "count.carl": count });
  await editor.begin();
  await editor.breakAt("count.carl", { line: 8, hitCondition: "% 2" });
  const seen = [];
  for (const command of ["configurationDone", "continue", "reverseContinue", "continue", "continue"]) {
    await editor.go(command);
    seen.push(await editor.valueIn("n"));
  }
  assert.deepEqual(seen, ["2", "4", "2", "4", "6"]);
  assert.match((await editor.breakAt("count.carl", { line: 8, hitCondition: "often" }))[0].message ?? "", /hit count/);
});

test("breakpoints on routines, events, states and data have conditions", async (context) => {
  const editor = await Editor.open(context, { "count.carl": count, "lamp.scriptarin": lamp });
  await editor.begin();
  const breakpoints = [
    { name: "twice", condition: "k == 2" },
    { name: "Tick", condition: "Lamp.Ticks == 2" },
    { name: "Lamp.Lit", condition: "Ticks = 5" },
  ];
  await editor.setFunctionBreakpointsRequest({ breakpoints });
  await editor.setDataBreakpointsRequest({ breakpoints: [{ dataId: "n", condition: "n > 3", hitCondition: "2" }] });
  const stops = [];
  for (const command of ["configurationDone", "continue", "continue", "continue", "continue"]) {
    const [reason] = (await editor.go(command)).split(" ");
    stops.push(`${reason} ${await editor.valueIn("::n")} ${await editor.valueIn("Lamp.Ticks")}`);
  }
  assert.deepEqual(stops, ["function 2 0", "data 5 0", "function 6 2", "function 6 5", "pause 6 6"]);
});

test("an unknown name isn't verified", async (context) => {
  const editor = await Editor.open(context, { "count.carl": count, "lamp.scriptarin": lamp });
  await editor.begin();
  const breakpoints = ["Tock", "Lamp.Lid", "event Tock"].map((name) => ({ name }));
  const made = (await editor.setFunctionBreakpointsRequest({ breakpoints })).body.breakpoints;
  assert.deepEqual(
    made.map((each) => each.verified),
    [false, false, true],
  );
  assert.match(made[0].message ?? "", /did you mean 'Tick'/);
  const [watch] = (await editor.setDataBreakpointsRequest({ breakpoints: [{ dataId: "m" }] })).body.breakpoints;
  assert.equal(watch.verified, false);
});

test("a reload tells where the breakpoints now stand", async (context) => {
  const editor = await Editor.open(context, { "count.carl": count });
  await editor.begin();
  await editor.go("configurationDone");
  await editor.breakAt("count.carl", { line: 3 }, { line: 14 });
  fs.writeFileSync(editor.file("count.carl"), `\n\n\n\n\n${count}`);
  /** @type {string[]} */
  const changes = [];
  editor.on("breakpoint", ({ body }) => changes.push(`${body.breakpoint.id} ${body.breakpoint.line}`));
  await editor.go("evaluate", { expression: "reload", context: "repl" });
  assert.deepEqual(changes, ["1 8", "2 14"]);
});

test("paths may be URIs, and columns count UTF-16 units", async (context) => {
  const editor = await Editor.open(context, { "é 1.adv": 'script s on start { log("😀é")\n/*😀*/ log(2) }\n' });
  const uri = pathToFileURL(editor.file("é 1.adv")).href;
  await editor.initializeRequest({ adapterID: "fabula", pathFormat: "uri" });
  await editor.send("launch", { program: pathToFileURL(editor.folder).href });
  const [made] = (await editor.setBreakpointsRequest({ source: { path: uri }, breakpoints: [{ line: 2 }] })).body
    .breakpoints;
  await editor.go("configurationDone");
  const [top] = await editor.frames();
  assert.deepEqual([made.source?.path, top.source?.path, top.column], [uri, uri, 8]);
});

test("a file has one path, though a link gives it two", async (context) => {
  const editor = await Editor.open(context, { "count.carl": count, "lamp.scriptarin": lamp });
  fs.symlinkSync(".", editor.file(".link"));
  await editor.begin({ program: "." });
  await editor.breakAt("count.carl", { line: 7 });
  const [made] = await editor.breakAt(".link/count.carl", { line: 8 });
  assert.equal(await editor.go("configurationDone"), "breakpoint count.carl:8");
  const linked = editor.file(".link/count.carl");
  assert.deepEqual([made.source?.path, (await editor.frames())[0].source?.path], [linked, linked]);
});

test("a library's file keeps its reference", async (context) => {
  const editor = await Editor.open(context, {
    "fabula.json": '{"libraries": ["rpg"]}',
    "game.scriptarin":
      'class Game; state Going; begin init:\nLog(RpgSetting("a", 1).Name);\nLog(RpgSetting("a", 1).Name);\nend;\n',
  });
  await editor.begin();
  await editor.breakAt("game.scriptarin", { line: 2 });
  await editor.go("configurationDone");
  await editor.go("stepIn");
  const { source = {}, line } = (await editor.frames())[0];
  assert.ok(source.sourceReference);
  const [made] = (await editor.setBreakpointsRequest({ source, breakpoints: [{ line }] })).body.breakpoints;
  assert.deepEqual([made.verified, made.source], [true, source]);
  assert.equal(await editor.go("continue"), `breakpoint ${source.name}:${line}`);
});
