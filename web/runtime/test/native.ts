import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { type Module, Runtime } from "../src/index.js";

export const scratch = mkdtempSync(join(tmpdir(), "fabula-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

export const runtime = await Runtime.load(readFileSync(`${process.env.FABULA_WEB ?? ""}/fabula.wasm`));

/** Runs the native program. */
export function fabula(...args: string[]): string {
  return execFileSync(process.env.FABULA ?? "fabula", args, { encoding: "utf8", maxBuffer: Infinity });
}

export function write(name: string, content: string | Uint8Array): string {
  writeFileSync(join(scratch, name), content);
  return join(scratch, name);
}

export function build(path: string): Module {
  const module = join(scratch, "game.fbc");
  fabula("build", path, "-o", module);
  return runtime.module(readFileSync(module));
}
