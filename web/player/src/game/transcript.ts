import type { Effect, Value, View } from "@fabula/runtime";

import { type Art, artOfThing, entry } from "./art.js";
import { capitalized, spoken, type Wording } from "./wording.js";

export interface Entry {
  /** Counts up through a game. */
  number: number;
  kind: "heading" | "prose" | "line" | "deed" | "aside" | "ending";
  text: string;
  /** Of a line. */
  speaker?: string;
}

export type Telling = Omit<Entry, "number">;

const mostEntries = 300;

/** Entries never change, so that a view or a save can hold on to a transcript. */
export function extended(transcript: readonly Entry[], tellings: Telling[]): readonly Entry[] {
  if (tellings.length === 0) return transcript;
  const next = (transcript.at(-1)?.number ?? 0) + 1;
  return [...transcript, ...tellings.map((telling, at) => ({ ...telling, number: next + at }))].slice(-mostEntries);
}

export function textOf(value: Value | undefined): string {
  if (Array.isArray(value)) return value.map(textOf).join(", ");
  if (value === null || value === undefined) return "";
  return typeof value === "object" ? textOf(Object.values(value)) : String(value);
}

/** Tells what took the game from one view to the next. `before` is null at the start. */
export function narrate(effects: Effect[], before: View | null, after: View, art: Art, wording: Wording): Telling[] {
  const told: Telling[] = [];
  const aside = (phrase: string, thing: { name: string; description: string }) =>
    told.push({ kind: "aside", text: wording.say(phrase, wording.thing(thing)) });
  let headed = before?.room === after.room;
  const headRoom = () => {
    if (headed || after.room === null) return;
    headed = true;
    const { heading, text } = wording.room(after.room, after.roomDescription);
    told.push({ kind: "heading", text: heading });
    if (text !== "") told.push({ kind: "prose", text });
  };

  for (const { effect, args } of effects) {
    const [first, second] = [textOf(args[0]), textOf(args[1])];
    // What a game logs first is its prologue, which belongs above the first room.
    if (effect === "setRoom" ? first === after.room : before === null && effect === "sayLine") headRoom();
    if (effect === "sayLine") told.push({ kind: "line", speaker: first, text: second });
    if (effect === "log" || effect === "print") told.push({ kind: "prose", text: first });
    if (effect === "playSound" && after.room !== null && entry(art.sounds, first) === undefined) {
      told.push({ kind: "aside", text: `* ${spoken(first)} *` });
    }
  }
  headRoom();

  if (before?.player === after.player) {
    for (const item of without(before.carried, after.carried)) aside("You no longer have {}.", item);
    for (const item of without(after.carried, before.carried)) aside("You now have {}.", item);
  } else if (before && after.player !== null) {
    told.push({ kind: "aside", text: wording.say("You are now {}.", wording.speaker(after.player)) });
  }
  if (before?.room === after.room) {
    for (const thing of without(after.things, before.things)) {
      if (artOfThing(art, thing.name).hotspot !== false) aside("You notice {}.", thing);
    }
  }
  for (const ending of after.endings) {
    if (!before?.endings.includes(ending))
      told.push({ kind: "ending", text: wording.say(capitalized(spoken(ending))) });
  }
  return told;
}

function without<T extends { name: string }>(all: T[], others: T[]): T[] {
  const names = new Set(others.map(({ name }) => name));
  return all.filter(({ name }) => !names.has(name));
}
