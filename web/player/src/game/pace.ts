import type { Line } from "@fabula/runtime";

import type { Play } from "./play.js";
import type { Settings } from "./settings.js";

const factors = { manual: 1, slow: 0.6, normal: 1, fast: 1.8, instant: 1 };
/** So that a game that never settles can't hold the page up. */
const mostLeaps = 200;

/** Tells a line from the others that are being said. */
export function keyOf(line: Line): string {
  return `${line.speaker} ${line.ends} ${line.id ?? line.text}`;
}

/** What the pace depends on, besides the game. */
export interface Audience {
  settings: Settings;
  /** Whether walks can be seen. */
  pictured: () => boolean;
  /** Whether a line's recording is still playing. */
  hearing: (line: Line) => boolean;
}

/**
 * Turns real time into game time. Text speed, recordings and skipping only make the game's clock go faster or slower,
 * so they can't change what happens in it.
 */
export class Pace {
  /** What is left over of a millisecond. */
  #carry = 0;
  #line = { key: "", rate: 1 };

  constructor(
    private readonly play: Play,
    private readonly audience: Audience,
  ) {}

  pass(ms: number): void {
    const { play } = this;
    const { speed, patient } = this.audience.settings;
    const line = this.#firstLine();
    const { now } = play.vm;
    const rate = (play.view.busy ? factors[speed] : 1) * (line ? this.#readingRate(line, line.ends - now) : 1);
    this.#carry += ms * rate;
    const whole = Math.floor(this.#carry);
    this.#carry -= whole;
    const next = Math.min(now + whole, play.view.due ?? Infinity);
    const kept = line && next >= line.ends && (speed === "manual" || this.audience.hearing(line));
    if (whole > 0 && !kept && !(patient && play.view.due === null)) this.#advanceTo(next);
    this.leap();
  }

  /** Passes over what the player needn't wait for: walks that can't be seen, and at `instant` lines and delays. */
  leap(): void {
    const { play, audience } = this;
    const dull = () => (play.view.busy ? audience.settings.speed === "instant" : !audience.pictured());
    for (let leaps = 0; leaps < mostLeaps && !play.stopped && play.view.due !== null && dull(); ++leaps) {
      this.#advanceTo(play.view.due);
    }
  }

  /** Ends the line that is being said, or else the walk or delay. */
  skip(): void {
    const end = this.#firstLine()?.ends ?? this.play.view.due;
    if (end !== null) this.#advanceTo(end);
    this.leap();
  }

  #advanceTo(time: number): void {
    this.play.advance(Math.max(0, time - this.play.vm.now));
  }

  #firstLine(): Line | undefined {
    return this.play.view.lines.filter((line) => !line.background).sort((a, b) => a.ends - b.ends)[0];
  }

  /** A line lasts as long as its author says, or as it takes to read if that is longer. */
  #readingRate(line: Line, left: number): number {
    const key = keyOf(line);
    if (this.#line.key !== key)
      this.#line = { key, rate: Math.min(1, Math.max(left, 1) / (600 + 55 * line.text.length)) };
    return this.#line.rate;
  }
}
