import { check, FabulaError } from "./error.js";
import type { Address } from "./exports.js";
import type { Instance, Listener } from "./instance.js";
import type { Effect, Fault, Offer, Options } from "./options.js";
import type { Value } from "./values.js";

export function microseconds(ms: number): bigint {
  if (!(ms >= 0 && ms <= 1e15)) throw new FabulaError("misuse", "a duration must be from 0 to 1e15 ms");
  return BigInt(Math.round(ms * 1000));
}

/** As `fabula_web_vm_new` takes it. */
export function configOf(options: Options): Value {
  return {
    seed: BigInt.asIntN(64, BigInt(options.seed ?? 0)),
    frame: microseconds(options.frame ?? 0),
    maxSteps: BigInt(options.maxSteps ?? 0),
    maxMemory: BigInt(options.maxMemory ?? 0),
    effects: options.onEffect !== undefined,
    offers: options.takeOver !== undefined,
    standIn: options.standIn ?? false,
    functions: Object.entries(options.functions ?? {}).map(([name, { signature }]) => [name, signature]),
    fields: Object.entries(options.fields ?? {}).map(([name, { type }]) => [name, type]),
    classes: Object.keys(options.classes ?? {}).map((name) => [name, ""]),
  };
}

interface NativeCall {
  /** Among those of its kind. */
  binding: number;
  self: string | null;
  args: Value[];
  resumed: boolean;
}

/** Passes a VM's news on to the host's callbacks, and their results back. */
export function listener({ c, memory }: Instance, vm: Address, options: Options): Listener {
  const functions = Object.values(options.functions ?? {});
  const fields = Object.values(options.fields ?? {});
  const classes = Object.values(options.classes ?? {});
  const reason = () => memory.text(c.fabula_error(vm));
  const defer = () =>
    memory.lend((loan) => {
      const request = loan.space();
      check(c.fabula_defer(vm, request), reason);
      return Number(memory.view.getBigUint64(request, true));
    });
  const give = (result: Value | undefined) => {
    if (result !== undefined) memory.lend((loan) => c.fabula_return(vm, loan.value(result)));
  };

  function native(news: string, { binding, self, args, resumed }: NativeCall): void {
    if (news === "call") give(functions[binding]?.call({ self, args, resumed, defer }));
    if (news === "get") give(fields[binding]?.get(self));
    if (news === "set") fields[binding]?.set(self, args[0] ?? null);
    if (news === "created") classes[binding]?.created?.(self ?? "", resumed);
    if (news === "destroyed") classes[binding]?.destroyed?.(self ?? "");
  }

  return (news, details: unknown) => {
    try {
      if (news === "offer") return options.takeOver?.(details as Offer) ?? false;
      if (news === "error") return options.onError?.(details as Fault) ?? false;
      if (news === "effect") options.onEffect?.(details as Effect);
      else if (news === "cancel") options.onCancel?.(details as number);
      else native(news, details as NativeCall);
    } catch (error) {
      // It must not unwind the VM's own frames.
      const message = `the host threw: ${error instanceof Error ? error.message : String(error)}`;
      memory.lend((loan) => c.fabula_fail(vm, loan.name(message.replaceAll("\0", ""))));
    }
    return false;
  };
}
