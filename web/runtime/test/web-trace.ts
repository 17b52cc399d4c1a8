import { FabulaError, type Module, type VM } from "../src/index.js";
import { perform } from "./play-file.js";

/** `begin` starts the game or loads a save. */
export function webTrace(module: Module, begin: (vm: VM) => void, inputs: string[]): { vm: VM; trace: unknown[] } {
  const trace: unknown[] = [];
  // Through JSON, which has no negative zero.
  const vm = module.play({ standIn: true, onEffect: (effect) => trace.push(JSON.parse(JSON.stringify(effect))) });
  try {
    begin(vm);
    for (const input of inputs) perform(vm, input);
  } catch (error) {
    if (!(error instanceof FabulaError && error.status === "quit")) throw error;
  }
  return { vm, trace };
}

export function start(vm: VM): void {
  vm.start();
  vm.settle();
}
