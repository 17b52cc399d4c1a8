import { FabulaError, type Line } from "@fabula/runtime";

import { artOfRoom } from "./art.js";
import type { Game } from "./bundle.js";
import type { Input } from "./input.js";
import { Pace } from "./pace.js";
import { Play, type Snapshot } from "./play.js";
import { type Settings, textLanguage } from "./settings.js";
import { Shelf } from "./shelf.js";
import { Sound } from "./sound.js";
import { capitalized, spoken, Wording } from "./wording.js";

export interface Notice {
  text: string;
  detail?: string;
  remedy?: { text: string; run: () => void };
}

const storageFull = {
  text: "This browser's storage is full or blocked. You can play on; export a save before you leave.",
};

const mostUndos = 100;
/** Real milliseconds between the autosaves of a game that runs by itself. */
const autosaveEvery = 5000;

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A player's sitting: the game being played, its clock, undo and saves. It knows nothing of how they are drawn. */
export class Session {
  readonly shelf: Shelf;
  settings: Settings;
  wording: Wording;
  play!: Play;
  /** Whether there is a game to go on with, rather than one that nobody has seen yet. */
  underWay = false;
  notice: Notice | null = null;
  /** An input that waits until the game isn't busy. */
  held: { input: Input; deed: string | undefined } | null = null;
  /** Called whenever there is something new to draw. */
  onChange: () => void = () => undefined;

  readonly #sound = new Sound(this);
  /** In a preview, the game may be older than the latest edit. */
  #newest: Game;
  #pace!: Pace;
  #past: Snapshot[] = [];
  #paused = true;
  /** Real milliseconds of play since the last autosave, or null if there has been none. */
  #unsaved: number | null = null;
  #warned = false;
  #drawn = { view: "", entries: 0 };

