import { check, FabulaError } from "./error.js";
import type { Address, Exports } from "./exports.js";
import { type Loan, Memory, type Value } from "./values.js";

/** What bridge.cpp tells of, and its details. The answer counts for an offer. */
export type Listener = (news: string, details: Value) => boolean;

const errorSize = 1024;
/** WASI's ENOSYS. */
const unsupported = 52;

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
    const randomBytes = (at: Address, size: number): number => {
      instance.memory.bytes(at, size).set(Array.from({ length: size }, () => Math.random() * 256));
      return 0;
    };
    const imports = {
      fabula: { tell },
      env: { emscripten_notify_memory_growth: () => undefined },
      wasi_snapshot_preview1: {
        // The C library's locks name the clock, but one thread never waits.
        clock_time_get: () => unsupported,
        // For the salt of hash tables, on which no result depends.
        random_get: randomBytes,
      },
    };
    const c = (await WebAssembly.instantiate(code, imports)).exports as unknown as Exports;
    const instance = new Instance(c, new Memory(c));
    c._initialize();
    return instance;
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
