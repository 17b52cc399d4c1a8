import { check, FabulaError } from "./error.js";
import type { Address, Exports } from "./exports.js";
import { type Loan, Memory, type Value } from "./values.js";

/** What bridge.cpp tells of, and its details. The answer counts for an offer. */
export type Listener = (news: string, details: Value) => boolean;

const errorSize = 1024;

/** One copy of the WebAssembly, with its memory and the VMs that live there. */
export class Instance {
  readonly listeners = new Map<Address, Listener>();

  private constructor(
    readonly c: Exports,
    readonly memory: Memory,
  ) {}

  static async of(code: WebAssembly.Module): Promise<Instance> {
    const tell = (vm: Address, news: Address, details: Address): number =>
      Number(instance.listeners.get(vm >>> 0)?.(instance.memory.text(news), instance.memory.value(details >>> 0)) ?? 0);
    // The VM does no I/O: the C library names these for its last words, its environment and its growth.
    const imports: Record<string, WebAssembly.ModuleImports> = { fabula: { tell } };
    for (const { module, name } of WebAssembly.Module.imports(code)) (imports[module] ??= {})[name] ??= standIn(name);
    const c = (await WebAssembly.instantiate(code, imports)).exports as unknown as Exports;
    const instance = new Instance(c, new Memory(c));
    c._initialize();
    return instance;

    function standIn(name: string): (...args: number[]) => number {
      return (count = 0, size = 0) => {
        if (name === "environ_sizes_get") for (const at of [count, size]) instance.memory.view.setUint32(at, 0);
        else if (name !== "environ_get" && name !== "emscripten_notify_memory_growth") {
          throw new FabulaError("failed", `the runtime has stopped, in ${name}`);
        }
        return 0;
      };
    }
  }

  /** For a function that makes a module or a VM. */
  create(make: (loan: Loan, result: Address, error: Address) => number): Address {
    return this.memory.lend((loan) => {
      const result = loan.space();
      const error = loan.space(errorSize);
      check(make(loan, result, error), () => this.memory.text(error));
      return this.memory.word(result);
    });
  }
}

/** An object in an instance, until it is freed. */
export class Handle {
  #address: Address;

  constructor(
    readonly instance: Instance,
    address: Address,
    private readonly noun: string,
  ) {
    this.#address = address;
  }

  get address(): Address {
    if (this.#address === 0) throw new FabulaError("misuse", `the ${this.noun} has been freed`);
    return this.#address;
  }

  free(release: (address: Address) => void): void {
    if (this.#address !== 0) release(this.#address);
    this.#address = 0;
  }
}
