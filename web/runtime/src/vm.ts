import { configOf, listener, microseconds } from "./callbacks.js";
import { check, FabulaError } from "./error.js";
import type { Address, Exports } from "./exports.js";
import { Handle } from "./instance.js";
import type { Options } from "./options.js";
import type { Module } from "./runtime.js";
import type { Loan, Memory, Value } from "./values.js";
import type { TileMap, View } from "./view.js";

/**
 * One play of a game. Each input runs scripts until all of them wait; only `advance` and `settle` move time.
 * Whatever doesn't succeed throws a `FabulaError`.
 */
export class VM {
  readonly #handle: Handle;
  readonly #c: Exports;
  readonly #memory: Memory;

  /** @internal */
  constructor(module: Handle, options: Options) {
    const { instance } = module;
    this.#c = instance.c;
    this.#memory = instance.memory;
    const address = instance.create((loan, vm, error) =>
      this.#c.fabula_web_vm_new(module.address, loan.value(configOf(options)), vm, error),
    );
    instance.listeners.set(address, listener(instance, address, options));
    this.#handle = new Handle(instance, address, "VM");
  }

  /** Cancels its requests, and tells native classes of their entities' end. */
  free(): void {
    this.#handle.free((address) => {
      this.#do((vm) => this.#c.fabula_vm_free(vm));
      this.#handle.instance.listeners.delete(address);
    });
  }

  /** In milliseconds. */
  get now(): number {
    return Number(this.#c.fabula_now(this.#handle.address)) / 1000;
  }

  start(): void {
    this.#do((vm) => this.#c.fabula_start(vm));
  }

  /** To the nearest microsecond. */
  advance(ms: number): void {
    this.#do((vm) => this.#c.fabula_advance(vm, microseconds(ms)));
  }

  /** Advances until the lines, walks and delays that the VM times are over, but for those in the background. */
  settle(): void {
    this.#do((vm) => this.#c.fabula_settle(vm));
  }

  sentence(verb: string, first?: string, second?: string): void {
    this.#do((vm, loan) => this.#c.fabula_sentence(vm, loan.name(verb), loan.name(first), loan.name(second)));
  }

  /** A verb, a thing, a sprite or a hotspot. */
  click(name: string): void {
    this.#do((vm, loan) => this.#c.fabula_click(vm, loan.name(name)));
  }

  key(name: string): void {
    this.#do((vm, loan) => this.#c.fabula_key(vm, loan.name(name)));
  }

  /** A click on the floor. */
  walk(x: number, y: number): void {
    this.#do((vm) => this.#c.fabula_walk(vm, x, y));
  }

  /** For an open choice, an option's number from 1 or a part of its text. Otherwise it is queued for whoever asks. */
  answer(answer: Value): void {
    this.#do((vm, loan) => this.#c.fabula_answer(vm, loan.value(answer)));
  }

  fire(event: string): void {
    this.#do((vm, loan) => this.#c.fabula_fire(vm, loan.name(event)));
  }

  /** `target` is an entity's name, or a class's for all of its entities. `message` is without its `On`. */
  send(target: string, message: string, ...args: Value[]): void {
    this.#do((vm, loan) =>
      this.#c.fabula_send(vm, loan.name(target), loan.name(message), loan.values(args), args.length),
    );
  }

  /** A routine that doesn't wait, and is no method. */
  call(routine: string, ...args: Value[]): Value {
    return this.#read((vm, loan, result) =>
      this.#c.fabula_call(vm, loan.name(routine), loan.values(args), args.length, result),
    );
  }

  /** Ends a line, a walk or a latent call. */
  finish(request: number, result: Value = null): void {
    this.#do((vm, loan) => this.#c.fabula_finish(vm, BigInt(request), loan.value(result)));
  }

  /** A BCP 47 tag. The language is the host's, and no part of a save. */
  setLanguage(tag: string): void {
    this.#do((vm, loan) => this.#c.fabula_set_language(vm, loan.name(tag)));
  }

  /** A load repeats no effects, so draw from this. */
  look(): View {
    return this.#read((vm, _, view) => this.#c.fabula_look(vm, view)) as unknown as View;
  }

  /** Without a name, the first. Null if there is none. */
  map(name?: string): TileMap | null {
    return this.#read((vm, loan, map) => this.#c.fabula_get_map(vm, loan.name(name), map)) as TileMap | null;
  }

  getGlobal(name: string): Value {
    return this.#read((vm, loan, value) => this.#c.fabula_get_global(vm, loan.name(name), value));
  }

  setGlobal(name: string, value: Value): void {
    this.#do((vm, loan) => this.#c.fabula_set_global(vm, loan.name(name), loan.value(value)));
  }

  /** Of the oldest entity of this name. `state` reads like a field. */
  getField(entity: string, name: string): Value {
    return this.#read((vm, loan, value) => this.#c.fabula_get_field(vm, this.#find(entity), loan.name(name), value));
  }

  setField(entity: string, name: string, value: Value): void {
    this.#do((vm, loan) => this.#c.fabula_set_field(vm, this.#find(entity), loan.name(name), loan.value(value)));
  }

  /** The entities of an REA type, in creation order, named as in traces. */
  names(type: string): string[] {
    return this.#read((vm, loan, names) => this.#c.fabula_get_names(vm, loan.name(type), names)) as string[];
  }

  /** One field of all those entities, or of the first `limit`. */
  column(type: string, field: string, limit = Infinity): Value[] {
    const memory = this.#memory;
    return memory.lend((loan) => {
      const [count, x, y] = [loan.space(), loan.space(), loan.space()];
      this.#do((vm) => this.#c.fabula_web_column(vm, loan.name(type), loan.name(field), count, x, y));
      const real = (array: Address, row: number) => memory.view.getFloat64(memory.word(array) + row * 8, true);
      return Array.from({ length: Math.min(memory.word(count), limit) }, (_, row) => {
        if (memory.word(x) === 0) return this.getCell(type, field, row);
        return memory.word(y) === 0 ? real(x, row) : [real(x, row), real(y, row)];
      });
    });
  }

  getCell(type: string, field: string, row: number): Value {
    return this.#read((vm, loan, value) => this.#c.fabula_get_cell(vm, loan.name(type), loan.name(field), row, value));
  }

  setCell(type: string, field: string, row: number, value: Value): void {
    this.#do((vm, loan) => this.#c.fabula_set_cell(vm, loan.name(type), loan.name(field), row, loan.value(value)));
  }

  /** Creates an REA entity. Fields that are left out are zero. */
  addRow(type: string, fields: Record<string, Value> = {}, name?: string): void {
    this.#do((vm, loan) => this.#c.fabula_add_row(vm, loan.name(type), loan.name(name), loan.value(fields)));
  }

  /** The same bytes as a native save. */
  save(): Uint8Array<ArrayBuffer> {
    const memory = this.#memory;
    return memory.lend((loan) => {
      const [bytes, size] = [loan.space(), loan.space()];
      this.#do((vm) => this.#c.fabula_save(vm, bytes, size));
      return memory.bytes(memory.word(bytes), memory.word(size)).slice();
    });
  }

  /**
   * A save that has no certain place in the scripts is refused, and the game goes on as it was. With `anyway` what fits
   * is taken, and the result lists what was dropped, a line each.
   */
  load(save: Uint8Array, anyway = false): string {
    this.#do((vm, loan) => this.#c.fabula_load(vm, loan.bytes(save), save.length, Number(anyway)));
    return this.#reason();
  }

  /** Carries the running state over to another build of the game, likewise. */
  reload(module: Module, anyway = false): string {
    const { handle } = module;
    if (handle.instance !== this.#handle.instance) throw new FabulaError("misuse", "the module is another runtime's");
    this.#do((vm) => this.#c.fabula_reload(vm, handle.address, Number(anyway)));
    return this.#reason();
  }

  #reason(): string {
    return this.#memory.text(this.#c.fabula_error(this.#handle.address));
  }

  #do(call: (vm: Address, loan: Loan) => number): void {
    const status = this.#memory.lend((loan) => call(this.#handle.address, loan));
    check(status, () => this.#reason());
  }

  #read(call: (vm: Address, loan: Loan, result: Address) => number): Value {
    return this.#memory.lend((loan) => {
      const result = loan.space();
      check(call(this.#handle.address, loan, result), () => this.#reason());
      return this.#memory.value(result);
    });
  }

  #find(name: string): bigint {
    return this.#memory.lend((loan) => {
      const entity = loan.space();
      this.#do((vm) => this.#c.fabula_find(vm, loan.name(name), entity));
      return this.#memory.view.getBigInt64(entity, true);
    });
  }
}
