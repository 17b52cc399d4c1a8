import type { VM } from "@fabula/runtime";

import type { Button } from "./art.js";

/** Something that the player does. */
export type Input =
  | { kind: "do"; verb: string; first?: string; second?: string }
  | { kind: "click" | "key" | "fire"; name: string }
  | { kind: "walk"; x: number; y: number }
  | { kind: "answer"; value: number }
  | { kind: "send"; target: string; message: string; args: Argument[] };

export type Argument = number | string | { entity: string };

export function inputOf(button: Button, args: Argument[] = []): Input {
  if (button.key !== undefined) return { kind: "key", name: button.key };
  if (button.click !== undefined) return { kind: "click", name: button.click };
  if (button.fire !== undefined) return { kind: "fire", name: button.fire };
  const [target = "", message = ""] = (button.send ?? "").split(".");
  return { kind: "send", target, message, args };
}

export function give(vm: VM, input: Input): void {
  switch (input.kind) {
    case "do": {
      vm.sentence(input.verb, input.first, input.second);
      return;
    }
    case "walk": {
      vm.walk(input.x, input.y);
      return;
    }
    case "answer": {
      vm.answer(input.value);
      return;
    }
    case "send": {
      vm.send(input.target, input.message, ...input.args.map((arg) => (isEntity(arg) ? arg.entity : arg)));
      return;
    }
    default: {
      vm[input.kind](input.name);
      return;
    }
  }
}

/** The same input as a command of a play file. */
export function commandOf(input: Input): string {
  switch (input.kind) {
    case "do":
      return ["do", input.verb, input.first, input.second].filter(Boolean).join(" ");
    case "walk":
      return `walk ${input.x} ${input.y}`;
    case "answer":
      return `answer ${input.value}`;
    case "send":
      return `send ${input.target}.${input.message}(${input.args.map(literalOf).join(", ")})`;
    default:
      return `${input.kind} ${literalOf(input.name)}`;
  }
}

function isEntity(arg: Argument): arg is { entity: string } {
  return typeof arg === "object";
}

function literalOf(arg: Argument): string {
  return isEntity(arg) ? arg.entity : JSON.stringify(arg);
}
