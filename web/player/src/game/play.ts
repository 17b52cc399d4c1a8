import { type Effect, FabulaError, type View, type VM } from "@fabula/runtime";

import { fromBase64, type Game, toBase64 } from "./bundle.js";
import { Facing } from "./facing.js";
import { give, type Input } from "./input.js";
import { type Journal, noteInput, noteTime } from "./journal.js";
import { type Entry, extended, narrate } from "./transcript.js";
import type { Wording } from "./wording.js";

/** A moment of a game, as plain data: what a slot holds, and what undo goes back to. */
export interface Snapshot {
  /** The VM's save, in base64. */
  save: string;
  build: string;
  language: string;
  journal: Journal;
  transcript: readonly Entry[];
}

/** A save from a file, of which nothing else is known. */
export function snapshotOf(save: Uint8Array, game: Game): Snapshot {
  const text = toBase64(save);
  const journal = { origin: { save: text }, steps: [] };
  return { save: text, build: game.build, language: game.language, journal, transcript: [] };
}

/**
 * One play of a game, with the record of it. The VM times every line and walk itself, so inputs and the time between
 * them are all that there is to record, and the game is the one that `fabula verify` has searched.
 */
export class Play {
  readonly vm: VM;
  readonly facing: Facing;
  view!: View;
  transcript: readonly Entry[] = [];
  quit = false;
  /** A runtime error's message. */
  failure: string | null = null;
  /** What a load left out. */
  dropped = "";
  #effects: Effect[] = [];
  #language: string;

  private constructor(
    private readonly game: Game,
    private wording: Wording,
    readonly journal: Journal,
    private readonly hear: (effect: Effect) => void,
  ) {
    const seed = "seed" in journal.origin ? journal.origin.seed : 0;
    this.vm = game.module.play({ seed, standIn: true, onEffect: (effect) => this.#effects.push(effect) });
    this.facing = new Facing(game.art);
    this.#language = game.language;
  }

  static begin(game: Game, wording: Wording, hear: (effect: Effect) => void): Play {
    const play = new Play(game, wording, { origin: { seed: Math.floor(Math.random() * 2 ** 32) }, steps: [] }, hear);
    play.#speak(wording.language);
    play.#run(() => play.vm.start(), null);
    return play;
  }

  /** Throws if the save is damaged or, unless `anyway`, doesn't fit this build. */
  static resume(game: Game, wording: Wording, hear: (effect: Effect) => void, from: Snapshot, anyway: boolean): Play {
    const play = new Play(game, wording, { ...from.journal, steps: [...from.journal.steps] }, hear);
    try {
      if (from.build !== game.build) play.journal.steps.push("# The game was updated here.");
      play.#language = from.language;
      play.#speak(wording.language);
      play.dropped = play.vm.load(fromBase64(from.save), anyway);
      play.view = play.vm.look();
      play.transcript = from.transcript;
      if (from.transcript.length === 0) play.#tell([], null);
      return play;
    } catch (error) {
      play.vm.free();
      throw error;
    }
  }

  get stopped(): boolean {
    return this.quit || this.failure !== null;
  }

  snapshot(): Snapshot {
    return {
      save: toBase64(this.vm.save()),
      build: this.game.build,
      language: this.#language,
      journal: { ...this.journal, steps: [...this.journal.steps] },
      transcript: this.transcript,
    };
  }

  /** False if the game refuses it. `deed` is how the transcript puts it. */
  give(input: Input, deed?: string): boolean {
    const { transcript } = this;
    if (deed !== undefined) this.transcript = extended(transcript, [{ kind: "deed", text: deed }]);
    const taken = this.#run(() => give(this.vm, input), this.view);
    if (taken) noteInput(this.journal, input);
    else this.transcript = transcript;
    return taken;
  }

  advance(ms: number): void {
    if (this.stopped) return;
    noteTime(this.journal, ms);
    this.#run(() => this.vm.advance(ms), this.view);
  }

  setWording(wording: Wording): void {
    this.wording = wording;
    if (this.stopped) return;
    this.#speak(wording.language);
    this.view = this.vm.look();
  }

  #speak(language: string): void {
    if (language !== this.game.language || this.#language !== language) this.vm.setLanguage(language);
    if (this.#language !== language) this.journal.steps.push(`language ${language}`);
    this.#language = language;
  }

  #run(action: () => void, before: View | null): boolean {
    try {
      action();
    } catch (error) {
      if (!(error instanceof FabulaError)) throw error;
      if (error.status === "refused") return false;
      if (error.status === "quit") this.quit = true;
      else this.failure = error.message;
    }
    this.view = this.vm.look();
    const effects = this.#effects.splice(0);
    this.#tell(effects, before);
    this.facing.follow(effects, before, this.view);
    effects.forEach(this.hear);
    return true;
  }

  #tell(effects: Effect[], before: View | null): void {
    this.transcript = extended(this.transcript, narrate(effects, before, this.view, this.game.art, this.wording));
  }
}
