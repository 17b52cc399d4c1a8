import { commandOf, type Input } from "./input.js";

/** All that has been done to a game, from which `fabula debug` can play it again. */
export interface Journal {
  /** A game begins with a seed, or with a save that came from elsewhere, in base64. */
  origin: { seed: number } | { save: string };
  /** Commands, and between them the microseconds that passed. */
  steps: (string | number)[];
}

/** What a report calls the save that its game began with. */
export const originFile = "imported.save";

export function noteInput(journal: Journal, input: Input): void {
  journal.steps.push(`${commandOf(input)} &`);
}

export function noteTime({ steps }: Journal, ms: number): void {
  const earlier = typeof steps.at(-1) === "number" ? Number(steps.pop()) : 0;
  steps.push(earlier + Math.round(ms * 1000));
}

export function playFile({ origin, steps }: Journal, remarks: string): string {
  const head = remarks.split(/\r\n?|\n/).map((line) => `# ${line}`.trimEnd());
  const start = "seed" in origin ? [`seed ${origin.seed}`, "start &"] : ["start &", `load ${originFile}`];
  const commands = steps.map((step) => (typeof step === "number" ? `wait ${step / 1000}ms` : step));
  return [...head, ...start, ...commands, ""].join("\n");
}
