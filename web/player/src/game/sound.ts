import type { Effect, Line, View } from "@fabula/runtime";

import { entry } from "./art.js";
import type { Game } from "./bundle.js";
import { keyOf } from "./pace.js";
import { type Settings, voiceLanguage } from "./settings.js";
import { textOf } from "./transcript.js";
import { lineage } from "./wording.js";

interface Track {
  kind: "once" | "loop" | "voice";
  url: string;
  audio: HTMLAudioElement;
  /** It has ended, or can't be played. */
  over: boolean;
}

/** Plays a game's sounds and recordings. It uses `<audio>`, which unlike `fetch` can read files beside the page. */
export class Sound {
  #tracks = new Map<string, Track>();
  #paused = true;

  constructor(private readonly source: { game: Game; settings: Settings }) {}

  readonly hear = ({ effect, args }: Effect): void => {
    if (effect !== "playSound" && effect !== "stopSound") return;
    const name = textOf(args[0]);
    this.#stop(`once ${name}`);
    if (effect === "playSound") this.#start("once", `once ${name}`, this.#soundUrl(name));
  };

  /** Loops and recordings follow from the view, so they are right after a load too. */
  follow(view: View, paused: boolean): void {
    const wanted = new Map<string, [Track["kind"], string | undefined]>();
    for (const name of view.sounds) wanted.set(`loop ${name}`, ["loop", this.#soundUrl(name)]);
    for (const line of view.lines) wanted.set(keyOf(line), ["voice", this.#voiceUrl(line)]);
    for (const [key, { kind, url }] of this.#tracks) {
      if (kind !== "once" && wanted.get(key)?.[1] !== url) this.#stop(key);
    }
    for (const [key, [kind, url]] of wanted) if (!this.#tracks.has(key)) this.#start(kind, key, url);

    const toggled = paused !== this.#paused;
    this.#paused = paused;
    for (const track of this.#tracks.values()) {
      track.audio.volume = this.source.settings.volume;
      if (toggled && paused) track.audio.pause();
      else if (toggled && !track.over) this.#play(track);
    }
  }

  speaks(line: Line): boolean {
    return this.#tracks.get(keyOf(line))?.over === false;
  }

  /** For a jump in time. Loops go on if the new view has them. */
  cut(): void {
    for (const [key, { kind }] of this.#tracks) if (kind !== "loop") this.#stop(key);
  }

  #soundUrl(name: string): string | undefined {
    const { art, files } = this.source.game;
    return entry(files, entry(art.sounds, name) ?? null);
  }

  #voiceUrl({ id }: Line): string | undefined {
    const { game, settings } = this.source;
    const language = voiceLanguage(game, settings);
    if (language === undefined) return undefined;
    return lineage(language)
      .map((tag) => entry(entry(game.voices, tag), id))
      .find(Boolean);
  }

  #start(kind: Track["kind"], key: string, url: string | undefined): void {
    if (url === undefined) return;
    const track = { kind, url, audio: new Audio(url), over: false };
    track.audio.loop = kind === "loop";
    track.audio.volume = this.source.settings.volume;
    track.audio.onended = track.audio.onerror = () => (track.over = true);
    this.#tracks.set(key, track);
    if (!this.#paused) this.#play(track);
  }

  #play(track: Track): void {
    // A pause aborts the start, and is no failure. A loop that the browser holds back is tried again after one.
    track.audio.play().catch(() => (track.over = !this.#paused && track.kind !== "loop"));
  }

  #stop(key: string): void {
    this.#tracks.get(key)?.audio.pause();
    this.#tracks.delete(key);
  }
}
