import { FabulaError } from "./error.js";
import type { Address, Exports } from "./exports.js";

export type Point = [x: number, y: number];

/** An entity, thing, room or enum member is its name. An int that no number holds exactly is a bigint. */
export type Value = null | boolean | number | bigint | string | Value[] | { [member: string]: Value };

/** `FabulaKind`, and the layout of `FabulaValue`, which bridge.cpp asserts. */
const kind = { none: 0, bool: 1, int: 2, real: 3, string: 4, point: 5, name: 6, list: 7, record: 8, dictionary: 9 };
const offset = { integer: 8, real: 16, x: 24, y: 32, text: 48, size: 52, items: 56, key: 60 };
const valueSize = 64;
const deepest = 256;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Reads an instance's memory, which may move whenever it grows. */
export class Memory {
  #view = new DataView(new ArrayBuffer(0));

  constructor(readonly c: Exports) {}

  get view(): DataView {
    if (this.#view.buffer !== this.c.memory.buffer) this.#view = new DataView(this.c.memory.buffer);
    return this.#view;
  }

  word(at: Address): number {
    return this.view.getUint32(at, true);
  }

  bytes(at: Address, size?: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.c.memory.buffer, at >>> 0, size);
  }

  text(at: Address, size = this.bytes(at).indexOf(0)): string {
    return decoder.decode(this.bytes(at, size));
  }

  value(at: Address): Value {
    const view = this.view;
    switch (this.word(at)) {
      case kind.bool:
        return this.word(at + offset.integer) !== 0;
      case kind.int: {
        const integer = view.getBigInt64(at + offset.integer, true);
        return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
      }
      case kind.real:
        return view.getFloat64(at + offset.real, true);
      case kind.point:
        return [view.getFloat64(at + offset.x, true), view.getFloat64(at + offset.y, true)];
      case kind.string:
      case kind.name:
        return this.text(this.word(at + offset.text), this.word(at + offset.size));
      case kind.list:
        return this.#items(at).map((item) => this.value(item));
      case kind.record:
        return Object.fromEntries(
          this.#items(at).map((item) => [this.text(this.word(item + offset.key)), this.value(item)]),
        );
      case kind.dictionary:
        return Object.fromEntries(
          this.#items(at)
            .filter((_, index) => index % 2 === 1)
            .map((item) => [this.text(this.word(item + offset.key)), this.value(item)]),
        );
      default:
        return null;
    }
  }

  #items(at: Address): Address[] {
    const first = this.word(at + offset.items);
    return Array.from({ length: this.word(at + offset.size) }, (_, index) => first + index * valueSize);
  }

  /** Runs one call, and frees what it has passed in. */
  lend<Result>(call: (loan: Loan) => Result): Result {
    const blocks: Address[] = [];
    try {
      return call(new Loan(this, blocks));
    } finally {
      for (const block of blocks) this.c.free(block);
    }
  }
}

/** Writes the arguments of one call. */
export class Loan {
  constructor(
    private readonly memory: Memory,
    private readonly blocks: Address[],
  ) {}

  /** Zeros, for a result. */
  space(size = valueSize): Address {
    const at = this.memory.c.malloc(size + 1) >>> 0;
    if (at === 0) throw new FabulaError("no-memory", "out of memory");
    this.blocks.push(at);
    this.memory.bytes(at, size + 1).fill(0);
    return at;
  }

  bytes(bytes: Uint8Array): Address {
    const at = this.space(bytes.length);
    this.memory.bytes(at, bytes.length).set(bytes);
    return at;
  }

  name(name: string | null | undefined): Address {
    if (name?.includes("\0")) throw new FabulaError("misuse", "a name can't hold a zero byte");
    return name === null || name === undefined ? 0 : this.bytes(encoder.encode(name));
  }

  value(value: Value): Address {
    return this.values([value]);
  }

  values(values: readonly Value[], depth = 0): Address {
    if (depth > deepest) throw new FabulaError("misuse", "the value is nested too deeply");
    const first = this.space(values.length * valueSize);
    values.forEach((value, index) => this.#write(first + index * valueSize, value, depth));
    return first;
  }

  #put(at: Address, word: number): void {
    this.memory.view.setUint32(at, word, true);
  }

  #write(at: Address, value: Value | undefined, depth: number): void {
    if (value === null || value === undefined) return;
    if (typeof value === "string") {
      const bytes = encoder.encode(value);
      this.#put(at, kind.string);
      this.#put(at + offset.text, this.bytes(bytes));
      this.#put(at + offset.size, bytes.length);
    } else if (typeof value === "object") {
      const keys = Array.isArray(value) ? [] : Object.keys(value);
      const items = Array.isArray(value) ? value : Object.values(value);
      const first = this.values(items, depth + 1);
      keys.forEach((key, index) => this.#put(first + index * valueSize + offset.key, this.name(key)));
      this.#put(at, Array.isArray(value) ? kind.list : kind.record);
      this.#put(at + offset.items, first);
      this.#put(at + offset.size, items.length);
    } else if (typeof value === "number" && (!Number.isSafeInteger(value) || Object.is(value, -0))) {
      this.#put(at, kind.real);
      this.memory.view.setFloat64(at + offset.real, value, true);
    } else {
      const integer = BigInt(value);
      if (BigInt.asIntN(64, integer) !== integer) throw new FabulaError("misuse", "an int has at most 64 bits");
      this.#put(at, typeof value === "boolean" ? kind.bool : kind.int);
      this.memory.view.setBigInt64(at + offset.integer, integer, true);
    }
  }
}
