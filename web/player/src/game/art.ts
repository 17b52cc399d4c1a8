import type { Point } from "@fabula/runtime";

// `art` of fabula.json, as docs/art.md describes it. The compiler has checked it.

export type Size = [width: number, height: number];
export type Rect = [x: number, y: number, width: number, height: number];
/** The same in every language, or one for each tag. */
export type Text = string | Record<string, string>;

export interface Art {
  size?: Size;
  pixelated?: boolean;
  cover?: string;
  pictures?: Record<string, string | Animation>;
  sounds?: Record<string, string>;
  verbs?: Record<string, { text?: Text; joiner?: Text }>;
  rooms?: Record<string, RoomArt>;
  things?: Record<string, ThingArt>;
  scenes?: Record<string, { background?: string }>;
  overlays?: Record<string, OverlayArt>;
  buttons?: Button[];
  words?: Record<string, Text>;
}

export interface Animation {
  frames: string[];
  ms?: number;
  loop?: boolean;
  first?: number;
  anchor?: Point;
  mirror?: boolean;
}

export interface RoomArt {
  name?: Text;
  background?: string;
  scales?: { outline?: Point[]; top: number; bottom: number }[];
  walkBehinds?: { outline: Point[]; baseline: number }[];
}

export interface ThingArt {
  name?: Text;
  picture?: string;
  states?: Record<string, string | Record<string, string>>;
  icon?: string;
  color?: string;
  hotspot?: Point[] | false;
  baseline?: number;
  layer?: number;
  scale?: number;
  face?: string;
}

export interface OverlayArt {
  texts?: Record<string, { rect: Rect; color?: string; size?: number }>;
  buttons?: Button[];
}

export interface Button {
  text: Text;
  key?: string;
  click?: string;
  fire?: string;
  send?: string;
  takes?: "entity" | "tile" | "text";
  rect?: Rect;
  picture?: string;
}

/** Authors choose the keys, and `constructor` is as good a name as any. */
export function entry<T>(table: Record<string, T> | undefined, key: string | null): T | undefined {
  return table && key !== null && Object.hasOwn(table, key) ? table[key] : undefined;
}

/** `north` for `quay.north`. */
export function bareName(name: string): string {
  return name.slice(name.lastIndexOf(".") + 1);
}

export function artOfThing(art: Art, name: string): ThingArt {
  return entry(art.things, name) ?? entry(art.things, bareName(name)) ?? {};
}

export function artOfRoom(art: Art, name: string | null): RoomArt {
  return entry(art.rooms, name) ?? {};
}
