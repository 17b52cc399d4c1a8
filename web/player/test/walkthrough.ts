import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import type { Player } from "./harness.js";

const units: Record<string, number> = { ms: 1, s: 1000, min: 60_000 };

/** A play file's commands, each as its words. */
export function commandsOf(file: string): string[][] {
  return readFileSync(file, "utf8")
    .split("\n")
    .map((line) => [...line.matchAll(/"((?:\\.|[^"])*)"|#.*|\S+/g)].filter(([word]) => !word.startsWith("#")))
    .map((words) => words.map(([word, quoted]) => quoted ?? word))
    .filter((words) => words.length > 0);
}

/** Does by clicking what a play file's command does. What only a script can see, a replay of the report checks. */
export async function perform(player: Player, [command = "", ...words]: string[]): Promise<void> {
  const { page } = player;
  const [first = "", second = ""] = words;
  if (command === "answer") {
    const options = player.options();
    await player.hit(
      /^\d+$/.test(first) ? options.nth(Number(first) - 1) : options.filter({ hasText: literally(first) }),
    );
  } else if (command === "click") {
    await player.hit(page.locator(`[data-sprite="${first}"]`));
  } else if (command === "key") {
    await player.press(`Press ${first}`);
  } else if (command === "wait") {
    const [, amount, unit = ""] = /^([\d.]+)(\w+)$/.exec(first) ?? [];
    await player.wait(Number(amount) * (units[unit] ?? assert.fail(`can't wait ${first}`)));
  } else if (command === "expect" && first === "output") {
    const [story, wanted] = [(await player.story()).join("\n"), second.replace(/^\w+: /, "")];
    assert.ok(story.includes(wanted), `no "${wanted}" in:\n${story}`);
  } else if (command === "do") {
    await player.say(first, ...words.slice(1));
  } else if (!["expect", "print", "look", "inventory"].includes(command)) {
    await player.say(command, ...words);
  }
}

function literally(text: string): RegExp {
  return new RegExp(text.replace(/[^\w\s]/g, "\\$&"));
}
