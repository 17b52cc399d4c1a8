import type { Point, Value } from "./values.js";

/** Something that the player would notice, as `fabula run --trace json` has it. */
export interface Effect {
  /** In milliseconds. */
  t: number;
  effect: string;
  args: Value[];
  /** Of `sayLine`: the line's id, which is null for text that is no line. */
  id?: string | null;
  /** Of `options`. */
  ids?: (string | null)[];
  /** Of `sayLine`, a list; of `options`, a list for each. */
  tags?: string[] | string[][];
}

/** A line or a walk that is beginning. */
export interface Offer extends Effect {
  request: number;
  /** What it would take if it were left to the VM. */
  ms: number;
  /** A walk's way across the floor. */
  path: Point[];
  /** It began before the save that is being loaded. */
  resumed: boolean;
}

/** An error in a script. */
export interface Fault {
  /** The name of the entity, REA row or script whose code it was, or an empty text. */
  subject: string;
  message: string;
  /** With the place and the stack. */
  report: string;
}

export interface Call {
  /** The entity's name, for a method. */
  self: string | null;
  args: Value[];
  /** This latent call began before the save that is being loaded. */
  resumed: boolean;
  /** In a latent function: leaves the script waiting, and gives the request for `VM.finish`. */
  defer: () => number;
}

export interface NativeFunction {
  /** As `(int, string): bool`, `()` or `latent (real)`. */
  signature: string;
  call: (call: Call) => Value | undefined;
}

export interface NativeField {
  type: string;
  get: (self: string | null) => Value;
  set: (self: string | null, value: Value) => void;
}

export interface NativeClass {
  created?: (self: string, resumed: boolean) => void;
  destroyed?: (self: string) => void;
}

/** A callback may read its VM, and `send`, `fire` and `finish`. One that throws fails the script. */
export interface Options {
  seed?: number | bigint;
  /** A frame's length in milliseconds: 20. */
  frame?: number;
  /** At one instant of game time: 100 million. */
  maxSteps?: number;
  /** The bytes that scripts may hold: 1 GiB. */
  maxMemory?: number;

  onEffect?: (effect: Effect) => void;
  /** Returns true to take the line or walk over. Its script then waits for `VM.finish`. */
  takeOver?: (offer: Offer) => boolean;
  /** A request is void: its walk was interrupted, its script stopped, or another state was loaded. */
  onCancel?: (request: number) => void;
  /** Returns true to end only the code that failed, and go on. Otherwise the game stops. */
  onError?: (fault: Fault) => boolean;

  /** By name: `Luck`, `Door.Creak`. */
  functions?: Record<string, NativeFunction>;
  fields?: Record<string, NativeField>;
  classes?: Record<string, NativeClass>;
  /** Lets natives go unbound. They then behave as in `fabula run`. */
  standIn?: boolean;
}
