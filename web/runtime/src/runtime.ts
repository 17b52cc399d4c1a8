import { Handle, Instance } from "./instance.js";
import type { Options } from "./options.js";
import { VM } from "./vm.js";

/** Fabula's VM, as WebAssembly. One serves any number of modules and games. */
export class Runtime {
  private constructor(private readonly instance: Instance) {}

  /** `wasm` is the package's `fabula.wasm`. */
  static async load(wasm: BufferSource | WebAssembly.Module): Promise<Runtime> {
    return new Runtime(await Instance.of(wasm instanceof WebAssembly.Module ? wasm : await WebAssembly.compile(wasm)));
  }

  get version(): string {
    return this.instance.memory.text(this.instance.c.fabula_version());
  }

  /** Reads and verifies the bytes of a `.fbc`. */
  module(bytes: Uint8Array): Module {
    const address = this.instance.create((loan, module, error) =>
      this.instance.c.fabula_module_new(loan.bytes(bytes), bytes.length, module, error),
    );
    return new Module(new Handle(this.instance, address, "module"));
  }
}

/** A compiled game. It never changes. */
export class Module {
  /** @internal */
  constructor(/** @internal */ readonly handle: Handle) {}

  /** Checks the bindings, and runs nothing: `start` or `load` comes next. */
  play(options: Options = {}): VM {
    return new VM(this.handle, options);
  }

  /** VMs that use it keep what they need. */
  free(): void {
    this.handle.free((module) => this.handle.instance.c.fabula_module_free(module));
  }
}
