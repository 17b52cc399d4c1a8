import type { Snapshot } from "./play.js";
import { defaults, type Settings } from "./settings.js";

export interface Saved {
  /** When it was written, as `Date.now` has it. */
  time: number;
  place: string;
  snapshot: Snapshot;
}

export const slots = ["slot 1", "slot 2", "slot 3", "slot 4", "slot 5"];

/**
 * A game's saves and settings, in the browser's storage under the game's id. What storage won't take is held for as
 * long as the page is open.
 */
export class Shelf {
  readonly #prefix: string;
  readonly #unstored = new Map<string, string>();
  /** Autosaves are numbered, so that one can be kept without copying it, which full storage wouldn't allow. */
  #autosave: number;

  constructor(id: string) {
    this.#prefix = `fabula:${JSON.stringify(id)}:`;
    this.#autosave = Number(this.#get("autosave")) || 0;
  }

  get autosave(): string {
    return `autosave ${this.#autosave}`;
  }

  /** The autosaves that have been set aside, newest first. */
  get kept(): string[] {
    const names = Array.from({ length: this.#autosave }, (_, number) => `autosave ${number}`);
    return names.filter((name) => this.read(name)).reverse();
  }

  /** Leaves the autosave as it is from now on, and begins another. */
  keepAutosave(): void {
    this.#set("autosave", String(++this.#autosave));
  }

  read(name: string): Saved | undefined {
    const saved = this.#parse(name) as Partial<Saved> | null;
    return typeof saved?.snapshot?.save === "string" ? (saved as Saved) : undefined;
  }

  /** False if it will be gone with the page. */
  write(name: string, saved: Saved): boolean {
    return this.#set(name, JSON.stringify(saved));
  }

  remove(name: string): void {
    this.#unstored.delete(name);
    attempt(() => localStorage.removeItem(this.#prefix + name));
  }

  get settings(): Settings {
    return { ...defaults, ...(this.#parse("settings") as Partial<Settings> | null) };
  }

  set settings(settings: Settings) {
    this.#set("settings", JSON.stringify(settings));
  }

  #parse(name: string): unknown {
    return attempt(() => JSON.parse(this.#get(name) ?? "null") as unknown)?.value ?? null;
  }

  #get(name: string): string | null {
    return this.#unstored.get(name) ?? attempt(() => localStorage.getItem(this.#prefix + name))?.value ?? null;
  }

  #set(name: string, text: string): boolean {
    const stored = attempt(() => localStorage.setItem(this.#prefix + name, text)) !== null;
    if (stored) this.#unstored.delete(name);
    else this.#unstored.set(name, text);
    return stored;
  }
}

/** Where storage is blocked, even naming it throws. */
function attempt<T>(action: () => T): { value: T } | null {
  try {
    return { value: action() };
  } catch {
    return null;
  }
}
