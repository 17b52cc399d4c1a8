import type { Effect, Point, Thing, View } from "@fabula/runtime";

import { type Art, artOfThing } from "./art.js";
import { textOf } from "./transcript.js";

const compass = ["Right", "FrontRight", "Front", "FrontLeft", "Left", "BackLeft", "Back", "BackRight"];

/** Which way each thing looks. The VM knows only of `setDirection`, but a walker looks where it is going. */
export class Facing {
  readonly #turned = new Map<string, string>();
  /** What each walker is making for. */
  readonly #goals = new Map<string, string>();

  constructor(private readonly art: Art) {}

  of(thing: Thing): string {
    return this.#turned.get(thing.name) ?? thing.direction;
  }

  follow(effects: Effect[], before: View | null, after: View): void {
    for (const { name, position, walking } of before?.room === after.room ? before.things : []) {
      const now = walking ? thingIn(after, name) : undefined;
      if (now) this.#turn(name, position, now.position);
      if (now && !now.walking) this.#arrive(name, after);
    }
    for (const { effect, args } of effects) {
      const who = textOf(args[0]);
      if (effect === "setDirection") this.#turned.delete(args.length > 1 ? who : (after.player ?? ""));
      if (effect === "walkToPos") this.#goals.delete(who);
      if (effect === "walkToObj") {
        this.#goals.set(who, textOf(args[1]));
        if (!thingIn(after, who)?.walking) this.#arrive(who, after);
      }
    }
  }

  #arrive(who: string, view: View): void {
    const name = this.#goals.get(who);
    if (name === undefined) return;
    this.#goals.delete(who);
    const [walker, goal] = [thingIn(view, who), thingIn(view, name)];
    const { face } = artOfThing(this.art, name);
    if (face !== undefined) this.#turned.set(who, face);
    else if (walker && goal) this.#turn(who, walker.position, goal.position);
  }

  #turn(who: string, [x, y]: Point, [toX, toY]: Point): void {
    if (x === toX && y === toY) return;
    this.#turned.set(who, compass.at(Math.round(Math.atan2(toY - y, toX - x) / (Math.PI / 4))) ?? "Front");
  }
}

function thingIn(view: View, name: string): Thing | undefined {
  return view.things.find((thing) => thing.name === name);
}
