"use strict";

const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const path = require("node:path");
const readline = require("node:readline");
const { test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const { Editor, fabula } = require("../editor.js");

const example = path.join(process.env.FABULA_ROOT ?? "../..", "examples/guards");
const built = path.join(path.dirname(fabula), "guards");

test("an editor stops a running engine at a breakpoint, steps back, and lets it go", async (context) => {
  const engine = spawn(path.join(built, "guards"), [built, "listen", "0"], { stdio: ["ignore", "pipe", "inherit"] });
  context.after(() => engine.kill());
  const lines = readline.createInterface(engine.stdout);
  let frames = 0;
  lines.on("line", (line) => (frames += line.startsWith("frame") ? 1 : 0));
  const port = await new Promise((found) =>
    lines.on("line", (line) => /port (\d+)/.test(line) && found(Number(line.split(" ")[3]))),
  );

  const editor = await Editor.open(context, {});
  await Promise.all([editor.waitForEvent("initialized"), editor.initializeRequest()]);
  await editor.send("attach", { program: path.join(example, "game"), port });
  const source = { path: path.join(example, "game/guard.scriptarin") };
  const set = await editor.setBreakpointsRequest({
    source,
    breakpoints: [{ line: 30, condition: 'Name = "Guard#9"' }],
  });
  assert.ok(set.body.breakpoints[0].verified);
  assert.match(editor.output, /rations.scriptarin' isn't there, or has changed/);
  assert.equal(await editor.go("configurationDone", {}), "breakpoint guard.scriptarin:30");
  assert.equal(await editor.valueIn("Post"), "<0, 50>");
  await assert.rejects(editor.valueIn("Sees()"), /is the engine's/);
  await assert.rejects(editor.evaluateRequest({ expression: "set Alarms = 5", context: "repl" }), /not changed/);

  const time = Number(await editor.valueIn("Time"));
  assert.equal(await editor.go("continue"), "breakpoint guard.scriptarin:30");
  assert.ok(Number(await editor.valueIn("Time")) > time);
  assert.equal(await editor.go("reverseContinue"), "breakpoint guard.scriptarin:30");
  assert.equal(Number(await editor.valueIn("Time")), time);

  const stoppedAt = frames;
  await sleep(400);
  assert.equal(frames, stoppedAt);
  await editor.stop();
  editor.stop = async () => {};
  while (frames === stoppedAt) await sleep(20);
});
