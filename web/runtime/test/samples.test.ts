import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { build, fabula, scratch, write } from "./native.js";
import { inputsOf } from "./play-file.js";
import { start, webTrace } from "./web-trace.js";

function nativeTrace(sample: string, inputs: string[], ...flags: string[]): unknown[] {
  const play = write("input.play", inputs.join("\n"));
  const trace = fabula("run", sample, "--input", play, "--trace", "json", ...flags);
  return trace.split("\n").flatMap((line) => (line ? [JSON.parse(line) as unknown] : []));
}

function nativeSave(sample: string, inputs: string[]): { save: Buffer; trace: unknown[] } {
  const path = join(scratch, "native.sav");
  const trace = nativeTrace(sample, [...inputs, `save ${JSON.stringify(path)}`]);
  return { save: readFileSync(path), trace };
}

for (const sample of readdirSync("samples").map((name) => join("samples", name))) {
  const module = build(sample);

  test(`${sample}'s page has at most 800 kB without its art`, () => {
    fabula("export", sample, "-o", join(scratch, "site"));
    const { size } = statSync(join(scratch, "site", "index.html"));
    assert.ok(size <= 800_000, `it has ${size} bytes`);
  });

  const plays = readdirSync(sample).filter((name) => name.endsWith(".play"));
  assert.notEqual(plays.length, 0, `${sample} has no play`);
  for (const play of plays.map((name) => join(sample, name))) {
    const inputs = inputsOf(readFileSync(play, "utf8"));
    const whole = nativeTrace(sample, inputs);
    const early = inputs.slice(0, inputs.length >> 1);
    // The last input may quit.
    const almost = inputs.slice(0, -1);
    const late = inputs.slice(early.length);

    test(`${play} has the native trace, and comes to the native state`, () => {
      assert.deepEqual(webTrace(module, start, inputs).trace, whole);
      assert.deepEqual(Buffer.from(webTrace(module, start, almost).vm.save()), nativeSave(sample, almost).save);
    });

    test(`${play} goes on natively from a save made here`, () => {
      const { vm, trace } = webTrace(module, start, early);
      assert.deepEqual([...trace, ...nativeTrace(sample, late, "--load", write("web.sav", vm.save()))], whole);
    });

    test(`${play} goes on here from a native save`, () => {
      const { save, trace } = nativeSave(sample, early);
      assert.deepEqual([...trace, ...webTrace(module, (vm) => vm.load(save), late).trace], whole);
    });
  }
}
