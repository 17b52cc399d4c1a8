// Holds other systems to the native program, byte for byte. FABULA_OTHERS lists commands that run fabula as built for
// them, like the PATH; WebAssembly is always among them. FABULA_SEED and FABULA_GAMES choose the random games.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";

import { runtime, scratch, write } from "../native.js";
import { inputsOf } from "../play-file.js";
import { start, webTrace } from "../web-trace.js";
import { randomGame } from "./random-games.js";

/** A part of a play, and the game as it is saved after it. */
interface Leg {
  trace: string;
  save: Buffer;
}

interface System {
  name: string;
  build?(folder: string): Buffer;
  play(module: Buffer, inputs: string[], from?: Buffer): Leg;
  /** A native trace as this system gives it. */
  spell(trace: string): string;
}

function program(command: string): System {
  const run = (...args: string[]) => execFileSync(command, args, { cwd: scratch, maxBuffer: Infinity });
  const take = (name: string) => {
    const bytes = readFileSync(join(scratch, name));
    rmSync(join(scratch, name));
    return bytes;
  };
  return {
    name: command,
    build(folder) {
      run("build", folder, "-o", "built.fbc");
      return take("built.fbc");
    },
    play(module, inputs, from) {
      write("game.fbc", module);
      write("leg.play", [...inputs, "save after.sav"].join("\n"));
      if (from) write("before.sav", from);
      const load = from ? ["--load", "before.sav"] : [];
      const trace = run("run", "game.fbc", "--input", "leg.play", "--trace", "json", ...load);
      return { trace: trace.toString("latin1"), save: take("after.sav") };
    },
    spell: (trace) => trace,
  };
}

const webAssembly: System = {
  name: "WebAssembly",
  play(bytes, inputs, from) {
    const module = runtime.module(bytes);
    const { vm, trace } = webTrace(module, from ? (loading) => loading.load(from) : start, inputs);
    const save = Buffer.from(vm.save());
    vm.free();
    module.free();
    return { trace: trace.map((effect) => `${JSON.stringify(effect)}\n`).join(""), save };
  },
  // Its effects are objects, so only their texts have bytes of their own.
  spell: (trace) =>
    Buffer.from(trace, "latin1")
      .toString()
      .replace(/.+/g, (line) => JSON.stringify(JSON.parse(line))),
};

const native = program(process.env.FABULA ?? "fabula");
const others = [...(process.env.FABULA_OTHERS?.split(":") ?? []).map(program), webAssembly];

function compare(folder: string, plays: Record<string, string[]>): void {
  const module = native.build?.(folder) ?? assert.fail();
  for (const other of others.filter((system) => "build" in system)) {
    test(`${other.name} builds the same module of ${folder}`, () => assert.ok(other.build?.(folder).equals(module)));
  }
  for (const [name, inputs] of Object.entries(plays)) {
    const early = inputs.slice(0, inputs.length >> 1);
    const late = inputs.slice(early.length);
    const first = native.play(module, early);
    const second = native.play(module, late, first.save);
    // As every save is the same, to load one is to load each system's.
    for (const other of others) {
      test(`${other.name} plays and saves ${folder}/${name} alike, and goes on from another's save`, () => {
        for (const [leg, expected] of [
          [other.play(module, early), first],
          [other.play(module, late, first.save), second],
        ] as const) {
          assert.equal(leg.trace, other.spell(expected.trace));
          assert.ok(leg.save.equals(expected.save), "the saves differ");
        }
      });
    }
  }
}

for (const sample of readdirSync("samples").map((name) => join("samples", name))) {
  cpSync(sample, join(scratch, basename(sample)), { recursive: true });
  const plays = readdirSync(sample).filter((name) => name.endsWith(".play"));
  const inputs = (name: string) => inputsOf(readFileSync(join(sample, name), "utf8"));
  compare(basename(sample), Object.fromEntries(plays.map((name) => [name, inputs(name)])));
}

const firstSeed = Number(process.env.FABULA_SEED ?? 1);
for (let seed = firstSeed; seed < firstSeed + Number(process.env.FABULA_GAMES ?? 40); seed++) {
  const folder = `random-${seed}`;
  mkdirSync(join(scratch, folder));
  for (const [name, text] of Object.entries(randomGame(seed))) write(join(folder, name), text);
  compare(folder, { waiting: ["wait 1s", "wait 1s"] });
}
