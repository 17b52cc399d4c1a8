import { entry } from "./art.js";
import type { Game } from "./bundle.js";
import { lineage } from "./wording.js";

export interface Settings {
  /** `manual` keeps each line until the player goes on. */
  speed: "manual" | "slow" | "normal" | "fast" | "instant";
  /** Whether the game's clock stands still while the player thinks. */
  patient: boolean;
  /** Null follows the browser. */
  language: string | null;
  /** A language, or `off`. Null follows the text. */
  voice: string | null;
  volume: number;
}

export const defaults: Settings = { speed: "normal", patient: false, language: null, voice: null, volume: 1 };

export function languagesOf(game: Game): string[] {
  return [...new Set([game.language, ...game.languages])];
}

export function textLanguage(game: Game, { language }: Settings): string {
  const offered = languagesOf(game);
  const wanted = [...(language === null ? [] : [language]), ...navigator.languages].flatMap(lineage);
  const match = (tag: string) =>
    offered.find((one) => one === tag) ?? offered.find((one) => lineage(one).includes(tag));
  return wanted.map(match).find(Boolean) ?? game.language;
}

/** The language of the recordings to play, if any. */
export function voiceLanguage(game: Game, settings: Settings): string | undefined {
  if (settings.voice === "off") return undefined;
  const wanted = [settings.voice, ...lineage(textLanguage(game, settings)), game.language];
  return wanted.find((tag) => entry(game.voices, tag) !== undefined) ?? undefined;
}
