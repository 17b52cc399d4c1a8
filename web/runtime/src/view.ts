import type { Point } from "./values.js";

/** All that there is to draw. Times are milliseconds of game time. */
export interface View {
  room: string | null;
  /** Empty if it has none. */
  roomDescription: string;
  floor: Point[][];
  holes: Point[][];
  /** Those visible in the room, the player too. */
  things: Thing[];
  player: string | null;
  inventory: string[];
  /** The inventory, with its descriptions. */
  carried: { name: string; description: string }[];
  verbs: string[];
  /** For each verb: whether it is a sentence by itself, whether it may take an object, and whether a second. */
  grammar: { name: string; alone: boolean; one: boolean; two: boolean }[];
  /** Whether the game has `on click` triggers. */
  clicks: boolean;
  /** Those being said. */
  lines: Line[];
  /** The texts of the open choice. */
  options: string[];
  /** For each of those, its line's id and tags. */
  ids: (string | null)[];
  tags: string[][];
  /** The best of `languages` for the one that is set. */
  language: string;
  /** The source's first. */
  languages: string[];
  /** Whether an entity waits in `GetPlayerInput`. */
  asks: boolean;
  /** Hold the player's sentences, clicks and walks back meanwhile: `fabula verify` counts on it. */
  busy: boolean;
  /** When the first line, walk or delay outside the background ends. Null if the game has settled. */
  due: number | null;
  cutscene: boolean;
  /** Those reached. */
  endings: string[];
  /** Whether one of them is final. */
  over: boolean;
  scene: string | null;
  /** Those that the scene binds. */
  keys: string[];
  sprites: Sprite[];
  overlays: { name: string; texts: Record<string, string> }[];
  /** Those that loop. */
  sounds: string[];
  /** Scriptarin's, oldest first. */
  entities: Entity[];
  /** REA's types. `VM.names` and `VM.column` give their entities. */
  types: { name: string; count: number; fields: string[] }[];
}

export interface Thing {
  name: string;
  description: string;
  character: boolean;
  position: Point;
  direction: string;
  animation: string;
  walking: boolean;
  /** For an exit, the verb that takes it. */
  exit: string | null;
}

export interface Line {
  speaker: string;
  text: string;
  id: string | null;
  tags: string[];
  /** When it is over, unless the host has taken it. */
  ends: number;
  background: boolean;
}

export interface Sprite {
  name: string;
  image: string;
  position: Point;
  /** Whether a click on it does anything. */
  action: boolean;
  hotspots: { name: string; rect: [x: number, y: number, width: number, height: number] }[];
}

export interface Entity {
  name: string;
  class: string;
  state: string;
  position: Point;
  /** These four are its fields `Map`, `Glyph`, `IsPlayer` and `Alive`, where it has them. */
  map: string | null;
  glyph: string;
  player: boolean;
  alive: boolean;
}

export interface TileMap {
  name: string;
  width: number;
  height: number;
  /** A character for each tile: `#` is solid, `>` leads to another map, and `.` is open. */
  rows: string[];
}
