"use strict";

// Part of adapter.test.js: how a game starts, runs and ends.

const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const { test } = require("node:test");
const { Editor, fabula } = require("../editor.js");

const clock = {
  "clock.scriptarin": "class Clock;\nvar Ticks: integer;\nstate Going; begin loop:\nTicks++; end;\n",
  "long.play": "wait 1000000h\n",
};

const zero = {
  "zero.carl": "function part takes n : int {\n  print (6 / n);\n}\naction start {\n  part 2;\n  part 0;\n}\n",
};

/** Sends a request that ends the game, and gives its status. @param {Editor} editor @param {string} command */
async function statusAfter(editor, command) {
  const events = [editor.waitForEvent("exited"), editor.waitForEvent("terminated")];
  const [exited] = await Promise.all([...events, editor.send(command, { threadId: 1 })]);
  return exited.body.exitCode;
}

test("requests are answered while the game runs, and a new breakpoint stops it", async (context) => {
  const editor = await Editor.open(context, clock);
  await editor.begin({ input: "long.play" });
  await editor.configurationDoneRequest();
  await editor.breakAt("clock.scriptarin");
  assert.equal(await editor.thread("game"), 1);
  await assert.rejects(editor.frames(), /notStopped/);
  const source = { path: editor.file("clock.scriptarin") };
  assert.equal(
    await editor.go("setBreakpoints", { source, breakpoints: [{ line: 4 }] }),
    "breakpoint clock.scriptarin:4",
  );
});

test("the adapter ends with its input, even while the game runs", async (context) => {
  const { folder } = await Editor.open(context, clock);
  const adapter = spawn(fabula, ["dap"], { cwd: folder, stdio: ["pipe", "ignore", "inherit"] });
  context.after(() => adapter.kill());
  for (const request of [
    { command: "launch", arguments: { program: ".", input: "long.play" } },
    { command: "configurationDone" },
  ]) {
    const body = JSON.stringify({ seq: 1, type: "request", ...request });
    adapter.stdin.write(`Content-Length: ${body.length}\r\n\r\n${body}`);
  }
  adapter.stdin.end();
  assert.deepEqual(await once(adapter, "exit", { signal: AbortSignal.timeout(120_000) }), [0, null]);
});

test("without debugging, nothing stops the game", async (context) => {
  const editor = await Editor.open(context, zero);
  editor.on("stopped", () => assert.fail("it stopped"));
  await editor.begin({ noDebug: true, stopOnEntry: true });
  assert.equal((await editor.breakAt("zero.carl", { line: 5 }))[0].verified, false);
  assert.equal(await statusAfter(editor, "configurationDone"), 1);
  assert.match(editor.output, /^3\n.*zero.carl:2:.*error/);
});

test("a runtime error has details, and going on from it ends the game", async (context) => {
  const editor = await Editor.open(context, zero);
  await editor.begin();
  assert.equal(await editor.go("configurationDone"), "exception zero.carl:2");
  const { description, details } = (await editor.exceptionInfoRequest({ threadId: 1 })).body;
  assert.match(description ?? "", /zero/);
  assert.match(details?.stackTrace ?? "", /part[^]*start/);
  assert.equal(await statusAfter(editor, "continue"), 1);
  await assert.rejects(editor.continueRequest({ threadId: 1 }), /has ended/);
});

test("a restart compiles anew and keeps the breakpoints, even while the game runs", async (context) => {
  const editor = await Editor.open(context, clock);
  await editor.begin({ input: "long.play" });
  await editor.breakAt("clock.scriptarin", { line: 4, condition: "Ticks = -5" });
  await editor.configurationDoneRequest();
  fs.writeFileSync(editor.file("clock.scriptarin"), "class");
  await Promise.all([editor.waitForEvent("stopped"), assert.rejects(editor.send("restart"), /clock.scriptarin:1/)]);
  fs.writeFileSync(editor.file("clock.scriptarin"), clock["clock.scriptarin"].replace("++", "--"));
  assert.equal(await editor.go("restart"), "breakpoint clock.scriptarin:4");
  assert.equal(await editor.valueIn("Ticks"), "-5");
  assert.match(await editor.go("restart", { arguments: { program: ".", stopOnEntry: true } }), /^entry/);
});