  constructor(public game: Game) {
    this.#newest = game;
    this.shelf = new Shelf(game.id);
    this.settings = this.shelf.settings;
    this.wording = this.#wordingOf(game);
    const autosave = this.shelf.read(this.shelf.autosave);
    const text = "Your saved game doesn't fit this version. It is kept among the saves.";
    if (autosave && !this.#resume(autosave.snapshot, game, text)) this.shelf.keepAutosave();
    if (!this.underWay) this.#begin();
  }

  get canUndo(): boolean {
    return this.#past.length > 0;
  }

  /** Whether the current room has a background. */
  pictured(): boolean {
    return artOfRoom(this.game.art, this.play.view.room).background !== undefined;
  }

  hearing(line: Line): boolean {
    return this.#sound.speaks(line);
  }

  /** The latest moment that can be saved. */
  get latest(): Snapshot | undefined {
    if (!this.play.stopped) return this.play.snapshot();
    return this.#past.at(-1) ?? this.shelf.read(this.shelf.autosave)?.snapshot;
  }

  pause(paused: boolean): void {
    this.#paused = paused;
    if (paused) {
      this.#sound.follow(this.play.view, true);
      this.autosave();
    } else {
      this.#settle();
    }
  }

  /** Lets real time pass. */
  tick(ms: number): void {
    if (this.#paused || this.play.stopped) return;
    this.#pace.pass(ms);
    this.#release();
    this.#unsaved = (this.#unsaved ?? 0) + ms;
    if (this.#unsaved >= autosaveEvery) this.autosave();
    this.#sound.follow(this.play.view, false);
    const drawn = {
      view: JSON.stringify([this.play.view, this.play.stopped]),
      entries: this.play.transcript.at(-1)?.number ?? 0,
    };
    if (drawn.view !== this.#drawn.view || drawn.entries !== this.#drawn.entries) this.onChange();
    this.#drawn = drawn;
  }

  /** While the game is busy only an answer goes through: `fabula verify` counts on that. The rest waits its turn. */
  give(input: Input, deed?: string): void {
    const { view, stopped } = this.play;
    if (stopped) return;
    if (input.kind === "answer" || !view.busy) {
      this.#take(input, deed);
    } else {
      if (!view.cutscene) this.held = { input, deed };
      this.#pace.skip();
    }
    this.#settle();
  }

  skip(): void {
    this.#pace.skip();
    this.#settle();
  }

  /** For a player whose clock stands still. */
  wait(ms: number): void {
    this.play.advance(ms);
    this.#settle();
  }

  dropHeld(): void {
    this.held = null;
    this.onChange();
  }

  undo(): void {
    const snapshot = this.#past.pop();
    if (snapshot) this.#resume(snapshot, this.game, "That move can't be taken back in this version.");
    this.#settle();
  }

  restart(): void {
    this.#remember();
    this.notice = null;
    this.#begin();
    this.#settle();
  }

  /** A save that is refused leaves the game as it was. */
  load(snapshot: Snapshot): void {
    const before = this.play.stopped ? null : this.play.snapshot();
    const refusal = "That save can't be loaded. Your game goes on as it was.";
    this.notice = null;
    if (this.#resume(snapshot, this.game, refusal) && before) this.#remember(before);
    this.#settle();
  }

  save(name: string): void {
    if (this.#store(name)) this.onChange();
    else this.tell(storageFull);
  }

  /** Writes only what is new, so that a page that is merely open doesn't overwrite another's game. */
  autosave(): void {
    if (this.#unsaved === null || this.play.stopped) return;
    this.#unsaved = null;
    if (this.#store(this.shelf.autosave) || this.#warned) return;
    this.#warned = true;
    this.tell(storageFull);
  }

  discard(name: string): void {
    this.shelf.remove(name);
    this.onChange();
  }

  /** Carries the running game over to an edited one. */
  update(game: Game): void {
    const snapshot = this.latest;
    this.#newest = game;
    this.notice = null;
    if (!snapshot) {
      this.restart();
      return;
    }
    this.#resume(snapshot, game, "The running game doesn't fit this edit, and goes on with its old code.");
    this.#settle();
  }

  configure(changes: Partial<Settings>): void {
    this.shelf.settings = this.settings = { ...this.settings, ...changes };
    this.wording = this.#wordingOf(this.game);
    // The opening has been told already, perhaps in another language.
    if (this.underWay) this.play.setWording(this.wording);
    else this.#begin();
    this.onChange();
  }

  tell(notice: Notice | null): void {
    this.notice = notice;
    this.onChange();
  }

  /** The page's own mistakes are shown as a script's are. */
  fail(error: unknown): void {
    this.play.failure ??= messageOf(error);
    this.onChange();
  }

  #wordingOf(game: Game): Wording {
    return new Wording(game.art, textLanguage(game, this.settings), game.language);
  }

  #begin(): void {
    this.#sound.cut();
    this.game = this.#newest;
    this.wording = this.#wordingOf(this.game);
    this.#adopt(Play.begin(this.game, this.wording, this.#sound.hear));
  }

  #take(input: Input, deed: string | undefined): void {
    this.held = null;
    const before = this.play.snapshot();
    if (this.play.give(input, deed) && input.kind !== "walk") this.#remember(before);
    this.#pace.leap();
  }

  #release(): void {
    const { view, stopped } = this.play;
    // The player had something else in mind than what has now begun.
    if (stopped || view.over || view.cutscene || view.options.length > 0) this.held = null;
    if (this.held && !view.busy) this.#take(this.held.input, this.held.deed);
  }

  /** Follows up what the player has just done. */
  #settle(): void {
    this.underWay = true;
    this.#pace.leap();
    this.#release();
    this.#sound.follow(this.play.view, this.#paused);
    this.#unsaved ??= 0;
    this.autosave();
    this.onChange();
  }

  #store(name: string): boolean {
    const snapshot = this.latest;
    if (!snapshot) return true;
    const { room, roomDescription, scene } = this.play.view;
    const place = room === null ? capitalized(spoken(scene ?? "")) : this.wording.room(room, roomDescription).heading;
    return this.shelf.write(name, { time: Date.now(), place, snapshot });
  }

  #remember(snapshot = this.play.stopped ? undefined : this.play.snapshot()): void {
    if (snapshot) this.#past = [...this.#past.slice(1 - mostUndos), snapshot];
  }

  /** If the snapshot is refused, tells the player `refusal` and gives false. */
  #resume(snapshot: Snapshot, game: Game, refusal: string, anyway = false): boolean {
    const wording = this.#wordingOf(game);
    try {
      this.#adopt(Play.resume(game, wording, this.#sound.hear, snapshot, anyway));
    } catch (error) {
      const run = () => {
        this.#remember();
        this.#resume(snapshot, game, refusal, true);
        this.#settle();
      };
      const fixable = !anyway && error instanceof FabulaError && error.status === "refused";
      this.notice = {
        text: refusal,
        detail: messageOf(error),
        ...(fixable && { remedy: { text: "Load what fits", run } }),
      };
      return false;
    }
    [this.game, this.wording, this.underWay] = [game, wording, true];
    this.#sound.cut();
    if (anyway) this.notice = { text: "Some of the save was left out.", detail: this.play.dropped };
    return true;
  }

  #adopt(play: Play): void {
    (this.play as Play | undefined)?.vm.free();
    this.play = play;
    this.held = null;
    this.#pace = new Pace(play, this);
  }
}
