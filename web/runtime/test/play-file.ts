import type { Value, VM } from "../src/index.js";

/** The lines of a play file that are inputs, or let time pass. */
export function inputsOf(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.replace(/(^|\s)#[^"]*$/, "").trim())
    .filter((line) => line !== "" && !/^(expect |print |look$|inventory$)/.test(line));
}

/** A class stands for its oldest entity. */
function valueOf(vm: VM, text: string): Value {
  if (/^["\d-]/.test(text)) return JSON.parse(text) as Value;
  return vm.look().entities.find((entity) => entity.class === text)?.name ?? text;
}

/** Does what the samples' play files do, and no more. */
export function perform(vm: VM, line: string): void {
  const [command = "", ...words] = line.replace(/\s*&$/, "").split(/\s+/);
  const rest = words.join(" ");
  const wait = /^wait ([\d.]+)(ms|s|min)$/.exec(line);
  const send = /^send (\w+)\.(\w+)\((.*)\)/.exec(line);
  if (wait) vm.advance(Number(wait[1]) * (wait[2] === "ms" ? 1 : wait[2] === "s" ? 1000 : 60_000));
  else if (send)
    vm.send(send[1] ?? "", send[2] ?? "", ...(send[3] ? send[3].split(", ").map((text) => valueOf(vm, text)) : []));
  else if (command === "answer") vm.answer(valueOf(vm, rest));
  else if (command === "click" || command === "key" || command === "fire") vm[command](rest);
  else if (command === "walk") vm.walk(Number(words[0]), Number(words[1]));
  else if (command === "language") vm.setLanguage(rest);
  else if (command === "do") vm.sentence(words[0] ?? "", words[1], words[2]);
  else vm.sentence(command, words[0], words[1]);
  if (!wait && !line.endsWith("&")) vm.settle();
}
